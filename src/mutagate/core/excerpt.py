"""The lines that a mutant changes, as they are shown to people."""

from typing import NamedTuple

from mutagate.core.mutant import Mutant
from mutagate.source.file import Source

_MOST_LINES = 8
_MARGIN = 200  # characters on each side of the span


class Excerpt(NamedTuple):
    """The lines that a mutant changes, before and after the change."""

    before: tuple[str, ...]
    after: tuple[str, ...]


def excerpt_of(source: Source, mutant: Mutant) -> Excerpt:
    if mutant.status == "unmutated":  # its span is a whole function, and nothing replaces that
        return Excerpt(_shortened(source.lines[source.line_of(mutant.start)]), ())
    first_line_start = source.line_starts[source.line_of(mutant.start)]
    last_line = source.line_of(mutant.end)
    last_line_end = source.line_starts[last_line] + len(source.lines[last_line])
    lead = source.text[max(first_line_start, mutant.start - _MARGIN) : mutant.start]
    trail = source.text[mutant.end : min(last_line_end, mutant.end + _MARGIN)]
    replacement = mutant.replacement
    if mutant.rank is not None:  # then it is a description, and not code
        replacement = f"⟨{replacement}⟩"
    original = source.text[mutant.start : mutant.end]
    return Excerpt(_shortened(lead + original + trail), _shortened(lead + replacement + trail))


def _shortened(text: str) -> tuple[str, ...]:
    lines = [line[: 3 * _MARGIN] for line in text.split("\n")]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 2 : -1] = [f"… {len(lines) - _MOST_LINES + 1} more lines"]
    return tuple(lines)
