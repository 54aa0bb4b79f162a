"""Running one package's tests on one mutant, and trusting only what happens twice."""

from typing import NamedTuple

from mutagate.adapters.go.baseline import SuiteBaseline, long_deadline, short_deadline
from mutagate.adapters.go.binary import OFF, Binary, BinaryResult, Switch
from mutagate.core.mutant import Status

_MOST_PATTERN_BYTES = 100_000  # Linux allows one argument 128 KiB
_TIMEOUT_DETAILS = {
    "hit limit": "endless loop",
    "memory": "memory cap exceeded",
    "hang": "blocked or endless, while the unmutated tests end in time",
    "deadline": "deadline expired twice",
}
PROVEN_TIMEOUT = "endless|memory|blocked"  # the details that a slow machine cannot have caused


class MutantOutcome(NamedTuple):
    """What the tests of one package did with one mutant."""

    status: Status
    killer: str | None = None
    detail: str = ""


class MutantRun:
    """The test runs for one mutant, which is either switched on or compiled into the binary."""

    def __init__(self, baseline: SuiteBaseline, binary: Binary, switch: Switch = OFF) -> None:
        self._baseline = baseline
        self._binary = binary
        self._switch = switch
        self._failed_only_once: set[str] = set()

    def run(self, stages: list[list[str]]) -> MutantOutcome:
        """Tries each set of tests in turn."""
        for index, stage in enumerate(stages):
            if stage not in stages[:index] and (outcome := self._run_stage(stage)):
                return outcome
        return MutantOutcome("survived")

    def _run_stage(self, stage: list[str]) -> MutantOutcome | None:
        """None if the mutant survives these tests."""
        while True:
            distrusted = self._failed_only_once.union(self._baseline.unreliable)
            tests = [test for test in stage if test not in distrusted]
            if stage and not tests:  # an empty stage still runs the binary, for its TestMain
                return None
            result = self._run_tests(tests)
            if result.passed:
                return None
            if result.ending == "crashed":
                return MutantOutcome(
                    "crashed", detail=f"the test binary was killed by signal {-result.outcome.exit_code}"
                )
            if result.ending in _TIMEOUT_DETAILS:
                return MutantOutcome("timeout", detail=_TIMEOUT_DETAILS[result.ending])
            killer = _first_failed(tests, result)
            if self._confirm_kill(killer, tests):
                return MutantOutcome("killed", killer)
            if killer is None:
                return None
            self._failed_only_once.add(killer)
            self._baseline.check_flaky(killer)

    def _confirm_kill(self, killer: str | None, tests: list[str]) -> bool:
        """The first failure may come from a file that another mutant left behind, or from a test beside this one."""
        if killer and killer not in self._baseline.needs_company and not self._run_tests([killer]).passed:
            return True
        if tests == [killer] or self._run_tests(tests).passed:
            return False
        # It takes several tests together. That is a kill only if they pass together without the mutant.
        return self._control()._run_tests(tests).passed

    def _control(self) -> "MutantRun":
        return MutantRun(self._baseline, self._baseline.binary)

    def _run_tests(self, tests: list[str]) -> BinaryResult:
        """A deadline that expires is tried again with more room, so that a busy machine changes no verdict."""
        usual_seconds = self._baseline.seconds_of(tests)
        deadline = short_deadline(usual_seconds)
        result = self._run_once(tests, deadline)
        if result.ending not in ("deadline", "crashed"):
            return result
        control = self._control()._run_once(tests, long_deadline(usual_seconds))
        result = self._run_once(tests, long_deadline(max(usual_seconds, control.outcome.seconds)))
        if result.ending == "deadline" and control.passed and control.outcome.seconds < deadline:
            return result._replace(ending="hang")
        return result

    def _run_once(self, tests: list[str], deadline: float) -> BinaryResult:
        baseline = self._baseline
        runs_all = len(tests) == len(baseline.tests) or len("|".join(tests)) >= _MOST_PATTERN_BYTES
        switch = self._switch._replace(hit_limit=baseline.hit_limit(tests))
        with baseline.run_lock():
            return baseline.runner.run(
                self._binary, None if runs_all else tests, switch, flags=["-test.failfast"], deadline=deadline
            )


def _first_failed(tests: list[str], result: BinaryResult) -> str | None:
    if len(tests) == 1:  # it may have ended the process before its failure was printed
        return tests[0]
    for test in result.failed_tests:
        if test in tests:
            return test
    return None
