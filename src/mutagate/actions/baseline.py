"""`baseline`: recording the survivors of a result as debt."""

from typing import NamedTuple

from msgspec import structs

from mutagate.actions.approvals import Approval, Approver
from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.editing import editing
from mutagate.core.assessment import Assessment
from mutagate.core.entry import Entry
from mutagate.core.identity import IdentifiedMutant
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import pluralize

_MOST_IN_ONE_FILE = 500
DEBT_REASON = "Survived when the gate was adopted; not reviewed yet."


class BaselineChange(NamedTuple):
    """What `baseline` did, in numbers of survivors."""

    recorded: int
    paid_off: int
    still_failing: int


def record_baseline(result: StoredResult, approval: Approval, *, may_grow: bool) -> BaselineChange:
    result.require_unchanged()
    approver = Approver(result)
    name = result.port.name
    with editing(result.port) as edit:
        assessment = result.assess(edit.entries)
        survivors = _to_adopt(result, assessment, may_grow=may_grow)
        new_debt = _never_reviewed(assessment, survivors)
        if new_debt and not may_grow and _has_a_baseline(result, new_debt, edit.old_entries):
            raise MutagateError(
                Code.DEBT_WOULD_GROW,
                f"{name} has a baseline, and {pluralize(len(new_debt), 'survivor')} outside it. Debt only shrinks: "
                f"kill them, run `mutagate review {name}`, or pass --grow.",
            )
        paid = [entry for entry in result.removable_entries(assessment) if entry.kind == "debt"]
        for entry in paid:
            edit.remove(entry)
        edit.is_split |= len(new_debt) > _MOST_IN_ONE_FILE
        for survivor in new_debt:
            for expired in assessment.entries_for(survivor):
                edit.remove(expired)
            edit.add(structs.replace(approver.entry(survivor, approval), reviewed=None))
    still_failing = len({item.id for item in assessment.survivors} - {item.id for item in new_debt})
    return BaselineChange(len(new_debt), len(paid), still_failing)


def _to_adopt(result: StoredResult, assessment: Assessment, *, may_grow: bool) -> list[IdentifiedMutant]:
    """What a branch introduced is not the code's old debt, unless the user says so."""
    partial = result.record.partial
    if not (partial and partial.since and result.port.gate.judges_changes):
        return assessment.survivors
    inherited = [item for item in assessment.index.mutants if assessment.verdicts[item.id] == "inherited"]
    return inherited + assessment.survivors if may_grow else inherited


def _has_a_baseline(result: StoredResult, new_debt: list[IdentifiedMutant], entries: list[Entry]) -> bool:
    """With a result for some files or functions, a port can be adopted file by file. `--since` shows new code."""
    with_debt = {result.port.entry_file(entry.file) for entry in entries if entry.kind == "debt" and not entry.reviewed}
    partial = result.record.partial
    if partial is None or partial.since:
        return bool(with_debt)
    return any(survivor.mutant.file in with_debt for survivor in new_debt)


def _never_reviewed(assessment: Assessment, candidates: list[IdentifiedMutant]) -> list[IdentifiedMutant]:
    """A survivor that has a review, or seems to be one that moved, is not turned into unreviewed debt."""
    moved = {move.mutant.id for move in assessment.moves.values() if move.mutant}
    survivors = []
    for survivor in candidates:
        if survivor.id not in moved and all(entry.kind == "debt" for entry in assessment.entries_for(survivor)):
            survivors.append(survivor)
    return survivors
