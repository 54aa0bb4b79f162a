"""How a tool's adapter says that the project's own tests are started."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from mutagate.core.mutant import TestId
from mutagate.lab.trial import Ending, Limits
from mutagate.project.copies.workplace import Workplace
from mutagate.system.process.runner import Outcome


class TestRun(NamedTuple):
    """How a run of tests ended. It is `missing` if no test ran."""

    ending: Ending
    outcome: Outcome
    failed: tuple[TestId, ...] = ()


class BuildAndTest(Protocol):
    """For a language in which building is a step of its own, so that only a run of the tests can kill."""

    name: str

    def build(self, workplace: Workplace, env: Mapping[str, str]) -> Outcome: ...

    def test(self, workplace: Workplace, env: Mapping[str, str], limits: Limits) -> TestRun: ...


@dataclass(frozen=True)
class SuiteLauncher:
    """How to run the project's own tests in a copy of the port. The gate's `test` replaces both defaults."""

    default_command: list[str]  # it runs in the `workdir`. Empty if there is none
    env: Mapping[str, str] = field(default_factory=dict)
    find_order_dependent: Callable[[list[str], float, Mapping[str, str]], list[str]] | None = None
    """Given names of tests, a number of seconds and the copy's variables, those tests that fail when run alone."""
    hint_for_output: Callable[[str], str] = lambda _: ""
    """Given the output of a run that failed on unmutated code, a sentence on what to add to the gate file."""
    default_steps: BuildAndTest | None = None
