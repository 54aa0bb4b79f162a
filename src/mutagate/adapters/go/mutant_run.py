"""Putting one mutant before one package's tests, and believing only what happens twice."""

from typing import NamedTuple

from mutagate.adapters.go.baseline import SuiteBaseline
from mutagate.adapters.go.binary import OFF, Binary, Result, Switch
from mutagate.core.mutant import Status

_TRUSTED_AFTER = 2  # confirmed kills
_MOST_PATTERN_BYTES = 100_000  # Linux allows one argument 128 KiB
_ENDLESS = {"hit limit": "endless loop", "deadline": "deadline expired twice", "memory": "memory cap exceeded"}


class MutantOutcome(NamedTuple):
    status: Status
    killer: str | None = None
    detail: str = ""


class MutantRun:
    def __init__(self, survey: SuiteBaseline, binary: Binary, switch: Switch = OFF) -> None:
        self._survey = survey
        self._binary = binary
        self._switch = switch
        self._doubtful: set[str] = set()

    def run(self, *stages: list[str]) -> MutantOutcome:
        """Tries each set of tests in turn, and then all of them, since state may pass from one test to the next."""
        tried: list[list[str]] = []
        for stage in (*filter(None, stages), self._survey.tests):
            if stage not in tried and (finding := self._try(stage)):
                return finding
            tried.append(stage)
        return MutantOutcome("survived")

    def _try(self, stage: list[str]) -> MutantOutcome | None:
        survey = self._survey
        while (tests := [t for t in stage if t not in survey.unreliable and t not in self._doubtful]) or not stage:
            result = self._attempt(tests)
            if result.passed:
                return None
            if result.ending == "crashed":
                return MutantOutcome(
                    "crashed", detail=f"the test binary was killed by signal {-result.outcome.exit_code}"
                )
            if result.ending in _ENDLESS:
                return MutantOutcome("timeout", detail=_ENDLESS[result.ending])
            killer = tests[0] if len(tests) == 1 else next((test for test in result.failed if test in tests), None)
            if self._confirms(killer, tests):
                return MutantOutcome("killed", killer)
            if killer is None:
                return None
            self._doubtful.add(killer)
            survey.investigate(killer)
        return None

    def _confirms(self, killer: str | None, tests: list[str]) -> bool:
        survey = self._survey
        if killer and tests == [killer] and survey.confirmed_kills[killer] >= _TRUSTED_AFTER:
            return True
        if killer and not self._attempt([killer]).passed:
            survey.confirmed_kills[killer] += 1
            return True
        if tests == [killer] or self._attempt(tests).passed:
            return False
        # It takes several tests together. That is a kill only if they pass together without the mutant.
        return MutantRun(survey, survey.binary)._attempt(tests).passed

    def _attempt(self, tests: list[str]) -> Result:
        """A limit that is reached is tried again with more room, so that a busy machine changes no verdict."""
        survey = self._survey
        is_all = len(tests) == len(survey.tests) or sum(map(len, tests)) + len(tests) > _MOST_PATTERN_BYTES
        for patient in (False, True):
            switch = self._switch._replace(hit_limit=survey.hit_limit(patient=patient))
            with survey.turn():
                result = survey.suite.run(
                    self._binary,
                    None if is_all else tests,
                    switch,
                    flags=["-test.failfast"],
                    deadline=survey.deadline(patient=patient),
                )
            if result.ending in ("passed", "failed", "memory"):
                break
        return result
