"""Verdicts for mutants and states for entries. Pure: no files, no clock, no wording."""

from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

from mutagate.core.entry import Entry
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.matching import Match, Miss
from mutagate.core.mutant import Kind, Mutant, State, Status, Verdict
from mutagate.project.gate_file import Limits, MutationGate

EXCUSED_BY: dict[Status, Kind] = {"survived": "equivalent", "no_coverage": "unreachable"}

_SOURCE_GONE = (Miss.FILE_GONE, Miss.SCOPE_GONE, Miss.LINE_GONE, Miss.SPAN_CHANGED)
_AMBIGUOUS = (Miss.SEVERAL_LINES, Miss.SEVERAL_MUTANTS)


class EntryResult(Struct, gc=False):
    """What became of one entry."""

    match: Match
    state: State
    recheck: bool  # it holds, and its scope has changed since it was approved


class Judgement(NamedTuple):
    verdicts: dict[str, Verdict]  # by mutant id
    entry_results: list[EntryResult]


class RunProblemKind(Enum):
    """Why a run cannot be believed."""

    PENDING = auto()
    NONE_TESTED = auto()
    NONE_KILLED = auto()
    ALL_LOST = auto()
    MANY_LOST = auto()
    FILE_CRASHES = auto()


class RunProblem(NamedTuple):
    fault: RunProblemKind
    affected: int
    out_of: int
    file: str | None = None


def judged_status(status: Status, gate: MutationGate) -> Status:
    if (status == "timeout" and gate.timeouts == "fail") or (status == "crashed" and gate.crashes == "fail"):
        return "survived"
    return status


def judge(mutants: list[IdentifiedMutant], matches: list[Match], gate: MutationGate, today: str) -> Judgement:
    verdicts = {found.id: _unaided(judged_status(found.mutant.status, gate)) for found in mutants}
    entry_results = []
    for match in matches:
        state = _state(match, gate, today)
        changed = False
        if state == "used" and isinstance(match.found, IdentifiedMutant):
            # Of two entries for one mutant, the one that says more counts.
            if verdicts[match.found.id] != "excused":
                verdicts[match.found.id] = "debt" if match.entry.kind == "debt" else "excused"
            changed = _scope_changed(match.entry, match.found)
        entry_results.append(EntryResult(match, state, changed))
    return Judgement(verdicts, entry_results)


def check_run(mutants: list[Mutant], limits: Limits, *, full: bool) -> RunProblem | None:
    counts = Counter(mutant.status for mutant in mutants)
    lost = counts["timeout"] + counts["crashed"]
    tested = counts["killed"] + counts["survived"] + lost
    if counts["pending"]:
        return RunProblem(RunProblemKind.PENDING, counts["pending"], len(mutants))
    if not tested:
        return RunProblem(RunProblemKind.NONE_TESTED, tested, len(mutants)) if full else None
    if lost == tested >= limits.all_lost:
        return RunProblem(RunProblemKind.ALL_LOST, lost, tested)
    if not counts["killed"] and tested >= limits.no_kill:
        return RunProblem(RunProblemKind.NONE_KILLED, tested, tested)
    if lost > limits.lost and lost > tested * limits.lost_share:
        return RunProblem(RunProblemKind.MANY_LOST, lost, tested)
    return _crashing_file(mutants, limits)


def _crashing_file(mutants: list[Mutant], limits: Limits) -> RunProblem | None:
    tested = Counter(mutant.file for mutant in mutants if mutant.status in ("killed", "survived", "timeout", "crashed"))
    for file, crashes in Counter(mutant.file for mutant in mutants if mutant.status == "crashed").items():
        if crashes > limits.file_crashes and crashes > tested[file] * limits.file_crash_share:
            return RunProblem(RunProblemKind.FILE_CRASHES, crashes, tested[file], file)
    return None


def _unaided(status: Status) -> Verdict:
    if status in EXCUSED_BY:
        return "unexcused"
    return "detected" if status in ("killed", "timeout") else "uncounted"


def _state(match: Match, gate: MutationGate, today: str) -> State:
    entry, found = match.entry, match.found
    status = None if isinstance(found, Miss) else judged_status(found.mutant.status, gate)
    if found in _SOURCE_GONE or status == "killed":
        return "stale"
    if found in _AMBIGUOUS:
        return "ambiguous"
    if entry.expires and entry.expires < today:
        return "expired"
    return "used" if status in EXCUSED_BY and entry.kind in (EXCUSED_BY[status], "debt") else "unchecked"


def _scope_changed(entry: Entry, found: IdentifiedMutant) -> bool:
    scope = found.place.scope
    return entry.anchor is not None and entry.kind != "debt" and entry.anchor.body != scope.source.body(scope.name)
