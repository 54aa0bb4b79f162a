"""`plan`: estimating a run's work from the store, and choosing the number of shards. It needs no tool."""

import math
import statistics
from collections import defaultdict

from mutagate.actions.load import load_ports
from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist, read_allowlist
from mutagate.mutation.plan import RunPlan
from mutagate.mutation.planning import plan_run
from mutagate.mutation.reuse import store_file
from mutagate.mutation.reuse.store import VerdictStore
from mutagate.mutation.reuse.store_file import StoreFile
from mutagate.mutation.shards import PartSeconds, estimated_mutants
from mutagate.mutation.source_state import code_digest
from mutagate.mutation.work_plan import GateWork, WorkPlan, total_seconds
from mutagate.project.port import Port
from mutagate.project.run_context import RunOptions
from mutagate.project.selection import Selection
from mutagate.project.workspace import Workspace

_SECONDS_FOR_AN_UNKNOWN_MUTANT = 1.0


def plan_work(workspace: Workspace, names: list[str], since: str | None, shard_seconds: float, most: int) -> WorkPlan:
    gates = {}
    total = 0.0
    for port in load_ports(workspace, names):
        allowlist = read_allowlist(port)
        stored, _ = store_file.load(port)
        plan = plan_run(port, RunOptions(since=since), allowlist, _mutable(port, stored))
        seconds = _seconds_by_part(port, plan, allowlist)
        gates[port.name] = GateWork(code_digest(port), plan, seconds)
        total += total_seconds(gates[port.name])
    return WorkPlan(min(most, max(1, math.ceil(total / shard_seconds))), round(total, 1), gates, since)


def _mutable(port: Port, stored: StoreFile) -> list[str]:
    """The files that the tool mutated last time, and any that are new."""
    return [file for file in port.files if file in stored.mutable_files or file not in stored.snapshot]


def _seconds_by_part(port: Port, plan: RunPlan, allowlist: Allowlist) -> PartSeconds:
    store = VerdictStore(port, assumes_set_up=True)
    store.require_entries(allowlist)
    selection = plan.selection(port, tool_of(port).sources.files(port))
    verdicts = {verdict.mutant.edit_key: verdict for verdict in store.known.verdicts}
    measured = [verdict.seconds for verdict in verdicts.values()]
    usual = statistics.fmean(measured) if measured else _SECONDS_FOR_AN_UNKNOWN_MUTANT
    seconds: PartSeconds = defaultdict(lambda: defaultdict(float))
    for mutant in selection.select(verdict.mutant for verdict in verdicts.values() if verdict.stale):
        part = port.checkout[mutant.file].part_at(mutant.start)
        seconds[mutant.file][part] += verdicts[mutant.edit_key].seconds
    for target, mutants in estimated_mutants(
        Selection(port.checkout, store.untested_parts(selection)), port.checkout
    ).items():
        seconds[target.file].setdefault(target.part, mutants * usual)
    return seconds
