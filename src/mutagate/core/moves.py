"""Pairing an entry that lost its mutant with where that mutant seems to have gone. A pair is only ever a proposal."""

from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal, Protocol

from msgspec import Struct

from mutagate.core.entry import Entry
from mutagate.core.identity import IdentifiedMutant, Place, Scopes
from mutagate.core.matching import SOURCE_GONE, Match, Matcher, Miss, has_same_texts
from mutagate.core.scoring import best_scoring
from mutagate.source.file import Source
from mutagate.source.text import squeeze

Cause = Literal["file renamed", "function moved", "line moved", "line edited", "mutator renamed"]

_LEAST_SIMILARITY = 0.5
_MOST_CANDIDATES = 200


class SourceLookup(Protocol):
    """Access to the source files of a port."""

    def entry_source(self, entry_path: str) -> Source | None:
        """The file that an entry names."""

    def renamed_source(self, entry_path: str) -> Source | None:
        """The file that git says a missing one was renamed to."""

    def all_sources(self) -> list[Source]:
        """The files that a function may have moved to."""


class Move(Struct):
    """A proposal for where an entry's mutant is now."""

    cause: Cause
    place: Place
    mutant: IdentifiedMutant | None  # None if no run has seen the new place yet
    exact: bool  # the function's text and the edit are unchanged


class MoveFinder:
    """An index of the survivors that no entry excuses, in which lost entries are looked up."""

    def __init__(
        self, sources: SourceLookup, matcher: Matcher, scopes: Scopes, survivors: list[IdentifiedMutant]
    ) -> None:
        self._sources = sources
        self._matcher = matcher
        self._scopes = scopes
        self._survivor_ids = {survivor.id for survivor in survivors}
        self._in_scope: dict[tuple[str, str, str], list[IdentifiedMutant]] = {}
        self._by_text: dict[tuple[str, str, str], list[IdentifiedMutant]] = {}
        for survivor in survivors:
            scope, line = survivor.place
            edit = survivor.edit
            self._in_scope.setdefault((scope.source.file, scope.name, edit.mutator), []).append(survivor)
            self._by_text.setdefault((scope.texts[line], edit.mutator, edit.replacement), []).append(survivor)

    def propose(self, matches: list[Match]) -> dict[Entry, Move]:
        """The move of each entry that has one. A mutant that two entries claim equally well goes to neither."""
        proposals = []
        all_claims: Counter[str] = Counter()
        exact_claims: Counter[str] = Counter()
        for match in matches:
            move = self._find(match)
            if move:
                proposals.append((match.entry, move))
            if move and move.mutant:
                all_claims[move.mutant.id] += 1
                exact_claims[move.mutant.id] += move.exact
        moves = {}
        for entry, move in proposals:
            claims = exact_claims if move.exact else all_claims
            if move.mutant is None or claims[move.mutant.id] == 1:
                moves[entry] = move
        return moves

    def with_same_text(self, entry: Entry) -> list[IdentifiedMutant]:
        """The survivors with the entry's line, mutator and replacement, wherever they are."""
        return self._by_text.get((squeeze(entry.line), entry.mutator, squeeze(entry.replacement)), [])

    def may_have_moved(self, entry: Entry) -> bool:
        """Whether a survivor is similar enough that removing the entry could throw away its review."""
        return bool(self.with_same_text(entry) or self._most_similar(entry))

    def _find(self, match: Match) -> Move | None:
        entry = match.entry
        if match.miss is Miss.NOT_REPORTED and match.place:
            return self._renamed_mutator(entry, match.place)
        if match.miss is Miss.FILE_GONE:
            return self._renamed_file(entry) or self._moved_function(entry) or self._changed_line(entry)
        if match.miss is Miss.SCOPE_GONE:
            return self._moved_function(entry) or self._changed_line(entry)
        if match.miss in SOURCE_GONE:
            return self._changed_line(entry)
        return None

    def _renamed_file(self, entry: Entry) -> Move | None:
        source = self._sources.renamed_source(entry.file)
        if source is None:
            return None
        return self._relocated("file renamed", self._matcher.match_in(entry, source))

    def _moved_function(self, entry: Entry) -> Move | None:
        if entry.anchor is None:
            return None
        candidates = self._scopes_by_body.get(entry.anchor.body, [])
        if len(candidates) > 1 or entry.anchor.clone:
            wanted = _short_name(entry.scope or "")
            candidates = [(source, name) for source, name in candidates if _short_name(name) == wanted]
        if len(candidates) != 1:
            return None
        scope = self._scopes.get(*candidates[0])
        return self._relocated("function moved", self._matcher.match_in_scope(entry, entry.anchor, scope))

    def _changed_line(self, entry: Entry) -> Move | None:
        similar = self._most_similar(entry)
        if len(similar) == 1:
            return Move("line edited", similar[0].place, similar[0], exact=False)
        same_text = self.with_same_text(entry)
        if len(same_text) == 1:
            return Move("line moved", same_text[0].place, same_text[0], exact=False)
        return None

    def _renamed_mutator(self, entry: Entry, place: Place) -> Move | None:
        anchor = entry.anchor
        same_edit = []
        for mutant in self._matcher.on_line(place):
            same_span = anchor is None or (mutant.edit.at, mutant.edit.span) == (anchor.at, anchor.span)
            if same_span and has_same_texts(entry, mutant):
                same_edit.append(mutant)
        if len(same_edit) != 1 or same_edit[0].id not in self._survivor_ids:
            return None
        return Move("mutator renamed", place, same_edit[0], _same_body(entry, place))

    def _relocated(self, cause: Cause, match: Match) -> Move | None:
        is_unexcused = match.mutant is not None and match.mutant.id in self._survivor_ids
        if match.place and (is_unexcused or match.miss is Miss.NOT_REPORTED):
            return Move(cause, match.place, match.mutant, _same_body(match.entry, match.place))
        return None

    @cached_property
    def _scopes_by_body(self) -> dict[str, list[tuple[Source, str]]]:
        by_body: dict[str, list[tuple[Source, str]]] = {}
        for source in self._sources.all_sources():
            for name in source.scopes:
                by_body.setdefault(source.body(name), []).append((source, name))
        return by_body

    def _most_similar(self, entry: Entry) -> list[IdentifiedMutant]:
        """The survivors of the entry's scope and mutator that are most like it; several if they tie."""
        source = self._sources.entry_source(entry.file) or self._sources.renamed_source(entry.file)
        if source is None:
            return []
        candidates = []
        for name in source.scopes:
            if entry.scope in (None, name):
                candidates += self._in_scope.get((source.file, name, entry.mutator), [])
        return best_scoring(candidates[:_MOST_CANDIDATES], lambda candidate: _similarity(entry, candidate))


def _similarity(entry: Entry, mutant: IdentifiedMutant) -> float:
    scope, line = mutant.place
    line_score = _ratio(entry.line, scope.texts[line])
    in_its_place = entry.anchor is not None and scope.neighbours(line) == (entry.anchor.above, entry.anchor.below)
    if line_score < _LEAST_SIMILARITY and not in_its_place:
        return 0
    edit_score = _ratio(entry.replacement, mutant.edit.replacement) + _ratio(entry.original or "", mutant.edit.original)
    return line_score + edit_score + in_its_place


def _ratio(typed: str, squeezed: str) -> float:
    return SequenceMatcher(None, squeeze(typed)[:300], squeezed[:300], autojunk=False).ratio()


def _same_body(entry: Entry, place: Place) -> bool:
    return entry.anchor is not None and entry.anchor.body == place.scope.source.body(place.scope.name)


def _short_name(scope: str) -> str:
    return scope.rpartition(".")[2]
