"""Scheduling the mutants of one suite over the workers."""

import contextlib
import math
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from time import monotonic
from typing import NamedTuple, TypeVar

from mutagate.core.mutant import DETECTED, Mutant
from mutagate.lab.investigation import Investigation
from mutagate.lab.kill_rule import Decision, KillRule
from mutagate.lab.limits import LimitRule, repeats_within
from mutagate.lab.ordering import Ranking, stages_of
from mutagate.lab.trial import Suite, Tests
from mutagate.lab.trust import Trust
from mutagate.lab.turns import Turns
from mutagate.lab.worker import ControlFailed, Worker
from mutagate.project.copies.workplaces import Workplaces
from mutagate.system.process.pool import worker_pool
from mutagate.system.process.runner import Runner

T = TypeVar("T")

_LEAST_MUTANTS_FOR_A_WORKER = 4  # each worker costs a copy, and often an import of all the tests
_MOST_IN_A_BATCH = 12
_SHARE_FOR_THE_LAST_CHECK = 0.03  # of the time that the mutants took
_LEAST_SECONDS_FOR_THE_LAST_CHECK = 0.25


class Tested(NamedTuple):
    """A mutant, still as it was given to the lab, with its verdict."""

    mutant: Mutant
    decision: Decision
    had_company: bool  # other workers may have been running tests at the time


class Lab:
    """Gives verdicts on mutants, with the tests of one suite."""

    def __init__(
        self, suite: Suite, workplaces: Workplaces, trust: Trust, ranking: Ranking, limits: LimitRule, runner: Runner
    ) -> None:
        self.suite = suite
        self.trust = trust
        self._workplaces = workplaces
        self._ranking = ranking
        self._limits = limits
        self._runner = runner
        self._turns = Turns()
        self._last_investigated: ControlFailed | None = None

    def test(self, mutants: Sequence[Mutant]) -> Iterator[Tested]:
        """Yields each as soon as it has a verdict, and again if its killer turns out not to be trusted.

        Neighbours in the list go to the same worker, since they share their killers.
        """
        count = min(self._workplaces.count, math.ceil(len(mutants) / _LEAST_MUTANTS_FOR_A_WORKER))
        with self._workers(count) as workers, worker_pool(self._runner, self._workplaces.count) as pool:
            detected: dict[object, Tested] = {}
            while mutants:
                started = monotonic()
                for tested in self._test_all(mutants, workers, pool):
                    if tested.decision.status in DETECTED:
                        detected[tested.mutant.edit_key] = tested
                    yield tested
                self._check_killers(list(detected.values()), monotonic() - started, workers, pool)
                mutants = [tested.mutant for tested in detected.values() if self._is_in_doubt(tested)]
                for mutant in mutants:
                    del detected[mutant.edit_key]

    def test_one(self, mutant: Mutant, *, was_seen_to_fail: bool = False) -> Decision:
        with self._workers(1) as [worker]:
            if not was_seen_to_fail:
                return self._test(worker, mutant).decision
            return self._with_sound_tests(worker, KillRule(worker, mutant, self.suite.reach(mutant)).confirm)[0]

    def require_steady(self) -> None:
        """Runs the whole suite several times without a mutant."""
        with self._workers(1) as [worker]:
            self._with_sound_tests(worker, lambda: worker.require_steady(None, None))

    def notes(self) -> list[str]:
        return self.trust.notes(self.suite)

    @contextlib.contextmanager
    def _workers(self, count: int) -> Iterator[list[Worker]]:
        with contextlib.ExitStack() as resources:
            workers = []
            for _ in range(count):
                workplace = resources.enter_context(self._workplaces.lend())
                worker = Worker(self.suite, workplace, self.trust, self._limits, is_one_of_several=count > 1)
                workers.append(resources.enter_context(contextlib.closing(worker)))
            yield workers

    def _test_all(self, mutants: Sequence[Mutant], workers: list[Worker], pool: Executor) -> Iterator[Tested]:
        size = max(1, min(_MOST_IN_A_BATCH, len(mutants) // (4 * len(workers))))
        batches = iter([mutants[start : start + size] for start in range(0, len(mutants), size)])
        results: queue.SimpleQueue[Tested | Future[None]] = queue.SimpleQueue()

        def work(worker: Worker) -> None:
            for batch in batches:
                for mutant in batch:
                    results.put(self._test(worker, mutant))

        for worker in workers:
            pool.submit(work, worker).add_done_callback(results.put)
        for _ in range(len(mutants) + len(workers)):
            result = results.get()
            if isinstance(result, Future):
                result.result()  # raises what stopped the worker
            else:
                yield result

    def _test(self, worker: Worker, mutant: Mutant) -> Tested:
        def decide() -> Decision:
            reach = self.suite.reach(mutant)
            stages = stages_of(self._ranking.ranked(mutant, reach.tests), reach, self.suite.seconds, self.trust)
            return KillRule(worker, mutant, reach).decide(stages)

        decision, had_company = self._with_sound_tests(worker, decide)
        self._ranking.note(mutant, decision.killer)
        return Tested(mutant, decision, had_company)

    def _with_sound_tests(self, worker: Worker, run_trials: Callable[[], T]) -> tuple[T, bool]:
        """Starts over after each failed control, once its cause is known. Also says whether the worker had company."""
        while True:
            last_investigated = self._last_investigated
            has_company = worker.is_one_of_several and self.trust.colliding is None
            try:
                with self._turns.with_others() if has_company else self._turns.alone():
                    try:
                        return run_trials(), has_company
                    finally:
                        worker.settle()
            except ControlFailed as failure:
                with self._turns.alone():
                    if self._last_investigated is last_investigated:  # or another worker may have found the cause
                        self._last_investigated = failure
                        Investigation(worker, failure).learn(had_company=has_company)

    def _check_killers(self, detected: list[Tested], seconds: float, workers: list[Worker], pool: Executor) -> None:
        """Runs them side by side without a mutant, as often as is cheap. That shows most flaky and colliding tests."""
        killers = {tested.decision.killer for tested in detected}
        in_order = [test for test in self.suite.seconds if test in killers]
        if not in_order:
            return

        def tests() -> Tests:
            return self.trust.runnable(in_order)

        budget = max(_LEAST_SECONDS_FOR_THE_LAST_CHECK, _SHARE_FOR_THE_LAST_CHECK * seconds)
        rounds = repeats_within(budget, workers[0].seconds_of(tests()), least=0)

        def run_rounds(worker: Worker) -> None:
            for _ in range(rounds):
                self._with_sound_tests(worker, lambda: worker.required_control(None, tests()))

        list(pool.map(run_rounds, workers[:2]))

    def _is_in_doubt(self, tested: Tested) -> bool:
        if tested.had_company and self.trust.colliding:
            return True
        return not self.trust.flaky.isdisjoint([tested.decision.killer, *(tested.decision.proof or ())])
