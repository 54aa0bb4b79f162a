"""Getting the results for a plan: from the store, and by running the tool on what is left."""

import time
from typing import NamedTuple

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.core.mutant import LeftOut, ToolResult
from mutagate.engines.by_edit.suite import CommandSuite
from mutagate.mutation.plan import Extent, RunPlan
from mutagate.mutation.planning import fit_to_tool
from mutagate.mutation.reuse.store_file import environment_digest, store_path
from mutagate.mutation.session import PortSession, new_job
from mutagate.mutation.source_state import check_unchanged, code_digest
from mutagate.mutation.tester import Tester
from mutagate.project.port import Port
from mutagate.system.errors import Code, MutagateError, RedBaseline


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
    if not store.data.suite_has_passed or not store.data.environment:
        return None
    try:
        with new_job(port, session.context) as job:
            toolchain = tool_of(port).open(job).toolchain
    except MutagateError:  # the set-up may install what is missing
        return None
    if environment_digest(port, toolchain) != store.data.environment:
        return None
    store.require_entries(allowlist)
    plan = fit_to_tool(plan, port, options, allowlist, store.data.mutable_files)
    if store.untested_parts(plan.selection(port, store.data.mutable_files)):
        return None
    return ToolRun(plan, _with_stored(ToolResult(), session), code_digest(port), seconds=0, reused=True)


def run_tool(session: PortSession, plan: RunPlan, allowlist: Allowlist) -> ToolRun:
    options = session.context.options
    digest = code_digest(session.port.reread())
    adapter = session.adapter
    port = session.port.reread()  # the set-up may have added files
    digests = port.digests()
    store = session.store
    store.use_environment(environment_digest(port, adapter.toolchain))
    store.require_entries(allowlist)
    store.data.tool_version = adapter.toolchain.version
    store.data.mutable_files = sorted(adapter.mutable_files())
    plan = fit_to_tool(plan, session.job.port, options, allowlist, set(store.data.mutable_files))
    if options.focus is None:
        session.require_green_suite()
    started = time.monotonic()
    try:
        result = Tester(session).test(plan.selection(session.job.port, store.data.mutable_files))
    except RedBaseline as error:
        if not session.verify_rules or not isinstance(session.suite, CommandSuite):
            raise
        raise _tool_baseline_error(port, session.suite, error) from None
    check_unchanged(port, digests)
    if store.data.environment:  # the tool may have restored packages
        store.data.environment = environment_digest(port, adapter.toolchain)
    if options.focus is None:
        store.data.suite_has_passed = True
    if plan.extent is Extent.PERIMETER:
        store.data.edited_tests.clear()
    return ToolRun(plan, _with_stored(result, session), digest, time.monotonic() - started)


def _with_stored(fresh: ToolResult, session: PortSession) -> ToolResult:
    port, stored = session.port.reread(), session.store.data
    reported = {mutant.edit_key for mutant in fresh.mutants}
    mutants = fresh.mutants + [mutant for mutant in session.store.mutants() if mutant.edit_key not in reported]
    left_out = list(stored.left_out)
    for file in sorted(set(tool_of(port).sources.files(port)).difference(stored.mutable_files)):
        left_out.append(LeftOut(file, None, "outside the tool's own configuration"))
    return ToolResult(mutants, left_out, list(stored.notes), stored.tool_version)


def _tool_baseline_error(port: Port, suite: CommandSuite, error: RedBaseline) -> MutagateError:
    return MutagateError(
        Code.TOOL_BASELINE,
        f"{suite.name} passes on unmutated code, but {error.failed_tests} fails when {port.gate.tool} runs it. "
        f"{tool_of(port).baseline_hint}\n{error.output}".rstrip(),
    )
