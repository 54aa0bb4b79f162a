"""Judging the shards of a mutation gate as one run."""

import msgspec
from msgspec import structs

from mutagate.allowlist.reader import read_allowlist
from mutagate.core.mutant import ToolResult, join_results
from mutagate.mutation.gate_result import gate_record
from mutagate.mutation.plan import FULL_RUN, Extent, RunPlan, targets_of, tested_targets
from mutagate.mutation.reuse import store_file
from mutagate.mutation.reuse.joining import joined
from mutagate.mutation.source_state import code_digest
from mutagate.project.port import Port
from mutagate.project.selection import FileTarget, Selection, Target
from mutagate.project.workspace import lock_folder
from mutagate.record.convert import restore_mutants
from mutagate.record.schema import GateRecord, Partial
from mutagate.record.shard_checks import checked_shards, other_checkout_error, shard_error
from mutagate.system.errors import Code
from mutagate.system.progress import no_progress


def merge_gate(port: Port, shards: list[GateRecord], *, strict: bool) -> GateRecord:
    digest = code_digest(port)
    if any(shard.error_code == Code.OUT_OF_TIME for shard in shards):
        _feed_the_store(port, shards)  # so that the next run goes on from here
    shards = checked_shards(port.name, shards, digest)
    result = join_results(recorded_result(shard, port) for shard in shards)
    _require_no_gap(port, shards)
    plan = _joined_plan(shards)
    if all(shard.status == "skipped" for shard in shards):
        return GateRecord(
            name=port.name, status="skipped", reason=shards[0].reason, partial=plan.partial(), code_digest=digest
        )
    record = gate_record(port, plan, result, read_allowlist(port), strict=strict)
    if record.has_verdict:
        _feed_the_store(port, shards)
    commands = []
    for shard in shards:
        commands += shard.commands
    return structs.replace(record, code_digest=digest, commands=commands, notes=list(dict.fromkeys(record.notes)))


def _feed_the_store(port: Port, shards: list[GateRecord]) -> None:
    stores = list(filter(None, (store_file.from_json(msgspec.json.encode(shard.store)) for shard in shards)))
    if stores:
        with lock_folder(port.workspace, port.path, no_progress):
            store_file.save(port, joined(stores))


def _require_no_gap(port: Port, shards: list[GateRecord]) -> None:
    """Machines with different files, such as ones that git ignores, split the work differently."""
    tested: list[Target] = []
    planned: list[Target] = []
    for shard in shards:
        if shard.partial is None:
            return
        tested += targets_of(shard.partial.parts)
        planned += targets_of(shard.partial.split)
        if shard.partial.split is None and not shard.partial.since:  # an earlier release did not record the split
            planned += map(FileTarget, shard.partial.parts or {})
    covered, needed = Selection(port.checkout, tested), Selection(port.checkout, planned)
    for file in filter(port.checkout.find, needed.files):
        missing = set(needed.part_names(file))
        if file in covered.files:
            missing -= set(covered.part_names(file))
        if missing:
            raise shard_error(
                f"no shard of {port.name} tested `{max(missing) or 'the top level'}` in {file}, as the machines split "
                "the work differently. Give each the same files, those that git ignores included."
            )


def _joined_plan(shards: list[GateRecord]) -> RunPlan:
    partials = [shard.partial or Partial() for shard in shards]
    since, only = partials[0].since, tuple(partials[0].only)
    if not since and not only:
        return FULL_RUN
    targets: list[Target] = []
    for partial in partials:
        targets += tested_targets(partial)
    plan = RunPlan(extent=Extent.TARGETS, why="the shards tested them", targets=tuple(targets), since=since, only=only)
    return structs.replace(plan, left_at_risk=partials[0].left_at_risk)


def recorded_result(record: GateRecord, port: Port) -> ToolResult:
    restored = restore_mutants(port.checkout, record)
    if restored.changed_files:
        raise other_checkout_error(port.name)
    return ToolResult(restored.mutants, record.left_out, record.notes, record.tool_version)
