"""What makes a mutant the same mutant after the code around it has changed.

All of it comes from the source text, the span, the mutator and the replacement, and none from the other mutants of a
run. Allowlists store the results, so no rule or hash here may ever change; docs/identity.md explains them.
"""

import hashlib
import itertools
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import NamedTuple

from msgspec import Struct, structs

from mutagate.core.mutant import FormerEdit, Mutant, severity
from mutagate.core.token_anchor import Statements, TokenAnchor
from mutagate.core.twins import Neighbours, TwinMarks, Twins, twins_by_text
from mutagate.source.checkout import Checkout
from mutagate.source.file import Source
from mutagate.source.labels import row_at, signature_at
from mutagate.source.outline import Span
from mutagate.source.text import count_non_space, short_hash, squeeze

_NOT_SPACE = re.compile(r"\S")


class Anchor(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The part of an entry that tells its mutant from those that look the same."""

    at: int
    above: str | None = None
    below: str | None = None
    body: str
    span: str | None = None
    twin: str | None = None
    alike: bool = False
    clone: bool = False
    row: str | None = None
    signature: str | None = None
    tokens: TokenAnchor | None = None

    @property
    def marks(self) -> TwinMarks:
        return TwinMarks(self.above, self.below, self.twin, self.alike)


class Edit(NamedTuple):
    """What tells apart the mutants of one line. Texts are squeezed."""

    mutator: str
    original: str
    replacement: str
    at: int
    span: str | None


class Labels:
    """One kind of label that the lines of a scope may have, such as the row of a table that holds them."""

    def __init__(self, label_at: Callable[[int], str | None]) -> None:
        self.at = cache(label_at)
        self.among = cache(self._lines_by_label)

    def _lines_by_label(self, twins: Twins) -> dict[str | None, list[int]]:
        """For a set of twins, the lines that have each label."""
        lines: dict[str | None, list[int]] = {}
        for line in twins.numbers:
            lines.setdefault(self.at(line), []).append(line)
        return lines


class Scope:
    """A scope's own lines of code. Few scopes have an entry, so what only entries need is built on demand."""

    def __init__(self, source: Source, name: str) -> None:
        self.source = source
        self.name = name
        self.lines = source.scope_lines[name]
        self.texts = {line: squeeze(source.lines[line]) for line in self.lines}
        self.twins = twins_by_text(self.texts, self.neighbours)

    @cached_property
    def rows(self) -> Labels:
        return Labels(partial(row_at, self.source))

    @cached_property
    def signatures(self) -> Labels:
        return Labels(partial(signature_at, self.source, self.name))

    @cached_property
    def statements(self) -> Statements:
        return Statements(self.source, self.name)

    def line_for(self, offset: int) -> int:
        """The line of code on which a span starts or, failing that, the nearest one above, or else the first."""
        return self.lines[max(bisect_right(self.lines, self.source.line_of(offset)) - 1, 0)]

    def neighbours(self, line: int) -> Neighbours:
        code_lines = self.source.code_lines
        above = self._hash(code_lines, bisect_left(code_lines, line) - 1)
        below = self._hash(code_lines, bisect_right(code_lines, line))
        return above, below

    def own_row(self, line: int) -> str | None:
        """The row or the case that holds a line, unless it holds a twin of that line too."""
        row = self.rows.at(line)
        return row if row and self.rows.among(self.twins[self.texts[line]])[row] == [line] else None

    def _hash(self, code_lines: list[int], index: int) -> str | None:
        if 0 <= index < len(code_lines) and code_lines[index] in self.texts:
            return short_hash(self.texts[code_lines[index]])
        return None


class Scopes:
    """A cache of scopes, so that each is built once."""

    def __init__(self) -> None:
        self._built: dict[tuple[Source, str], Scope] = {}

    def get(self, source: Source, name: str) -> Scope:
        if (source, name) not in self._built:
            self._built[source, name] = Scope(source, name)
        return self._built[source, name]


class Place(NamedTuple):
    """One line of one scope."""

    scope: Scope
    line: int


class IdentifiedMutant(Struct, gc=False):
    """A mutant with its id, and with the place and the edit that the id is made from."""

    id: str
    mutant: Mutant
    place: Place
    edit: Edit

    @property
    def source(self) -> Source:
        return self.place.scope.source

    @property
    def span(self) -> Span:
        return self.mutant.start, self.mutant.end


def identify(mutants: list[Mutant], checkout: Checkout, scopes: Scopes) -> list[IdentifiedMutant]:
    """The mutants in source order, each id once, with the worst status that it was given."""
    by_id: dict[str, IdentifiedMutant] = {}
    for mutant in sorted(mutants, key=severity):
        identified = identify_one(mutant, checkout[mutant.file], scopes)
        by_id.setdefault(identified.id, identified)
    return sorted(by_id.values(), key=_source_order)


def former_identity(identified: IdentifiedMutant, former: FormerEdit, scopes: Scopes) -> IdentifiedMutant:
    """The same mutant, under the place and the edit that an earlier release gave it."""
    old = identify_one(structs.replace(identified.mutant, **structs.asdict(former)), identified.source, scopes)
    return IdentifiedMutant(identified.id, identified.mutant, old.place, old.edit)


def _source_order(identified: IdentifiedMutant) -> tuple[object, ...]:
    return identified.mutant.file, identified.mutant.start, identified.edit[:4], identified.id


def anchor_of(place: Place, at: int, span: str | None, tokens: TokenAnchor | None) -> Anchor:
    scope, line = place
    body = scope.source.body(scope.name)
    return Anchor(
        at=at,
        body=body,
        span=span,
        clone=len(scope.source.scopes_by_body[body]) > 1,
        row=scope.own_row(line),
        signature=scope.signatures.at(line),
        tokens=tokens,
        **scope.twins[scope.texts[line]].marks(line)._asdict(),
    )


def anchored_span(place: Place, anchor: Anchor, original: str) -> Span | None:
    """An anchor says where the span starts. Its end is the first that gives the entry's text and hash."""
    scope, line = place
    source = scope.source
    for character in _NOT_SPACE.finditer(source.code, source.line_starts[line]):
        start = character.start()
        if distance(source, line, start) == anchor.at:
            return _span_from(source, start, squeeze(original), anchor.span)
    return None


def _span_from(source: Source, start: int, original: str, span: str | None) -> Span | None:
    first_line = source.text[start:].partition("\n")[0]
    if span is None:
        for text in itertools.accumulate(first_line, initial=""):
            if squeeze(text) == original:
                return start, start + len(text)
    elif squeeze(first_line) == original:
        for character in _NOT_SPACE.finditer(source.code[start:]):
            end = start + character.end()
            if span_hash(source, start, end) == span:
                return start, end
    return None


def original_of(source: Source, mutant: Mutant) -> str:
    """The replaced text; its first line, if it has several."""
    return source.text[mutant.start : mutant.end].partition("\n")[0]


def distance(source: Source, line: int, offset: int) -> int:
    """The non-space characters from the start of `line` to `offset`, less the comments on the lines between."""
    start = source.line_starts[line]
    if offset < start:
        return -count_non_space(source.code[offset:start])
    last = source.line_of(offset)
    own = count_non_space(source.text[source.line_starts[last] : offset])
    if last == line:
        return own
    between = source.code[source.line_starts[line + 1] : source.line_starts[last]]
    return count_non_space(source.lines[line] + between) + own


def span_hash(source: Source, start: int, end: int) -> str | None:
    code = source.code[start:end]
    if "\n" not in code:
        return None
    return short_hash(squeeze(code))


def identify_one(mutant: Mutant, source: Source, scopes: Scopes) -> IdentifiedMutant:
    scope = scopes.get(source, source.scope_at(mutant.start))
    line = scope.line_for(mutant.start)
    at = mutant.rank
    if at is None:
        at = distance(source, line, mutant.start)
    edit = Edit(
        mutator=mutant.mutator,
        original=squeeze(original_of(source, mutant)),
        replacement=squeeze(mutant.replacement),
        at=at,
        span=span_hash(source, mutant.start, mutant.end),
    )
    text = scope.texts[line]
    fields = (mutant.file, scope.name, text, scope.twins[text].rank(line), *edit)
    digest = hashlib.sha256("\n".join(map(str, fields)).encode()).hexdigest()
    return IdentifiedMutant(digest[:12], mutant, Place(scope, line), edit)
