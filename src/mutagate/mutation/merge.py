"""Judging the shards of a gate as one run."""

from collections import Counter

from mutagate.allowlist.reader import read_allowlist
from mutagate.core.mutant import ToolResult
from mutagate.mutation.gate_result import conclude
from mutagate.mutation.source_state import code_digest
from mutagate.project.port import Port
from mutagate.project.selection import Parts
from mutagate.record.convert import restore
from mutagate.record.schema import GateRecord, Partial
from mutagate.system.errors import MutagateError


def ordered_shards(name: str, shards: list[GateRecord]) -> list[GateRecord]:
    """Refuses anything but each shard of one split, once."""
    if broken := next((shard for shard in shards if not shard.complete and shard.status != "skipped"), None):
        raise MutagateError(f"a shard has no result, as it ended `{broken.status}`: {broken.reason}")
    numbers = [(shard.partial and shard.partial.shard) or (1, 1) for shard in shards]
    totals = {total for _, total in numbers}
    if len(totals) > 1:
        raise MutagateError(f"the records of {name} are of different splits. Give the shards of one run.")
    total, seen = totals.pop(), Counter(index for index, _ in numbers)
    if repeated := [index for index, times in seen.items() if times > 1]:
        raise MutagateError(f"shard {repeated[0]}/{total} of {name} is repeated. Give each record once.")
    if missing := next((index for index in range(1, total + 1) if index not in seen), None):
        raise MutagateError(f"shard {missing}/{total} of {name} is missing. Give the record of every shard.")
    return [shard for _, shard in sorted(zip(numbers, shards, strict=True), key=lambda pair: pair[0])]


def merge_gate(record: GateRecord, port: Port, shards: list[GateRecord], *, strict: bool) -> None:
    shards = ordered_shards(port.name, shards)
    partials = [shard.partial or Partial() for shard in shards]
    scopes = {
        (shard.code_digest, partial.since, *partial.only) for shard, partial in zip(shards, partials, strict=True)
    }
    if len(scopes) > 1 or len({shard.tool_version for shard in shards} - {None}) > 1:
        raise MutagateError(
            f"the shards of {port.name} are of different sources, scopes or tool versions. Run all on one commit, "
            "with the same flags."
        )
    record.code_digest = code_digest(port)
    restored = [restore(port, shard) for shard in shards]
    if shards[0].code_digest not in (None, record.code_digest) or any(result.changed for result in restored):
        raise MutagateError(
            f"the shards of {port.name} are of different sources than this checkout. Check out their commit."
        )
    if partials[0].since or partials[0].only:
        record.partial = Partial(partials[0].since, partials[0].only, None, _joined(partials))
    if all(shard.status == "skipped" for shard in shards):
        record.status, record.reason = "skipped", shards[0].reason
        return
    record.commands = [command for shard in shards for command in shard.commands]
    findings = ToolResult(
        [mutant for result in restored for mutant in result.mutants],
        [item for shard in shards for item in shard.left_out],
        [note for shard in shards for note in shard.notes],
        shards[0].tool_version,
    )
    conclude(record, port, findings, read_allowlist(port), strict=strict)
    record.notes = list(dict.fromkeys(record.notes))


def _joined(partials: list[Partial]) -> Parts:
    joined: Parts = {}
    for partial in partials:
        for file, names in (partial.parts or {}).items():
            so_far = joined.get(file, [])
            joined[file] = None if names is None or so_far is None else sorted({*so_far, *names})
    return joined
