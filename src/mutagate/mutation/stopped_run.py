"""The record of a run that `--max-time` stopped."""

from msgspec import structs

from mutagate.allowlist.reader import Allowlist
from mutagate.core.mutant import ToolResult
from mutagate.mutation.assessing import blocking_survivors
from mutagate.mutation.branch.counterparts import Counterparts
from mutagate.mutation.branch.port_diff import BranchSources
from mutagate.mutation.gate_result import gate_record
from mutagate.mutation.plan import Extent, RunPlan
from mutagate.mutation.session import PortSession
from mutagate.project.selection import mutant_targets
from mutagate.record.schema import GateRecord
from mutagate.system.errors import Code, MutagateError


def stopped_record(session: PortSession, plan: RunPlan, allowlist: Allowlist) -> GateRecord:
    """It fails if a survivor that was found so far is certain to block."""
    port = session.port
    has_progress = "store" in vars(session) and session.store.has_new_verdicts
    progress = "What was tested is kept: run the gate again to go on."
    if not has_progress:
        progress = "No verdict had been reached or reported yet, so this run's work is lost. Give it more time."
    error = MutagateError(Code.OUT_OF_TIME, f"--max-time is up, so there is no verdict. {progress}")
    survivors = blocking_survivors(port, plan, session.store.mutants(), allowlist) if has_progress else []
    if plan.since and port.gate.judges_changes:  # the others have not been tested at the merge base
        counterparts = Counterparts(BranchSources(port, plan.since))
        survivors = [mutant for mutant in survivors if counterparts.key_now(mutant) is None]
    if not survivors or session.context.options.shard:  # `merge` must not take a part of a shard for the whole
        return GateRecord(name=port.name).with_error(error)
    found = structs.replace(plan, extent=Extent.TARGETS, targets=tuple(mutant_targets(survivors, port.checkout)))
    note = f"--max-time is up, so these are only the survivors found so far. {progress}"
    return gate_record(port, found, ToolResult(survivors, notes=[note]), allowlist, strict=False)
