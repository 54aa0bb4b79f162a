"""Judging the shards of a mutation gate as one run."""

from msgspec import structs

from mutagate.allowlist.reader import read_allowlist
from mutagate.core.mutant import ToolResult, join_results
from mutagate.mutation.gate_result import gate_record
from mutagate.mutation.plan import FULL_RUN, Extent, RunPlan, targets_of
from mutagate.mutation.source_state import code_digest
from mutagate.project.port import Port
from mutagate.project.selection import Target
from mutagate.record.convert import restore_mutants
from mutagate.record.schema import GateRecord, Partial
from mutagate.record.shard_checks import checked_shards, other_checkout_error


def merge_gate(port: Port, shards: list[GateRecord], *, strict: bool) -> GateRecord:
    digest = code_digest(port)
    shards = checked_shards(port.name, shards, digest)
    result = join_results(_result_of(shard, port) for shard in shards)
    plan = _joined_plan(shards)
    if all(shard.status == "skipped" for shard in shards):
        return GateRecord(
            name=port.name, status="skipped", reason=shards[0].reason, partial=plan.partial(), code_digest=digest
        )
    record = gate_record(port, plan, result, read_allowlist(port), strict=strict)
    commands = []
    for shard in shards:
        commands += shard.commands
    return structs.replace(record, code_digest=digest, commands=commands, notes=list(dict.fromkeys(record.notes)))


def _result_of(shard: GateRecord, port: Port) -> ToolResult:
    restored = restore_mutants(port.checkout, shard)
    if restored.changed_files:
        raise other_checkout_error(port.name)
    return ToolResult(restored.mutants, shard.left_out, shard.notes, shard.tool_version)


def _joined_plan(shards: list[GateRecord]) -> RunPlan:
    partials = [shard.partial or Partial() for shard in shards]
    since, only = partials[0].since, tuple(partials[0].only)
    if not since and not only:
        return FULL_RUN
    targets: list[Target] = []
    for partial in partials:
        targets += targets_of(partial)
    return RunPlan(extent=Extent.TARGETS, why="the shards tested them", targets=tuple(targets), since=since, only=only)
