"""Choosing which verdicts of a run to check, within a share of its time."""

import random
import time
from collections import Counter, deque
from typing import NamedTuple

from mutagate.adapters import tool_of
from mutagate.core.mutant import UNDETECTED, Mutant
from mutagate.core.rules import Verify
from mutagate.mutation.verification.checker import MutantChecker
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.system.errors import Code, MutagateError

_LEAST_WIDENING_SECONDS = 30


class Candidates(NamedTuple):
    """The verdicts of a run that have not been checked, each list with the most doubtful first."""

    survivors: list[Mutant]  # only those without an entry
    kills: list[Mutant]  # with the crashes, which have no verdict at all


def open_verdicts(mutants: list[Mutant], port: Port) -> list[Mutant]:
    """Those that are no verdict until they have been checked, whatever that costs."""
    tool = tool_of(port)
    timeouts = [mutant for mutant in mutants if mutant.status == "timeout" and not tool.proves(port.gate, mutant)]
    return list(filter(_can_be_checked, [*timeouts, *tool.doubtful_invalid(mutants)]))


def _can_be_checked(mutant: Mutant) -> bool:
    return mutant.check is None and mutant.detected_in is None and mutant.rank is None


def find_candidates(mutants: list[Mutant], unexcused: list[Mutant], seed: str) -> Candidates:
    open_mutants = list(filter(_can_be_checked, mutants))
    random.Random(seed).shuffle(open_mutants)
    unexcused_edits = {mutant.edit_key for mutant in unexcused if mutant.status in UNDETECTED}
    survivors = [mutant for mutant in open_mutants if mutant.edit_key in unexcused_edits]
    kills = [mutant for mutant in open_mutants if mutant.status in ("killed", "crashed")]
    return Candidates(survivors, _by_suspicion(kills, mutants))


class SampledCheck:
    """One pass over the candidates of a run."""

    def __init__(self, checker: MutantChecker, rules: Verify, tool_seconds: float, job: Job) -> None:
        self._checker = checker
        self._rules = rules
        self._job = job
        self._budget = rules.share * tool_seconds
        self._widened_budget = max(2 * self._budget, _LEAST_WIDENING_SECONDS)
        self._started = time.monotonic()
        self._unsound_killers: list[str] = []

    def run(self, candidates: Candidates) -> list[str]:
        """Returns notes. The checked mutants are with the checker."""
        self._check_order_dependent_killers(candidates.kills)
        self._check_survivors(candidates.survivors)
        self._check_kills(candidates.kills)
        return [
            f"{test} fails under the tool whatever the mutant, so its kills were checked with the project's tests. "
            "It may need another test to run first, or a file may have been left behind."
            for test in self._unsound_killers
        ]

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._started

    def _check_survivors(self, survivors: list[Mutant]) -> None:
        """Half of the budget is kept for the kills."""
        queue = deque(survivors)
        tried = 0
        budget = self._budget / 2
        gate_may_be_green = True
        while queue:
            # While every survivor turns out to be killed, the verdict of the gate itself is still open.
            is_decisive = gate_may_be_green and tried > 0 and self._elapsed < self._job.runner.timeout
            if tried >= self._rules.survivors and self._elapsed > budget and not is_decisive:
                return
            self._job.progress("confirming survivors", tried, len(survivors))
            mutant = queue.popleft()
            tried += 1
            if self._checker.check(mutant).check == "overturned":
                budget = self._widened_budget
                queue = deque(sorted(queue, key=lambda other: not self._in_same_function(other, mutant)))
            else:
                gate_may_be_green = False

    def _check_kills(self, kills: list[Mutant]) -> None:
        self._started = time.monotonic() - min(self._elapsed, self._budget / 2)
        for tried, mutant in enumerate(kills):
            if tried >= self._rules.kills and self._elapsed > self._budget:
                return
            self._job.progress(
                "checking a sample of the kills", tried, max(tried + 1, min(self._rules.kills, len(kills)))
            )
            if not self._checker.was_tried(mutant) and self._checker.check(mutant).status == "survived":
                self._check_all_like(mutant, kills)

    def _check_order_dependent_killers(self, kills: list[Mutant]) -> None:
        suite = self._checker.suite
        killers = list(dict.fromkeys(filter(None, map(_killer, kills))))
        if not (killers and self._rules.kills):
            return
        self._job.progress("running each killing test alone")
        failing = suite.find_order_dependent(killers, max(self._budget / 2, 5 + 2 * suite.whole_seconds))
        for test in failing:
            self._check_all_like(next(mutant for mutant in kills if _killer(mutant) == test), kills)

    def _check_all_like(self, false_kill: Mutant, kills: list[Mutant]) -> None:
        """All kills by the same test or, where the tool names no test, all in the same function."""
        killer = _killer(false_kill)
        if killer and killer not in self._unsound_killers:
            self._unsound_killers.append(killer)
        alike = [mutant for mutant in kills if _killer(mutant) == killer]
        if not killer:
            alike = [mutant for mutant in alike if self._in_same_function(mutant, false_kill)]
        activity = f"checking the other kills of {killer or 'that function'}"
        check_all(self._checker, alike, activity, f"{killer or 'a test'} fails under the tool whatever the mutant")

    def _in_same_function(self, one: Mutant, other: Mutant) -> bool:
        source = self._job.port.checkout[one.file]
        return one.file == other.file and source.scope_at(one.start) == source.scope_at(other.start)


def check_all(checker: MutantChecker, mutants: list[Mutant], activity: str, cause: str) -> None:
    job, started = checker.suite.job, time.monotonic()
    for done, mutant in enumerate(mutants):
        job.progress(activity, done, len(mutants))
        if time.monotonic() - started > job.runner.timeout:
            message = f"{cause}, and checking them all takes longer than `timeout`. Raise it, or run the gate again."
            raise MutagateError(Code.COMMAND_TIMEOUT, message)
        checker.check(mutant)


def with_unproven_killers(kills: list[Mutant], mutants: list[Mutant]) -> list[Mutant]:
    """A test that was never seen to pass under the tool may fail whatever the mutant."""
    seen_to_pass = _seen_to_pass(mutants)
    return [kill for kill in kills if _killer(kill) not in seen_to_pass]


def _seen_to_pass(mutants: list[Mutant]) -> set[str]:
    return {test for mutant in mutants if mutant.status == "survived" for test in mutant.covered_by}


def _killer(mutant: Mutant) -> str:
    return mutant.killed_by[0] if mutant.killed_by else ""


def _by_suspicion(kills: list[Mutant], mutants: list[Mutant]) -> list[Mutant]:
    """One kill of each test comes first, beginning with the tests that were never seen to pass and killed the most."""
    seen_to_pass = _seen_to_pass(mutants)
    kill_counts = Counter(map(_killer, kills))
    taken: Counter[str] = Counter()
    ranks = {}
    for mutant in kills:
        killer = _killer(mutant)
        ranks[mutant.edit_key] = (taken[killer], killer in seen_to_pass, -kill_counts[killer])
        taken[killer] += 1
    return sorted(kills, key=lambda mutant: ranks[mutant.edit_key])
