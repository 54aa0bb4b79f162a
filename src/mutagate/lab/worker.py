"""Running trials in one workplace, which is put back in order between them."""

from mutagate.core.mutant import Mutant
from mutagate.lab.limits import LimitRule, repeats_within
from mutagate.lab.trial import Limits, Request, Suite, Tests, Trial
from mutagate.lab.trust import Trust
from mutagate.project.copies.workplace import Workplace

_SECONDS_FOR_A_SUSPECT = 5
_LEAST_SECONDS = 0.005  # no trial is quicker


class ControlFailed(Exception):
    """Tests failed without a mutant, in a workplace that was in order."""

    def __init__(self, mutant: Mutant | None, tests: Tests, trial: Trial) -> None:
        self.mutant = mutant
        self.tests = tests
        self.trial = trial


class Worker:
    """An engine's executor with its workplace."""

    def __init__(
        self, suite: Suite, workplace: Workplace, trust: Trust, limits: LimitRule, *, is_one_of_several: bool
    ) -> None:
        self.is_one_of_several = is_one_of_several
        self.suite = suite
        self.trust = trust
        self.limits = limits
        self._workplace = workplace
        self._executor = suite.executor(workplace)

    def with_mutant(self, mutant: Mutant, tests: Tests, limits: Limits, *, continues: bool = False) -> Trial:
        return self._run(Request(mutant, tests, limits, continues=continues))

    def control(self, mutant: Mutant | None, tests: Tests, *, continues: bool = False) -> Trial:
        limits = self.limits.for_control(self.suite.whole_seconds)
        trial = self._run(Request(mutant, tests, limits, is_control=True, continues=continues))
        if trial.passed:
            self.limits.learn_from(trial)
        return trial

    def required_control(self, mutant: Mutant | None, tests: Tests) -> Trial:
        trial = self.control(mutant, tests)
        if trial.is_failure:
            raise ControlFailed(mutant, tests, trial)
        return trial

    def require_steady(self, mutant: Mutant | None, tests: Tests) -> None:
        """For tests that gave two different answers. The mutant may be the cause, or they may be flaky."""
        if tests not in self.trust.steady:
            for _ in range(self.repeats_for_a_suspect(tests)):
                self.required_control(mutant, tests)
            self.trust.steady.add(tests)

    def repeats_for_a_suspect(self, tests: Tests) -> int:
        return repeats_within(_SECONDS_FOR_A_SUSPECT, self.seconds_of(tests), least=3)

    def seconds_of(self, tests: Tests) -> float:
        if tests is None:
            return _LEAST_SECONDS + self.suite.whole_seconds
        return _LEAST_SECONDS + sum(self.suite.seconds[test] for test in tests)

    def further_tests(self, mutant: Mutant) -> Tests:
        self._put_in_order()
        return self.trust.runnable(self._executor.further_tests(mutant))

    def settle(self) -> None:
        self._executor.settle()

    def close(self) -> None:
        self._executor.close()

    def _run(self, request: Request) -> Trial:
        if not request.continues:
            self._put_in_order()
        return self._executor.run(request._replace(afresh=self.trust.needs_fresh_start, skipped=self.trust.flaky))

    def _put_in_order(self) -> None:
        self.settle()
        self._workplace.restore()
