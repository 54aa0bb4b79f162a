"""Which twin has become which, between two versions of a scope. It sees more than the one neighbour of an anchor."""

from typing import NamedTuple

from mutagate.core.token_anchor import Statements
from mutagate.source.text import shared_length

_MOST_CONTEXT = 30


class _Context(NamedTuple):
    """For how many statements, upwards and downwards, two twins have the same surroundings."""

    above: int
    below: int


def paired_twins(old: Statements, new: Statements, digest: str) -> dict[int, int]:
    """The new number of each old statement with this digest, where each is clearly the other's best match."""
    unpaired_old, unpaired_new = list(old.twins[digest].numbers), list(new.twins[digest].numbers)
    contexts = {}
    for one in unpaired_old:
        for other in unpaired_new:
            contexts[one, other] = _shared_context(old.digests, one, new.digests, other)

    pairs: dict[int, int] = {}
    while found := _mutually_best(contexts, unpaired_old, unpaired_new):
        pairs |= found
        unpaired_old = [number for number in unpaired_old if number not in found]
        unpaired_new = [number for number in unpaired_new if number not in found.values()]
    return pairs


def _shared_context(old: list[str], one: int, new: list[str], other: int) -> _Context:
    above = shared_length(old[:one][::-1][:_MOST_CONTEXT], new[:other][::-1])
    below = shared_length(old[one + 1 :][:_MOST_CONTEXT], new[other + 1 :])
    return _Context(above, below)


def _mutually_best(contexts: dict[tuple[int, int], _Context], olds: list[int], news: list[int]) -> dict[int, int]:
    pairs = {}
    for one in olds:
        other = _best_on_both_sides({new: contexts[one, new] for new in news})
        if other is not None and _best_on_both_sides({old: contexts[old, other] for old in olds}) == one:
            pairs[one] = other
    return pairs


def _best_on_both_sides(contexts: dict[int, _Context]) -> int | None:
    """None if one twin fits better above and another below, or if two fit equally well."""
    if not contexts:
        return None
    best = _Context(
        max(context.above for context in contexts.values()), max(context.below for context in contexts.values())
    )
    winners = [number for number, context in contexts.items() if context == best]
    return winners[0] if len(winners) == 1 else None
