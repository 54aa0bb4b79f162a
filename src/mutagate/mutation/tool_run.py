"""Getting the results for a plan: from the store, and by running the tool on what is left."""

import time
from typing import NamedTuple

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.core.mutant import LeftOut, ToolResult
from mutagate.mutation.plan import Extent, RunPlan
from mutagate.mutation.planning import fit_to_tool
from mutagate.mutation.reuse.store_file import store_path
from mutagate.mutation.session import PortSession, new_job
from mutagate.mutation.source_state import check_unchanged, code_digest
from mutagate.mutation.tester import Tester
from mutagate.system.errors import MutagateError


class ToolRun(NamedTuple):
    """A tool's results, with what it was run on."""

    plan: RunPlan  # as fitted to the tool
    result: ToolResult
    code_digest: str
    seconds: float  # that the tool took
    reused: bool = False  # there was no need to start it


def reused_run(session: PortSession, plan: RunPlan, allowlist: Allowlist) -> ToolRun | None:
    """Asked before the set-up, which often takes longer than all the rest of an unchanged run."""
    options = session.context.options
    if not options.may_reuse or not store_path(session.port).exists():
        return None
    store, port = session.store, session.port
    if not store.can_reuse:
        return None
    try:
        with new_job(port, session.context) as job:
            toolchain = tool_of(port).open(job).toolchain
    except MutagateError:  # the set-up may install what is missing
        return None
    if not store.is_current_for(toolchain):
        return None
    store.require_entries(allowlist)
    plan = fit_to_tool(plan, port, options, allowlist, store.mutable_files)
    selection = plan.selection(port, store.mutable_files)
    store.require_audit(selection)
    if store.untested_parts(selection):
        return None
    store.finish_testing(selection, toolchain, is_whole_port=plan.extent is Extent.PERIMETER)
    return ToolRun(plan, _with_stored(ToolResult(), session), code_digest(port), seconds=0, reused=True)


def run_tool(session: PortSession, plan: RunPlan, allowlist: Allowlist) -> ToolRun:
    options = session.context.options
    digest = code_digest(session.port)
    adapter = session.adapter
    port, store = session.port, session.store  # the set-up may have added files
    digests = port.digests()
    store.use_tool(adapter.toolchain, adapter.mutable_files(), session.job.copies.reads)
    store.require_entries(allowlist)
    plan = fit_to_tool(plan, session.job.port, options, allowlist, set(store.mutable_files))
    if options.focus is None:
        session.require_green_suite()
    started = time.monotonic()
    selection = plan.selection(session.job.port, store.mutable_files)
    with session.explaining_a_red_baseline():
        result = Tester(session).test(selection)
    check_unchanged(port, digests)
    toolchain = adapter.toolchain if options.focus is None else None
    store.finish_testing(selection, toolchain, is_whole_port=plan.extent is Extent.PERIMETER)
    return ToolRun(plan, _with_stored(result, session), digest, time.monotonic() - started)


def _with_stored(fresh: ToolResult, session: PortSession) -> ToolResult:
    port, result = session.port, session.store.result_with(fresh)
    explained = {item.file for item in result.left_out}
    for file in sorted(set(tool_of(port).sources.files(port)).difference(session.store.mutable_files, explained)):
        result.left_out.append(LeftOut(file, None, "outside the tool's own configuration"))
    return result
