"""The checks that the shards of any gate must pass before they are merged."""

from collections import Counter

from mutagate.record.schema import GateRecord, Partial
from mutagate.system.errors import Code, MutagateError


def checked_shards(name: str, shards: list[GateRecord], code_digest: str | None) -> list[GateRecord]:
    """The shards in order. They must be each shard of one run, once, and for the code with this digest."""
    for shard in shards:
        if not shard.complete and shard.status != "skipped":
            raise shard_error(f"a shard has no result, as it ended with `{shard.status}`: {shard.reason}")
    _check_numbers(name, shards)
    runs = set()
    for shard in shards:
        partial = shard.partial or Partial()
        runs.add((shard.code_digest, partial.since, *partial.only))
    tool_versions = {shard.tool_version for shard in shards} - {None}
    if len(runs) > 1 or len(tool_versions) > 1:
        raise shard_error(
            f"the shards of {name} are of different sources, scopes or tool versions. "
            "Run all on one commit, with the same flags."
        )
    if shards[0].code_digest not in (None, code_digest):
        raise other_checkout_error(name)
    return sorted(shards, key=_number)


def shard_error(message: str) -> MutagateError:
    return MutagateError(Code.WRONG_SHARDS, message)


def other_checkout_error(name: str) -> MutagateError:
    return shard_error(f"the shards of {name} are of different sources than this checkout. Check out their commit.")


def _number(shard: GateRecord) -> tuple[int, int]:
    """K and N. A run that was not split is shard 1 of 1."""
    if shard.partial and shard.partial.shard:
        return shard.partial.shard
    return 1, 1


def _check_numbers(name: str, shards: list[GateRecord]) -> None:
    total = _number(shards[0])[1]
    times_given: Counter[int] = Counter()
    for index, own_total in map(_number, shards):
        if own_total != total:
            raise shard_error(f"the records of {name} are of different splits. Give the shards of one run.")
        times_given[index] += 1
    for index, times in times_given.items():
        if times > 1:
            raise shard_error(f"shard {index}/{total} of {name} is repeated. Give each record once.")
    for index in range(1, total + 1):
        if index not in times_given:
            raise shard_error(f"shard {index}/{total} of {name} is missing. Give the record of every shard.")
