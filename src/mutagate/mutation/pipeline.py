"""The stages of a mutation gate. Each returns a value for the next; docs/architecture.md describes them."""

from pathlib import Path

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import read_allowlist
from mutagate.mutation.branch.inheritance import with_inherited
from mutagate.mutation.gate_result import gate_record, skipped_record
from mutagate.mutation.plan import FULL_RUN, Extent
from mutagate.mutation.planning import plan_run
from mutagate.mutation.run_ending import finish_run, keeping_only_sound_verdicts
from mutagate.mutation.session import PortSession
from mutagate.mutation.source_state import code_digest
from mutagate.mutation.stopped_run import stopped_record
from mutagate.mutation.tool_run import reused_run, run_tool
from mutagate.mutation.verification.stage import settle_open_verdicts, verify_run
from mutagate.project.port import Port
from mutagate.project.run_context import RunContext
from mutagate.project.workspace import lock_folder
from mutagate.record.schema import GateRecord
from mutagate.system.errors import Code, MutagateError
from mutagate.system.interrupts import TimeIsUp


def run_gate(port: Port, context: RunContext) -> GateRecord:
    allowlist = read_allowlist(port)
    if not port.gate.setup:  # with one, the files may not be there yet
        port.check_patterns()
        port.require_checked_out(tool_of(port).sources.suffixes)
    plan = plan_run(port, context.options, allowlist)
    if plan.extent is Extent.NOTHING:
        return skipped_record(port, plan)
    with lock_folder(port.workspace, port.path, context.progress), PortSession(port, context) as session:
        try:
            with keeping_only_sound_verdicts(session):
                run = reused_run(session, plan, allowlist) or run_tool(session, plan, allowlist)
                run = settle_open_verdicts(session, run)
                run = with_inherited(session, run, allowlist)
                run = verify_run(session, run, allowlist)
        except TimeIsUp:
            return stopped_record(session, plan, allowlist)
        record = gate_record(session.port, run.plan, run.result, allowlist, strict=context.options.strict)
        return finish_run(session, run, record)


def check_report(port: Port, report: Path, *, strict: bool) -> GateRecord:
    """Judges a report that the gate's tool has already written."""
    allowlist = read_allowlist(port)
    port.check_patterns()
    if not report.exists():
        raise MutagateError(Code.NO_REPORT, f"{report}: no such report. Check the path, and that the tool wrote one.")
    result = tool_of(port).parse(port, report)
    record = gate_record(port, FULL_RUN, result, allowlist, strict=strict)
    return structs.replace(record, code_digest=code_digest(port))
