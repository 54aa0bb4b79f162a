"""The part of a port that a narrowed run tests."""

from bisect import bisect_right
from collections.abc import Iterable

from mutagate.source.file import Checkout, Source
from mutagate.source.outline import Span, separable_functions

REST = ""
"""The name of the part of a file that lies outside its separable functions."""

Parts = dict[str, list[str] | None]
"""For each file the names of its selected parts, or None for all of it."""


def parts_of(source: Source) -> dict[str, list[Span]]:
    """The file cut into parts that no mutant straddles: its functions, and the rest."""
    parts: dict[str, list[Span]] = {REST: []}
    done = 0
    for function in separable_functions(source.file, source.text):
        if function.start >= done:
            parts[REST].append((done, function.start))
            parts.setdefault(function.name, []).append((function.start, function.end))
            done = function.end
    parts[REST].append((done, len(source.text)))
    return parts


def part_at(source: Source, offset: int) -> str:
    return next((name for name, spans in parts_of(source).items() if any(a <= offset < b for a, b in spans)), REST)


class Selection:
    def __init__(self, checkout: Checkout, parts: Parts) -> None:
        self.parts = parts
        self._checkout = checkout
        self._spans: dict[str, list[Span] | None] = {}

    @classmethod
    def whole(cls, checkout: Checkout, files: Iterable[str]) -> "Selection":
        return cls(checkout, dict.fromkeys(files))

    def spans(self, file: str) -> list[Span] | None:
        """The selected stretches of a selected file, in order; None for all of it."""
        if file not in self._spans:
            names = self.parts[file]
            parts = {} if names is None else parts_of(self._checkout[file])
            chosen = [span for name in names or () for span in parts.get(name, ())]
            self._spans[file] = None if names is None or set(parts) <= set(names) else sorted(chosen)
        return self._spans[file]

    def contains(self, file: str, offset: int) -> bool:
        if file not in self.parts:
            return False
        spans = self.spans(file)
        if spans is None:
            return True
        index = bisect_right(spans, offset, key=lambda span: span[0]) - 1
        return index >= 0 and offset < spans[index][1]

    def code_spans(self, file: str) -> list[Span] | None:
        """As `spans`, less those that hold nothing to mutate, which keeps a tool's command line short."""
        spans = self.spans(file)
        return spans and [(start, end) for start, end in spans if self._checkout[file].code[start:end].strip()]
