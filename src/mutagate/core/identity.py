"""What makes a mutant the same mutant after the code around it has changed.

All of it comes from the source text, the span, the mutator and the replacement, and none from the other mutants of a
run. Allowlists store the results, so no rule or hash here may ever change; docs/identity.md explains them.
"""

import hashlib
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from msgspec import Struct, structs

from mutagate.core.mutant import FormerEdit, Mutant, severity
from mutagate.source.checkout import Checkout
from mutagate.source.file import Source
from mutagate.source.text import count_non_space, short_hash, squeeze

Neighbours = tuple[str | None, str | None]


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


class Edit(NamedTuple):
    """What tells apart the mutants of one line. Texts are squeezed."""

    mutator: str
    original: str
    replacement: str
    at: int
    span: str | None


class Twins:
    """The lines of one scope that have the same text, in order. Most lines are alone."""

    def __init__(self, scope: "Scope") -> None:
        self.scope = scope
        self.lines: list[int] = []
        self._by_neighbours: dict[Neighbours, list[int]] = {}
        self._by_above: dict[str | None, list[int]] = {}

    def rank(self, line: int) -> int:
        return bisect_right(self.lines, line)

    def between(self, neighbours: Neighbours) -> list[int]:
        self._index()
        return self._by_neighbours.get(neighbours, [])

    def under(self, above: str | None) -> list[int]:
        self._index()
        return self._by_above.get(above, [])

    def _index(self) -> None:
        if not self._by_above:
            for line in self.lines:
                above, below = self.scope.neighbours(line)
                self._by_neighbours.setdefault((above, below), []).append(line)
                self._by_above.setdefault(above, []).append(line)


class Scope:
    """A scope's own lines of code."""

    def __init__(self, source: Source, name: str) -> None:
        self.source = source
        self.name = name
        self.lines = source.scope_lines[name]
        self.texts = {line: squeeze(source.lines[line]) for line in self.lines}
        self.twins: dict[str, Twins] = {}
        for line, text in self.texts.items():
            if text not in self.twins:
                self.twins[text] = Twins(self)
            self.twins[text].lines.append(line)

    def line_for(self, offset: int) -> int:
        """The line of code on which a span starts or, failing that, the nearest one above, or else the first."""
        return self.lines[max(bisect_right(self.lines, self.source.line_of(offset)) - 1, 0)]

    def neighbours(self, line: int) -> Neighbours:
        code_lines = self.source.code_lines
        above = self._hash(code_lines, bisect_left(code_lines, line) - 1)
        below = self._hash(code_lines, bisect_right(code_lines, line))
        return above, below

    def _hash(self, code_lines: list[int], index: int) -> str | None:
        if 0 <= index < len(code_lines) and code_lines[index] in self.texts:
            return short_hash(self.texts[code_lines[index]])
        return None


class Scopes:
    """A cache of scopes, so that each is built once."""

    def __init__(self) -> None:
        self._built: dict[tuple[str, str], Scope] = {}

    def get(self, source: Source, name: str) -> Scope:
        if (source.file, name) not in self._built:
            self._built[source.file, name] = Scope(source, name)
        return self._built[source.file, name]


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


def anchor_of(place: Place, at: int, span: str | None) -> Anchor:
    scope, line = place
    twins = scope.twins[scope.texts[line]]
    above, below = scope.neighbours(line)
    body = scope.source.body(scope.name)
    twin = None
    if len(twins.lines) > 1:
        twin = f"{twins.rank(line)} of {len(twins.lines)}"
    return Anchor(
        at=at,
        above=above,
        below=below,
        body=body,
        span=span,
        twin=twin,
        alike=len(twins.between((above, below))) > 1,
        clone=len(scope.source.scopes_by_body[body]) > 1,
    )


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
