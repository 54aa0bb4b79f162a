"""Finding a stored mutant again in a file that has changed around it, or has been reformatted."""

from msgspec import structs

from mutagate.core.mutant import Mutant
from mutagate.mutation.reuse.snapshot import FileState
from mutagate.mutation.reuse.store_file import StoredVerdict, TokenPlace
from mutagate.source.file import Source
from mutagate.source.outline import Span
from mutagate.source.text import short_hash
from mutagate.source.units import HEADER, Unit, tokens_in


def token_place(mutant: Mutant, unit: Unit, source: Source) -> TokenPlace | None:
    """None for a mutant whose edit or whose place a formatter could make into another."""
    original = source.text[mutant.start : mutant.end]
    if mutant.former or "\n" in original + mutant.replacement or not unit.spans:
        return None
    index = source.token_index
    first = index.overlapping(mutant.start, mutant.end).start
    before = 0
    for tokens in tokens_in(source, unit.spans):
        if first in tokens:
            return TokenPlace(
                before + first - tokens.start, mutant.start - index.tokens[first].start, short_hash(original)
            )
        before += len(tokens)
    return None


def moved(verdict: StoredVerdict, before: FileState, after: FileState, source: Source) -> Mutant | None:
    """The mutant at its new offsets. None if its unit or its file's header changed."""
    mutant = verdict.mutant
    key = verdict.unit.partition("\0")[2]
    for name in (key, HEADER):
        if name not in after.units or before.units[name].digest != after.units[name].digest:
            return None
    old, new = before.units[key], after.units[key]
    if old.layout != new.layout:
        return _after_formatting(verdict, new, source)
    span = _moved_span(mutant.start, mutant.end, old, new)
    if span is None or (span[1] - span[0] != mutant.end - mutant.start and "\n" in mutant.replacement):
        return None  # the replacement may repeat a comment that has changed
    former = mutant.former
    if former:
        former_span = _moved_span(former.start, former.end, old, new)
        if former_span is None:
            return None
        former = structs.replace(former, start=former_span[0], end=former_span[1])
    return structs.replace(mutant, start=span[0], end=span[1], former=former)


def _after_formatting(verdict: StoredVerdict, unit: Unit, source: Source) -> Mutant | None:
    mutant, place = verdict.mutant, verdict.place
    tokens = [index for indexes in tokens_in(source, unit.spans) for index in indexes]
    if place is None or place.token >= len(tokens):
        return None
    start = source.token_index.tokens[tokens[place.token]].start + place.offset
    end = start + mutant.end - mutant.start
    if short_hash(source.text[start:end]) != place.original:
        return None
    return structs.replace(mutant, start=start, end=end)


def _moved_span(start: int, end: int, before: Unit, after: Unit) -> Span | None:
    first, last = before.offset_of(start), before.offset_of(max(start, end - 1))
    if first is None or last is None:
        return None
    if start == end:
        return after.position_of(first), after.position_of(first)
    return after.position_of(first), after.position_of(last) + 1
