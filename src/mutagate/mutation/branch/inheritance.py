"""The stage that tells the survivors which a branch introduced from those which it inherited."""

from collections.abc import Container

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.core.mutant import DETECTED, Mutant
from mutagate.mutation.assessing import blocking_survivors
from mutagate.mutation.branch.counterparts import Counterparts
from mutagate.mutation.branch.merge_base import edited_at_base, is_cheaper_by_edit, tested_at_base
from mutagate.mutation.branch.port_diff import BranchSources
from mutagate.mutation.session import PortSession
from mutagate.mutation.tester import Tester
from mutagate.mutation.tool_run import ToolRun
from mutagate.project.port import Port
from mutagate.project.selection import Selection, mutant_targets
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import first_sentence

_STOPPED = (Code.COMMAND_KILLED, Code.DISK_FULL)


def with_inherited(session: PortSession, run: ToolRun, allowlist: Allowlist) -> ToolRun:
    """A mutant is tested at the merge base only if it survives now, has no entry, and its statement was there."""
    port, base = session.port, run.plan.since
    if base is None or not port.gate.judges_changes:
        return run
    counterparts = Counterparts(BranchSources(port, base))
    survivors = blocking_survivors(port, run.plan, run.result.mutants, allowlist)
    keys = {survivor.edit_key: counterparts.key_now(survivor) for survivor in survivors}
    notes = list(run.result.notes)
    try:
        then = _at_the_merge_base(session, run, counterparts, [item for item in survivors if keys[item.edit_key]])
    except MutagateError as error:
        if error.code in _STOPPED:
            raise
        then = {}
        cause = f"{first_sentence(str(error))} [{error.code}]"
        notes.append(f"No survivor counts as inherited, because the merge base cannot be tested: {cause}.")

    def judged(mutant: Mutant) -> Mutant:
        if mutant.edit_key not in keys or mutant.status == "killed":
            return mutant
        key = keys[mutant.edit_key]
        return _compared(mutant, then.get(key)) if key else _remarked(mutant, "the branch wrote this statement")

    blocking = {survivor.edit_key for survivor in survivors if not judged(survivor).is_inherited}
    mutants = list(map(judged, _with_second_look(session, run, blocking)))
    return run._replace(result=structs.replace(run.result, mutants=mutants, notes=notes))


def _at_the_merge_base(
    session: PortSession, run: ToolRun, counterparts: Counterparts, survivors: list[Mutant]
) -> dict[object, Mutant]:
    if not survivors:
        return {}
    branch = counterparts.branch
    wanted = set(map(counterparts.key_now, survivors))
    same_edits = list(filter(None, map(counterparts.same_edit_then, survivors)))
    tested = []
    if len(same_edits) == len(survivors) and is_cheaper_by_edit(session, len(survivors), run.seconds):
        tested = edited_at_base(session, branch, same_edits)
    if len(tested) < len(survivors):
        targets = list(counterparts.targets)
        tested = tested_at_base(session, branch, targets, lambda mutant: counterparts.key_then(mutant) in wanted)
    tested.sort(key=lambda mutant: mutant.status in DETECTED)  # of two with one key, one that was detected counts
    return {counterparts.key_then(mutant): mutant for mutant in tested}


def _with_second_look(session: PortSession, run: ToolRun, blocking: Container[object]) -> list[Mutant]:
    """Provisional survivors are tested in full if they would block. The store keeps none of the others for good."""
    port, store, mutants = session.port, session.store, run.result.mutants
    if not tool_of(port).abilities(port.gate).traces_tests:
        return mutants
    is_provisional = run.plan.selection(port, ()).is_provisional
    provisional = [mutant for mutant in mutants if mutant.status == "survived" and is_provisional(mutant)]
    provisional = [mutant for mutant in provisional if store.reasons_for_testing([mutant])]
    store.require_retest(_selection_of(provisional, port), "they were only compared with a merge base")
    doubtful = [mutant for mutant in provisional if mutant.edit_key in blocking]
    if not doubtful:
        return mutants
    retested = Tester(session).test(_selection_of(doubtful, session.job.port))
    latest = {mutant.edit_key: mutant for mutant in retested.mutants}
    return [latest.get(mutant.edit_key, mutant) for mutant in mutants]


def _selection_of(mutants: list[Mutant], port: Port) -> Selection:
    return Selection(port.checkout, mutant_targets(mutants, port.checkout))


def _compared(now: Mutant, then: Mutant | None) -> Mutant:
    if then is None or then.status == "pending":
        return _remarked(now, "it has no verdict at the merge base")
    if then.status in DETECTED and now.status not in DETECTED:
        return _remarked(
            now, f"lost kill: {then.killed_by[0] if then.killed_by else 'a test'} killed it at the merge base"
        )
    if then.status == "killed":  # the gate judges a timeout as a survivor
        return _remarked(now, "it was killed at the merge base")
    return structs.replace(now, is_inherited=True)


def _remarked(mutant: Mutant, remark: str) -> Mutant:
    return structs.replace(mutant, detail="; ".join(filter(None, (remark, mutant.detail))))
