"""Getting the results for a plan: from the cache, or by running the tool."""

import shutil
import time
from collections.abc import Iterable

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.adapters.base import Adapter, Job
from mutagate.core.mutant import LeftOut, ToolResult, join_results
from mutagate.mutation import cache
from mutagate.mutation.cache import ToolRun
from mutagate.mutation.plan import Extent, RunPlan
from mutagate.mutation.planning import fit_to_tool
from mutagate.mutation.repeat import combine_repeats
from mutagate.mutation.session import PortSession, new_job
from mutagate.mutation.source_state import check_unchanged, code_digest
from mutagate.mutation.verification.project_suite import ProjectSuite
from mutagate.project.port import Port
from mutagate.project.run_context import RunContext, RunOptions
from mutagate.project.selection import Selection
from mutagate.system.errors import Code, MutagateError, RedBaseline


def cached_run(port: Port, plan: RunPlan, context: RunContext) -> ToolRun | None:
    """Asked before the set-up, which often takes longer than all the rest of an unchanged run."""
    if not _may_reuse(context.options) or cache.is_empty(port.workspace):
        return None
    port = port.reread()
    try:
        with new_job(port, context) as job:
            toolchain = tool_of(port).open(job).toolchain
    except MutagateError:  # the set-up may install what is missing
        return None
    return _load(port, plan, cache.key_for(port, plan, port.digests(), toolchain))


def run_tool(session: PortSession, plan: RunPlan) -> ToolRun:
    options = session.context.options
    digest = code_digest(session.port.reread())
    adapter = session.adapter
    port = session.port.reread()  # the set-up may have added files
    digests = port.digests()
    key = None
    if _may_reuse(options):
        key = cache.key_for(port, plan, digests, adapter.toolchain)
    if cached := _load(port, plan, key):
        return cached
    plan = fit_to_tool(plan, session.job.port, set(adapter.mutable_files()))
    suite = session.suite if session.verify_rules else None
    started = time.monotonic()
    try:
        result = _test(session.job, adapter, plan, options.repeat)
    except RedBaseline as error:
        if not isinstance(suite, ProjectSuite):
            raise
        raise _tool_baseline_error(port, suite, error) from None
    check_unchanged(port, digests)
    return ToolRun(plan, result, digest, key, seconds=time.monotonic() - started)


def _tool_baseline_error(port: Port, suite: ProjectSuite, error: RedBaseline) -> MutagateError:
    return MutagateError(
        Code.TOOL_BASELINE,
        f"`{suite.name}` passes on unmutated code, but {error.failed_tests} fails when {port.gate.tool} runs it. "
        f"{tool_of(port).baseline_hint}\n{error.output}".rstrip(),
    )


def _may_reuse(options: RunOptions) -> bool:
    return options.use_cache and options.repeat == 1


def _load(port: Port, plan: RunPlan, key: str | None) -> ToolRun | None:
    run = cache.load(port.workspace, key)
    if run is None:
        return None
    # The results may come from a run that tested the same code for another reason, or at another commit.
    was_widened_to_fit = run.plan.is_widened and plan.extent is not Extent.PERIMETER
    if not was_widened_to_fit:
        run.plan = structs.replace(plan, extent=run.plan.extent, targets=run.plan.targets, split=run.plan.split)
    return structs.replace(run, code_digest=code_digest(port))


def _test(job: Job, adapter: Adapter, plan: RunPlan, times: int) -> ToolResult:
    port = job.port
    mutable_files = set(adapter.mutable_files())
    selection = plan.selection(port, mutable_files)
    runs = []
    if selection.targets or selection.is_everything:
        for _ in range(times):
            shutil.rmtree(job.scratch)  # so that no run finds the report of the one before
            job.scratch.mkdir()
            runs.append(_latest_verdicts(adapter.run(selection)))
    not_mutated = ToolResult(tool_version=adapter.toolchain.version)
    for file in tool_of(port).sources.files(port):
        if file not in mutable_files:
            not_mutated.left_out.append(LeftOut(file, None, "outside the tool's own configuration"))
    result = join_results([combine_repeats(runs or [ToolResult()]), not_mutated])
    if not selection.is_everything:
        _require_selected_files_were_tested(port, selection, result)
    return result


def _latest_verdicts(results: Iterable[ToolResult]) -> ToolResult:
    """One result may hold a mutant twice, as for a file that two projects share. Both stay."""
    results = list(results)
    last_seen_in = {}
    for result in results:
        for mutant in result.mutants:
            last_seen_in[mutant.edit_key] = result
    for result in results:
        result.mutants = [mutant for mutant in result.mutants if last_seen_in[mutant.edit_key] is result]
    return join_results(results)


def _require_selected_files_were_tested(port: Port, selection: Selection, result: ToolResult) -> None:
    """A function may have no mutant, so only a whole file is missed for certain when all its mutants are filtered."""
    has_mutants = {mutant.file for mutant in result.mutants}  # a file that two projects share is reported twice
    for file in sorted(set(selection.files) - has_mutants):
        if file in result.skipped_files or (file in result.filtered_files and selection.has_whole_file(file)):
            raise MutagateError(
                Code.FILE_SKIPPED,
                f"{port.gate.tool} was asked to test {file}, and says that it filtered the file out. Check `mutate` in "
                "the tool's own config, or `exclude` the file.",
            )
