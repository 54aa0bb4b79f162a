"""What a kill is: tests fail with the mutant, then pass without it, and then fail with it again."""

from typing import NamedTuple

from mutagate.core.mutant import Mutant, Status, TestId
from mutagate.lab.trial import Reach, Tests, Trial
from mutagate.lab.worker import Worker

_TIMEOUT_DETAILS = {
    "endless": "endless loop",
    "memory": "memory cap exceeded",
    "deadline": "blocked or endless, while the unmutated tests end in time",
}


class Decision(NamedTuple):
    """The lab's verdict on one mutant."""

    status: Status
    detail: str = ""
    killer: TestId | None = None
    proof: Tests = None  # for a mutant that was detected, the tests that were run to prove it


SURVIVED = Decision("survived")
NOT_COVERED = Decision("no_coverage", "no test reaches it")


class KillRule:
    """The trials of one mutant. It raises ControlFailed where the tests cannot be trusted."""

    def __init__(self, worker: Worker, mutant: Mutant, reach: Reach) -> None:
        self._worker = worker
        self._trust = worker.trust
        self._mutant = mutant
        self._reach = reach

    def decide(self, stages: list[Tests]) -> Decision:
        """`stages` are the tests that reach the mutant, in groups that are tried one after another."""
        decision = self._decide(stages or [()])
        if decision == SURVIVED and not self._reach.is_covered:
            return NOT_COVERED
        return decision

    def confirm(self) -> Decision:
        """For a mutant that an outside tool has seen fail, which stands for the first failure."""
        return self._repeat(None) or SURVIVED

    def _decide(self, stages: list[Tests]) -> Decision:
        have_run: set[TestId] = set()
        for tests in stages:
            # A prerequisite may be in two stages, and need not pass twice in one process.
            continues = bool(have_run and tests and have_run.isdisjoint(tests))
            have_run.update(tests or ())
            if decision := self._try(tests, continues=continues):
                return decision
        if stages[-1] is None or not self._reach.is_covered:
            return SURVIVED
        further = self._worker.further_tests(self._mutant)
        if further == ():
            return SURVIVED
        return self._try(further, continues=False) or SURVIVED

    def _try(self, tests: Tests, *, continues: bool) -> Decision | None:
        """None if the tests pass."""
        limits = self._worker.limits
        usual_seconds = self._usual_seconds(tests)
        trial = self._worker.with_mutant(self._mutant, tests, limits.first(usual_seconds), continues=continues)
        if trial.passed:
            return None
        if decision := self._prove(trial, tests, is_first_in_process=not continues):
            return decision
        if trial.hit_a_limit:  # the mutant is only slow, or the machine was busy
            trial = self._worker.with_mutant(self._mutant, tests, limits.wide(usual_seconds))
            if trial.passed:
                return None
            if decision := self._prove(trial, tests, is_first_in_process=True):
                return decision
        return self._ask_the_whole_suite()

    def _ask_the_whole_suite(self) -> Decision:
        """A failure did not happen again. It may take several tests together, or have come from our choice of them."""
        limits = self._worker.limits.wide(self._usual_seconds(None))
        if self._worker.with_mutant(self._mutant, None, limits).passed:
            return SURVIVED
        return self._repeat(None) or SURVIVED

    def _prove(self, trial: Trial, tests: Tests, *, is_first_in_process: bool) -> Decision | None:
        if trial.ending == "invalid":
            return Decision("invalid", trial.output)
        if trial.ending == "missing":
            return None
        suspects = tests
        if trial.culprit and trial.culprit in self._worker.suite.seconds:
            suspects = self._trust.runnable([trial.culprit])
        # What other tests did before the suspects must not be part of the proof.
        ran_first = suspects == tests or (tests and suspects and tests[: len(suspects)] == suspects)
        return self._repeat(suspects, continues=is_first_in_process and bool(ran_first))

    def _repeat(self, tests: Tests, *, continues: bool = False) -> Decision | None:
        """The control and the second failure. With `continues`, the control meets all that the first failure left."""
        control = self._passing_control(tests, continues=continues)
        if not control.passed:
            return None
        limits = self._worker.limits.wide(max(control.seconds, self._usual_seconds(tests)))
        # The control may have cached a right answer, which hides the mutant until the tests start anew.
        for goes_on in (True, False) if self._can_repeat(tests) else (False,):
            again = self._worker.with_mutant(self._mutant, tests, limits, continues=goes_on)
            if again.ending == "invalid":
                return Decision("invalid", again.output)
            if again.is_failure:
                status: Status = "timeout" if again.hit_a_limit else "killed"
                return Decision(status, _TIMEOUT_DETAILS.get(again.ending, ""), again.culprit, tests)
        self._worker.require_steady(self._mutant, tests)
        return None

    def _passing_control(self, tests: Tests, *, continues: bool) -> Trial:
        """It has not passed only if the tests are missing."""
        if continues and self._trust.can_repeat.get(tests, True):
            control = self._worker.control(self._mutant, tests, continues=True)
            if control.passed:
                return control
            self._worker.require_steady(self._mutant, tests)
        return self._worker.required_control(self._mutant, tests)

    def _can_repeat(self, tests: Tests) -> bool:
        """Asked just after a control. A test that fails every second time would else prove any kill."""
        if tests not in self._trust.can_repeat:
            passes_again = self._worker.control(self._mutant, tests, continues=True).passed
            if not passes_again:
                self._worker.require_steady(self._mutant, tests)
            self._trust.can_repeat[tests] = passes_again
        return self._trust.can_repeat[tests]

    def _usual_seconds(self, tests: Tests) -> float:
        return self._reach.start_seconds + self._worker.seconds_of(tests)
