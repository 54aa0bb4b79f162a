"""One store from those of a run's shards."""

from mutagate.mutation.reuse.evidence import Evidence
from mutagate.mutation.reuse.snapshot import FileState
from mutagate.mutation.reuse.store_file import StoreFile
from mutagate.source.units import HEADER, Unit


def joined(shards: list[StoreFile]) -> StoreFile:
    """The first shard's store, with what the others tested. One that saw other files or tools adds no verdict."""
    whole, *others = shards
    whole.unaudited = []  # each shard has audited its own part
    for shard in others:
        saw_the_same = shard.environment == whole.environment and _code_of(shard) == _code_of(whole)
        own_units = shard.tested_units - whole.tested_units
        whole.listed_units -= own_units
        whole.verdicts = [verdict for verdict in whole.verdicts if verdict.unit not in own_units]
        if not saw_the_same:
            continue
        whole.verdicts += [verdict for verdict in shard.verdicts if verdict.unit in own_units]
        whole.listed_units |= shard.listed_units & own_units
        whole.left_out += [item for item in shard.left_out if item not in whole.left_out]
        for file, state in shard.snapshot.items():
            if whole.snapshot.setdefault(file, state).digest != state.digest:  # so the next run finds it changed
                whole.snapshot[file] = FileState("unknown", "other", {HEADER: Unit("statement", "unknown")})
        _add_evidence(whole.evidence, shard.evidence)
    return whole


def _add_evidence(whole: Evidence, part: Evidence) -> None:
    for test, units in part.reach.items():
        whole.reach.setdefault(test, set()).update(units)
    whole.at_start |= part.at_start
    whole.opened |= part.opened
    whole.skipped |= part.skipped
    whole.was_watched |= part.was_watched
    whole.has_gaps |= part.has_gaps


def _code_of(shard: StoreFile) -> dict[str, str]:
    return {file: state.digest for file, state in shard.snapshot.items() if state.kind != "other"}
