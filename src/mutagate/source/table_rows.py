"""Telling a test that has only gained rows or cases from one that was changed."""

from collections import Counter

from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.outline import Span
from mutagate.source.units import Unit, code_of, tokens_in


def only_gained_rows(old: Source, before: Unit, new: Source, after: Unit) -> bool:
    old_rest, old_rows = _split(old, before)
    new_rest, new_rows = _split(new, after)
    return old_rest == new_rest and old_rows < new_rows


def _split(source: Source, unit: Unit) -> tuple[list[object], Counter[str]]:
    """The unit's tokens outside the rows of its tables, and those rows."""
    language = language_of(source.file)
    rows: list[Span] = []
    found = language.find("tests", language.parse(source.text)) if language else []
    for start, end in sorted(match["row"][0].byte_range for match in found if "row" in match):
        is_outermost = not rows or start >= rows[-1][1]
        if is_outermost and unit.offset_of(start) is not None:
            rows.append((start, end))
    in_rows = {index for indexes in tokens_in(source, rows) for index in indexes}
    rest: list[object] = []
    for indexes in tokens_in(source, unit.spans):
        for token in (source.token_index.tokens[index] for index in indexes if index not in in_rows):
            if token.text != ",":
                rest.append((token.text, token.depth))
    return rest, Counter(code_of(source, [row]) for row in rows)
