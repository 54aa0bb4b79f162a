"""Getting the results for a plan: from the cache, or by running the tool."""

import contextlib
import shutil
from collections.abc import Iterator

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.adapters.base import Adapter, Job
from mutagate.core.mutant import LeftOut, ToolResult, join_results
from mutagate.mutation import cache
from mutagate.mutation.cache import ToolRun
from mutagate.mutation.plan import Extent, RunPlan
from mutagate.mutation.planning import fit_to_tool
from mutagate.mutation.repeat import combine_repeats
from mutagate.mutation.source_state import check_unchanged, code_digest
from mutagate.project import sandbox
from mutagate.project.port import Port
from mutagate.project.run_context import RunContext, RunOptions
from mutagate.system.errors import MutagateError
from mutagate.system.tempdir import scratch_folder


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


def run_tool(port: Port, plan: RunPlan, context: RunContext) -> ToolRun:
    digest = code_digest(port.reread())
    with _working_copy(port) as working, new_job(working, context) as job:
        adapter = _set_up(job)
        context.log.tool_version = adapter.toolchain.version
        port = port.reread()  # the set-up may have added files
        digests = port.digests()
        key = None
        if _may_reuse(context.options):
            key = cache.key_for(port, plan, digests, adapter.toolchain)
        if cached := _load(port, plan, key):
            return cached
        plan = fit_to_tool(plan, working, set(adapter.mutable_files()))
        result = _test(job, adapter, plan, context.options.repeat)
    check_unchanged(port, digests)
    return ToolRun(plan, result, digest, key)


@contextlib.contextmanager
def new_job(port: Port, context: RunContext) -> Iterator[Job]:
    with scratch_folder() as scratch, context.runner(port.gate, port.root) as runner:
        yield Job(port, runner, scratch, context.options.workers, context.progress)


def _may_reuse(options: RunOptions) -> bool:
    return options.use_cache and options.repeat == 1


def _load(port: Port, plan: RunPlan, key: str | None) -> ToolRun | None:
    run = cache.load(port.workspace, key)
    if run is None:
        return None
    # The results may come from a run that tested the same code for another reason, or at another commit.
    was_widened_to_fit = run.plan.is_widened and plan.extent is not Extent.PERIMETER
    if not was_widened_to_fit:
        run.plan = structs.replace(plan, extent=run.plan.extent, targets=run.plan.targets)
    return structs.replace(run, code_digest=code_digest(port))


@contextlib.contextmanager
def _working_copy(port: Port) -> Iterator[Port]:
    if not port.gate.sandbox:
        yield port.reread()
        return
    with sandbox.copy_of(port.workspace) as root:
        yield port.in_copy(root)


def _set_up(job: Job) -> Adapter:
    port = job.port
    for argv in port.gate.setup:
        job.progress(f"setting up: {' '.join(argv)}")
        job.runner.check(port.argv(argv), port.folder)
    port.check_patterns()
    tool = tool_of(port)
    if tool.install:
        tool.install(job)
    return tool.open(job)


def _test(job: Job, adapter: Adapter, plan: RunPlan, times: int) -> ToolResult:
    port = job.port
    mutable_files = set(adapter.mutable_files())
    selection = plan.selection(port, mutable_files)
    runs = []
    if selection.targets or selection.is_everything:
        for _ in range(times):
            shutil.rmtree(job.scratch)  # so that no run finds the report of the one before
            job.scratch.mkdir()
            runs.append(join_results(adapter.run(selection)))
    not_mutated = ToolResult(tool_version=adapter.toolchain.version)
    for file in tool_of(port).sources.files(port):
        if file not in mutable_files:
            not_mutated.left_out.append(LeftOut(file, None, "outside the tool's own configuration"))
    return join_results([combine_repeats(runs or [ToolResult()]), not_mutated])
