"""Whether tests pass on unmutated code at all."""

from collections.abc import Callable

from mutagate.core.mutant import TestId
from mutagate.lab.trial import Trial

_TRIES = 3


def run_until_green(run: Callable[[], Trial]) -> tuple[Trial, list[TestId | None]]:
    """The last trial, and what failed in each before it. If that trial has passed, those tests are flaky."""
    failed: list[TestId | None] = []
    trial = run()
    while trial.ending == "failed" and len(failed) + 1 < _TRIES:
        failed.append(trial.culprit)
        trial = run()
    return trial, failed
