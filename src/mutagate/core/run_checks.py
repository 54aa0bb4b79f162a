"""Checks that a run's results are plausible enough to be judged."""

from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from mutagate.core.mutant import TESTED, Mutant
from mutagate.core.rules import Limits


class RunProblemKind(Enum):
    """Why a run's results cannot be trusted. A mutant is *lost* if it timed out or crashed."""

    PENDING = auto()
    NONE_TESTED = auto()
    NONE_KILLED = auto()
    ALL_LOST = auto()
    MANY_LOST = auto()
    FILE_CRASHES = auto()


class RunProblem(NamedTuple):
    """A reason not to trust a run, with the numbers that show it."""

    kind: RunProblemKind
    affected: int
    out_of: int
    file: str | None = None


def check_run(mutants: list[Mutant], limits: Limits, *, full: bool) -> RunProblem | None:
    counts = Counter(mutant.status for mutant in mutants)
    lost = counts["timeout"] + counts["crashed"]
    tested = counts["killed"] + counts["survived"] + lost
    if counts["pending"]:
        return RunProblem(RunProblemKind.PENDING, counts["pending"], len(mutants))
    if not tested and full:
        return RunProblem(RunProblemKind.NONE_TESTED, tested, len(mutants))
    if not tested:
        return None
    if lost == tested >= limits.all_lost:
        return RunProblem(RunProblemKind.ALL_LOST, lost, tested)
    if not counts["killed"] and tested >= limits.no_kill:
        return RunProblem(RunProblemKind.NONE_KILLED, tested, tested)
    if lost > limits.lost and lost > tested * limits.lost_share:
        return RunProblem(RunProblemKind.MANY_LOST, lost, tested)
    return _crashing_file(mutants, limits)


def _crashing_file(mutants: list[Mutant], limits: Limits) -> RunProblem | None:
    tested = Counter(mutant.file for mutant in mutants if mutant.status in TESTED)
    crashed = Counter(mutant.file for mutant in mutants if mutant.status == "crashed")
    for file, crashes in crashed.items():
        if crashes > limits.file_crashes and crashes > tested[file] * limits.file_crash_share:
            return RunProblem(RunProblemKind.FILE_CRASHES, crashes, tested[file], file)
    return None
