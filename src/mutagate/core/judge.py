"""Verdicts for mutants and states for entries. Pure: no files, no clock, no wording."""

from collections.abc import Container
from typing import NamedTuple

from msgspec import Struct

from mutagate.core.identity import IdentifiedMutant, Place
from mutagate.core.matching import AMBIGUOUS, SOURCE_GONE, Match, Miss
from mutagate.core.mutant import DETECTED, UNDETECTED, Kind, Mutant, State, Status, Verdict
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


def judge(
    mutants: list[IdentifiedMutant], matches: list[Match], rules: JudgeRules, refuted: Container[str] = ()
) -> Judgement:
    """`refuted` has the ids of the mutants that have a witness."""
    verdicts = {}
    for identified in mutants:
        verdicts[identified.id] = _verdict_without_entry(identified.mutant, rules)

    mutated_lines = {identified.place for identified in mutants}
    entry_results = []
    for match in matches:
        state = _state(match, rules, mutated_lines)
        recheck = False
        if state == "used" and match.mutant:
            mutant_id = match.mutant.id
            if match.entry.kind == "debt":
                if verdicts[mutant_id] != "excused":  # of two entries for one mutant, a review counts for more
                    verdicts[mutant_id] = "debt"
            elif mutant_id in refuted:
                state = "refuted"
            else:
                verdicts[mutant_id] = "excused"
                recheck = match.needs_recheck
        entry_results.append(EntryResult(match, state, recheck))
    return Judgement(verdicts, entry_results)


def _verdict_without_entry(mutant: Mutant, rules: JudgeRules) -> Verdict:
    status = judged_status(mutant.status, rules)
    if status in UNDETECTED:
        return "inherited" if mutant.is_inherited else "unexcused"
    if status in DETECTED:
        return "detected"
    return "uncounted"


def _has_no_valid_mutant(match: Match, mutated_lines: Container[Place | None]) -> bool:
    """A line with no mutant at all may be one that this machine does not compile."""
    if match.mutant:
        return match.mutant.mutant.status == "invalid"
    return match.miss is Miss.NOT_REPORTED and match.place in mutated_lines


def _state(match: Match, rules: JudgeRules, mutated_lines: Container[Place | None]) -> State:
    entry = match.entry
    if match.miss in SOURCE_GONE or (match.mutant and match.mutant.mutant.status == "killed"):
        return "stale"
    if match.mutant and match.mutant.mutant.is_ignored_by_rule and entry.kind == "debt":
        return "stale"
    if rules.unchecked_goes_stale and _has_no_valid_mutant(match, mutated_lines):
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
