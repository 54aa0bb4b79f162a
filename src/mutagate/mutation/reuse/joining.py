"""One store from those of a run's shards."""

from mutagate.mutation.reuse.store_file import StoreFile


def joined(shards: list[StoreFile]) -> StoreFile:
    """The first shard's store, with what the others tested. One that saw other files or tools adds no verdict."""
    whole, *others = shards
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
        for test, units in shard.reach.items():
            whole.reach.setdefault(test, set()).update(units)
    return whole


def _code_of(shard: StoreFile) -> dict[str, str]:
    return {file: state.digest for file, state in shard.snapshot.items()}
