"""Verdicts for mutants and states for entries. Pure: no files, no clock, no wording."""

from typing import NamedTuple

from msgspec import Struct

from mutagate.core.identity import IdentifiedMutant
from mutagate.core.matching import AMBIGUOUS, SOURCE_GONE, Match
from mutagate.core.mutant import DETECTED, UNDETECTED, Kind, State, Status, Verdict
from mutagate.core.rules import JudgeRules

EXCUSED_BY: dict[Status, Kind] = {"survived": "equivalent", "no_coverage": "unreachable", "unmutated": "unreachable"}


class EntryResult(Struct, gc=False):
    """The state of one entry in one run."""

    match: Match
    state: State
    recheck: bool  # it holds, and its scope has changed since it was approved


class Judgement(NamedTuple):
    """The verdict on each mutant, and the result for each entry."""

    verdicts: dict[str, Verdict]  # by mutant id
    entry_results: list[EntryResult]


def judged_status(status: Status, rules: JudgeRules) -> Status:
    if (status == "timeout" and rules.timeouts_fail) or (status == "crashed" and rules.crashes_fail):
        return "survived"
    return status


def judge(mutants: list[IdentifiedMutant], matches: list[Match], rules: JudgeRules) -> Judgement:
    verdicts = {}
    for identified in mutants:
        verdicts[identified.id] = _verdict_without_entry(judged_status(identified.mutant.status, rules))
    entry_results = []
    for match in matches:
        state = _state(match, rules)
        recheck = False
        if state == "used" and match.mutant:
            # Of two entries for one mutant, a review counts for more than debt.
            if match.entry.kind != "debt":
                verdicts[match.mutant.id] = "excused"
                recheck = match.needs_recheck
            elif verdicts[match.mutant.id] != "excused":
                verdicts[match.mutant.id] = "debt"
        entry_results.append(EntryResult(match, state, recheck))
    return Judgement(verdicts, entry_results)


def _verdict_without_entry(status: Status) -> Verdict:
    if status in UNDETECTED:
        return "unexcused"
    if status in DETECTED:
        return "detected"
    return "uncounted"


def _state(match: Match, rules: JudgeRules) -> State:
    entry = match.entry
    if match.miss in SOURCE_GONE or (match.mutant and match.mutant.mutant.status == "killed"):
        return "stale"
    if match.miss in AMBIGUOUS:
        return "ambiguous"
    if entry.expires and entry.expires < rules.today:
        return "expired"
    if match.mutant:
        status = judged_status(match.mutant.mutant.status, rules)
        if status in UNDETECTED and entry.kind in (EXCUSED_BY[status], "debt"):
            return "used"
    return "unchecked"
