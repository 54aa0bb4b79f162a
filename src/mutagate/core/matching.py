"""MutantOutcome the one mutant that an entry was written for. When in doubt, an entry matches nothing."""

from collections.abc import Callable
from enum import Enum, auto

from msgspec import Struct

from mutagate.core.entry import Entry
from mutagate.core.identity import Anchor, IdentifiedMutant, Place, Scope, Scopes, Twins
from mutagate.source.file import Source
from mutagate.source.text import squeeze


class Miss(Enum):
    """Why an entry has no mutant."""

    FILE_GONE = auto()
    SCOPE_GONE = auto()
    LINE_GONE = auto()
    SPAN_CHANGED = auto()
    SEVERAL_LINES = auto()
    SEVERAL_MUTANTS = auto()
    NOT_REPORTED = auto()


class Match(Struct, gc=False):
    entry: Entry
    found: IdentifiedMutant | Miss
    place: Place | None = None


class Matcher:
    def __init__(
        self, mutants: list[IdentifiedMutant], scopes: Scopes, source_of: Callable[[str], Source | None]
    ) -> None:
        """`source_of` takes an entry's `file`."""
        self._scopes = scopes
        self._source_of = source_of
        self._on_line: dict[Place, list[IdentifiedMutant]] = {}
        for found in mutants:
            self._on_line.setdefault(found.place, []).append(found)

    def match(self, entry: Entry) -> Match:
        source = self._source_of(entry.file)
        return Match(entry, Miss.FILE_GONE) if source is None else self.match_in(entry, source)

    def match_in(self, entry: Entry, source: Source) -> Match:
        if entry.anchor is None:
            return self._match_typed(entry, source)
        name = _scope_name(entry.scope or "", entry.anchor, source)
        if name is None:
            return Match(entry, Miss.SCOPE_GONE)
        return self.match_in_scope(entry, entry.anchor, self._scopes.get(source, name))

    def match_in_scope(self, entry: Entry, anchor: Anchor, scope: Scope) -> Match:
        twins = scope.twins.get(squeeze(entry.line))
        if twins is None:
            return Match(entry, Miss.LINE_GONE)
        line = _twin(anchor, twins)
        if line is None:
            return Match(entry, Miss.SEVERAL_LINES)
        place = Place(scope, line)
        there = [found for found in self._fitting(entry, place) if found.edit.at == anchor.at]
        exact = [found for found in there if found.edit.span == anchor.span]
        return Match(entry, Miss.SPAN_CHANGED if there and not exact else _only(exact), place)

    def on_line(self, place: Place) -> list[IdentifiedMutant]:
        return self._on_line.get(place, [])

    def _match_typed(self, entry: Entry, source: Source) -> Match:
        if entry.scope is not None and entry.scope not in source.scopes:
            return Match(entry, Miss.SCOPE_GONE)
        text = squeeze(entry.line)
        scopes = [self._scopes.get(source, name) for name in (source.scopes if entry.scope is None else [entry.scope])]
        places = [Place(scope, line) for scope in scopes if text in scope.twins for line in scope.twins[text].lines]
        if not places:
            return Match(entry, Miss.LINE_GONE)
        if len({place.line for place in places}) > 1:
            return Match(entry, Miss.SEVERAL_LINES)
        found = _only([found for place in places for found in self._fitting(entry, place)])
        return Match(entry, found, places[-1] if isinstance(found, Miss) else found.place)

    def _fitting(self, entry: Entry, place: Place) -> list[IdentifiedMutant]:
        mutator, replacement = entry.mutator.casefold(), squeeze(entry.replacement)
        return [
            found
            for found in self.on_line(place)
            if found.edit.replacement == replacement
            and found.edit.mutator.casefold() == mutator
            and (entry.original is None or found.edit.original == squeeze(entry.original))
        ]


def _only(fitting: list[IdentifiedMutant]) -> IdentifiedMutant | Miss:
    if len(fitting) > 1:
        return Miss.SEVERAL_MUTANTS
    return fitting[0] if fitting else Miss.NOT_REPORTED


def _scope_name(name: str, anchor: Anchor, source: Source) -> str | None:
    if name in source.scopes:
        return name
    same_body = source.scopes_by_body.get(anchor.body, [])
    return same_body[0] if len(same_body) == 1 and not anchor.clone else None


def _twin(anchor: Anchor, twins: Twins) -> int | None:
    rank, count = map(int, (anchor.twin or "1 of 1").split(" of "))
    if count == len(twins.lines) == 1:
        return twins.lines[0]
    if not anchor.alike:
        between = twins.between((anchor.above, anchor.below))
        if len(between) == 1:
            return between[0]
        under = twins.under(anchor.above)
        if len(under) == 1 and len(twins.lines) >= count:
            return under[0]
    if count == len(twins.lines):
        line = twins.lines[rank - 1]
        above, below = twins.scope.neighbours(line)
        if above == anchor.above or below == anchor.below:
            return line
    return None
