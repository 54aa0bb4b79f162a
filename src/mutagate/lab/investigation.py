"""Finding out why tests failed without a mutant. No other worker runs meanwhile."""

from bisect import bisect_left

from mutagate.core.mutant import TestId
from mutagate.lab.trial import Tests
from mutagate.lab.worker import ControlFailed, Worker
from mutagate.system.errors import Code, MutagateError

_TRIES = 3


class Investigation:
    """It either adds to what is known of the tests, so that the mutant can be tried again, or ends the run."""

    def __init__(self, worker: Worker, failure: ControlFailed) -> None:
        self._worker = worker
        self._trust = worker.trust
        self._failure = failure

    def learn(self, *, had_company: bool) -> None:
        """`had_company`: other workers may have been running tests when these failed."""
        trust, tests = self._trust, self._failure.tests
        outcomes = {self._passes(tests) for _ in range(self._worker.repeats_for_a_suspect(tests))}
        if outcomes == {True} and had_company:
            trust.colliding = self._culprit()
        elif True in outcomes:
            self._set_aside(self._culprit())
        elif tests is not None and any(self._passes(None) for _ in range(_TRIES)):
            self._find_prerequisite(self._culprit())
        elif not trust.needs_fresh_start:
            trust.needs_fresh_start = True
        else:
            raise self._unsound()

    def _set_aside(self, test: TestId) -> None:
        if test in self._trust.flaky:  # the engine cannot leave it out
            raise self._unsound()
        self._trust.flaky |= {test}
        if self._trust.colliding == test:
            self._trust.colliding = None

    def _find_prerequisite(self, test: TestId) -> None:
        prerequisites = self._trust.prerequisites
        if test in prerequisites:  # one was found, and is not enough after all
            prerequisites[test] = None
            return
        for known in set(filter(None, prerequisites.values())):
            if self._passes((known, test)):
                prerequisites[test] = known
                return
        all_tests = [other for other in self._worker.suite.seconds if other not in self._trust.flaky]
        earlier = all_tests[: all_tests.index(test)]
        index = bisect_left(range(len(earlier)), True, key=lambda last: self._passes((*earlier[: last + 1], test)))
        is_enough = index < len(earlier) and self._passes((earlier[index], test))
        prerequisites[test] = earlier[index] if is_enough else None

    def _passes(self, tests: Tests) -> bool:
        return self._worker.control(self._failure.mutant, tests).passed

    def _culprit(self) -> TestId:
        """Nothing can be done about a failure that is not that of one test."""
        culprit = self._failure.trial.culprit
        if culprit is None or culprit not in self._worker.suite.seconds:
            raise self._unsound()
        return culprit

    def _unsound(self) -> MutagateError:
        suite, trial = self._worker.suite, self._failure.trial
        subject = f"{suite.label(trial.culprit)} of {suite.name}" if trial.culprit else suite.name
        message = (
            f"{subject} passed on unmutated code, and later failed on it, so its failures prove nothing. It is flaky, "
            "or a mutant changed something outside the copy of the repository. Undo that and fix the test, or "
            f"{suite.how_to_leave_out(trial.culprit)}.\n{trial.output}"
        )
        return MutagateError(Code.UNSOUND_TEST, message.strip())
