"""Making the plan of a run: first from its flags, and then to fit the tool's own configuration."""

from collections.abc import Collection

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.mutation.branch.port_diff import PlanningInputs
from mutagate.mutation.branch.since import plan_since
from mutagate.mutation.plan import FULL_RUN, Extent, RunPlan, widened
from mutagate.mutation.shards import shard_of
from mutagate.mutation.work_plan import read_work
from mutagate.project.port import Port
from mutagate.project.run_context import RunOptions
from mutagate.project.selection import FileTarget, Target


def plan_run(
    port: Port, options: RunOptions, allowlist: Allowlist, mutable_files: Collection[str] | None = None
) -> RunPlan:
    """Needs no tool, so a gate with nothing to test is skipped before any set-up."""
    if options.focus is not None:
        return RunPlan(extent=Extent.TARGETS, why="the command names them", targets=options.focus[port.name])
    if options.work_plan:
        return structs.replace(read_work(options.work_plan, port).plan, shard=options.shard)
    plan = FULL_RUN
    if options.since:
        # The machines of a job matrix need not have the same store.
        inputs = PlanningInputs(uses_store=options.shard is None, mutable_files=mutable_files)
        plan = plan_since(port, options.since, allowlist, inputs)
    if options.only:
        plan = _only_files(plan, port, options.only)
    plan = structs.replace(plan, shard=options.shard)
    if plan.extent is Extent.PERIMETER:
        return plan
    plan = structs.replace(plan, since=options.since)
    if plan.targets:
        return plan
    if options.only:
        return structs.replace(plan, extent=Extent.NOTHING, why="no --only file is in this gate's perimeter")
    return structs.replace(plan, extent=Extent.NOTHING, why="no change affects this gate")


def fit_to_tool(
    plan: RunPlan, port: Port, options: RunOptions, allowlist: Allowlist, mutable_files: Collection[str]
) -> RunPlan:
    """The plan for just the files that the tool mutates, and for just this shard."""
    helpers = [file for file in plan.changed_files if file not in mutable_files]
    if helpers and options.work_plan and not port.gate.judges_changes:
        plan = structs.replace(widened(f"{helpers[0]} changed and the tool does not mutate it"), shard=plan.shard)
    elif helpers and not options.work_plan:
        plan = plan_run(port, options, allowlist, mutable_files)
    if plan.shard is None:
        return plan
    selection = plan.selection(port, mutable_files)
    seconds = read_work(options.work_plan, port).seconds if options.work_plan else None
    targets = shard_of(selection, port.checkout, *plan.shard, seconds)
    return structs.replace(plan, extent=Extent.TARGETS, targets=targets, split=selection.targets)


def can_mutate(port: Port, file: str) -> bool:
    rules = tool_of(port).sources
    return port.covers(file) and (not rules.suffixes or file in rules.files(port))


def _only_files(plan: RunPlan, port: Port, only: tuple[str, ...]) -> RunPlan:
    wanted = [file for file in only if can_mutate(port, file)]
    if plan.extent is Extent.PERIMETER:
        targets: tuple[Target, ...] = tuple(map(FileTarget, wanted))
    else:
        targets = tuple(target for target in plan.targets if target.file in wanted)
    return RunPlan(extent=Extent.TARGETS, why="--only names these files", targets=targets, only=only)
