"""What the earlier versions of a file say about an entry that the current one does not place."""

from collections.abc import Callable, Iterable
from functools import cache

from msgspec import structs

from mutagate.core.entry import UNKNOWN_BODY, Entry, derived_token_anchor
from mutagate.core.identity import Anchor, Place, Scope, Scopes
from mutagate.core.renames import Renames
from mutagate.core.token_anchor import Statements, TokenAnchor, TokenPosition
from mutagate.source.file import Source
from mutagate.source.text import squeeze


class EarlierVersions:
    """The committed versions of the files that entries name."""

    def __init__(self, versions_of: Callable[[str], Iterable[Source]], scopes: Scopes) -> None:
        """`versions_of` takes an entry's `file`, and gives the newest version first."""
        self._versions_of = versions_of
        self._scopes = scopes
        self._renames = cache(Renames)

    def new_scope_name(self, entry: Entry, source: Source) -> str | None:
        """For an entry whose scope `source` lacks."""
        for version in self._versions_of(entry.file):
            if entry.scope in version.scopes:
                return self._renames(version, source).new_name(entry.scope)
        return None

    def nested_scope_name(self, entry: Entry, tokens: TokenAnchor, source: Source) -> str | None:
        """Where a statement is now that was wrapped in a new inner function, or whose inner function was dissolved."""
        old_name = entry.scope
        if not old_name:
            return None
        holders = []
        for name in source.scopes:
            is_nested = name.startswith(f"{old_name}.") or old_name.startswith(f"{name}.")
            if is_nested and tokens.statement in self._scopes.get(source, name).statements.twins:
                holders.append(name)
        if len(holders) != 1:
            return None

        for version in self._versions_of(entry.file):
            if self._holds(version, old_name, tokens):
                is_wrapped = holders[0] not in version.scopes
                is_unwrapped = old_name not in source.scopes and not self._holds(version, holders[0], tokens)
                return holders[0] if is_wrapped or is_unwrapped else None
        return None

    def _holds(self, version: Source, scope: str, tokens: TokenAnchor) -> bool:
        return scope in version.scopes and tokens.statement in self._scopes.get(version, scope).statements.twins

    def twin_as_anchored(self, entry: Entry, tokens: TokenAnchor) -> tuple[Statements, int] | None:
        """The entry's scope and the number of its statement, in the newest version that fits the anchor exactly."""
        for version in self._versions_of(entry.file):
            if entry.scope not in version.scopes:
                continue
            statements = self._scopes.get(version, entry.scope).statements
            twins = statements.twins.get(tokens.statement)
            if twins and (number := twins.exactly(tokens.marks)) is not None:
                return statements, number
        return None

    def token_anchor(self, entry: Entry, anchor: Anchor) -> TokenAnchor | None:
        """For an entry that has none: from the version that was approved, or else the newest that has its line."""
        places = []
        for version in self._versions_of(entry.file):
            if place := self._place_in(version, entry, anchor):
                if version.body(place.scope.name) == anchor.body:
                    return derived_token_anchor(entry, place)
                places.append(place)

        tokens = derived_token_anchor(entry, places[0]) if places else None
        return structs.replace(tokens, body=UNKNOWN_BODY) if tokens else None

    def with_row(self, entry: Entry, anchor: Anchor, scope: Scope) -> Anchor:
        """An anchor from before there were rows gets that of the version that was approved."""
        if anchor.row or scope.source.body(scope.name) == anchor.body:
            return anchor
        if anchor.twin is None and len(scope.twins[squeeze(entry.line)].numbers) == 1:
            return anchor  # this saves reading the history for most entries
        for version in self._versions_of(entry.file):
            place = self._place_in(version, entry, anchor)
            if place and version.body(place.scope.name) == anchor.body:
                return structs.replace(anchor, row=place.scope.own_row(place.line))
        return anchor

    def tokens_on_line(self, entry: Entry, source: Source) -> tuple[Scope, list[TokenPosition]] | None:
        """For an entry that has no anchor at all: where in `source` the tokens are that were on its line."""
        for version in self._versions_of(entry.file):
            places = places_with_its_text(entry, version, self._scopes)
            if len(places) == 1 and places[0].scope.name in source.scopes:
                scope = self._scopes.get(source, places[0].scope.name)
                return scope, _positions_now(places[0], scope)
            if places:
                return None
        return None

    def _place_in(self, version: Source, entry: Entry, anchor: Anchor) -> Place | None:
        if (entry.scope or "") not in version.scopes:
            return None
        scope = self._scopes.get(version, entry.scope or "")
        twins = scope.twins.get(squeeze(entry.line))
        line = twins.find(anchor.marks) if twins else None
        return None if line is None else Place(scope, line)


def places_with_its_text(entry: Entry, source: Source, scopes: Scopes) -> list[Place]:
    text = squeeze(entry.line)
    places = []
    for name in source.scopes:
        if entry.scope not in (None, name):
            continue
        scope = scopes.get(source, name)
        if text in scope.twins:
            for line in scope.twins[text].numbers:
                places.append(Place(scope, line))
    return places


def _positions_now(old_place: Place, scope: Scope) -> list[TokenPosition]:
    """Empty unless every statement on the line is still there."""
    old_scope, line = old_place
    index = old_scope.source.token_index
    line_start = old_scope.source.line_starts[line]
    positions = []
    for number in index.overlapping(line_start, line_start + len(old_scope.source.lines[line])):
        token = index.tokens[number]
        old_position = old_scope.statements.position((token.start, token.end))
        position = old_position and scope.statements.same_position(old_scope.statements, old_position)
        if position is None:
            return []
        positions.append(position)
    return positions
