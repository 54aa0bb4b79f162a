"""Pairing an entry that lost its mutant with where that mutant seems to have gone. A pair is only ever a proposal."""

from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal

from msgspec import Struct

from mutagate.core.entry import Entry
from mutagate.core.identity import IdentifiedMutant, Place, Scopes
from mutagate.core.matching import SOURCE_GONE, Match, Matcher, Miss, has_same_texts
from mutagate.core.renames import short_name
from mutagate.core.scoring import best_scoring
from mutagate.core.source_lookup import SourceLookup
from mutagate.core.token_anchor import TokenAnchor
from mutagate.source.file import Source
from mutagate.source.text import squeeze

Cause = Literal["file renamed", "function moved", "line moved", "line edited", "mutator renamed"]

_LEAST_SIMILARITY = 0.5
_MARK_WEIGHT = 0.25
_MOST_CANDIDATES = 200


class Move(Struct):
    """A proposal for where an entry's mutant is now."""

    cause: Cause
    place: Place
    mutant: IdentifiedMutant | None  # None if no run has seen the new place yet
    exact: bool  # the function's text and the edit are unchanged
    tokens: TokenAnchor | None = None  # for the new place


class MoveFinder:
    """An index of the survivors that no entry excuses, in which lost entries are looked up."""

    def __init__(
        self, sources: SourceLookup, matcher: Matcher, scopes: Scopes, survivors: list[IdentifiedMutant]
    ) -> None:
        self._sources = sources
        self._matcher = matcher
        self._scopes = scopes
        self._survivor_ids = {survivor.id for survivor in survivors}
        self._in_file: dict[tuple[str, str], list[IdentifiedMutant]] = {}
        self._by_text: dict[tuple[str, str, str], list[IdentifiedMutant]] = {}
        for survivor in survivors:
            scope, line = survivor.place
            edit = survivor.edit
            self._in_file.setdefault((scope.source.file, edit.mutator), []).append(survivor)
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
        """Whether a survivor is so like the entry's that removing the entry could throw away its review."""
        return bool(self.with_same_text(entry) or self._in_its_function(entry))

    def _find(self, match: Match) -> Move | None:
        entry = match.entry
        if match.miss is Miss.NOT_REPORTED and match.place:
            return self._renamed_mutator(match, match.place)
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
            wanted = short_name(entry.scope or "")
            candidates = [(source, name) for source, name in candidates if short_name(name) == wanted]
        if len(candidates) != 1:
            return None
        scope = self._scopes.get(*candidates[0])
        return self._relocated("function moved", self._matcher.match_in_scope(entry, entry.anchor, scope))

    def _changed_line(self, entry: Entry) -> Move | None:
        in_its_function = self._in_its_function(entry)
        for candidates in (in_its_function, self.with_same_text(entry)):
            best = best_scoring(candidates[:_MOST_CANDIDATES], lambda candidate: _similarity(entry, candidate))
            if len(best) == 1:
                cause: Cause = "line edited" if candidates is in_its_function else "line moved"
                return Move(cause, best[0].place, best[0], exact=False)
        return None

    def _renamed_mutator(self, match: Match, place: Place) -> Move | None:
        entry = match.entry
        anchor = entry.anchor
        same_edit = []
        for mutant in self._matcher.on_line(place):
            same_span = anchor is None or (mutant.edit.at, mutant.edit.span) == (anchor.at, anchor.span)
            if same_span and has_same_texts(entry, mutant):
                same_edit.append(mutant)
        if len(same_edit) != 1 or same_edit[0].id not in self._survivor_ids:
            return None
        return Move("mutator renamed", place, same_edit[0], match.is_in_approved_body)

    def _relocated(self, cause: Cause, match: Match) -> Move | None:
        is_unexcused = match.mutant is not None and match.mutant.id in self._survivor_ids
        if match.place and (is_unexcused or match.miss is Miss.NOT_REPORTED):
            return Move(cause, match.place, match.mutant, match.is_in_approved_body, match.current_tokens)
        return None

    @cached_property
    def _scopes_by_body(self) -> dict[str, list[tuple[Source, str]]]:
        by_body: dict[str, list[tuple[Source, str]]] = {}
        for source in self._sources.all_sources():
            for name in source.scopes:
                by_body.setdefault(source.body(name), []).append((source, name))
        return by_body

    def _in_its_function(self, entry: Entry) -> list[IdentifiedMutant]:
        """The survivors of the entry's mutator in its function or, if that name is gone, anywhere in its file."""
        source = self._sources.entry_source(entry.file) or self._sources.renamed_source(entry.file)
        if source is None:
            return []
        in_file = self._in_file.get((source.file, entry.mutator), [])
        if entry.scope not in source.scopes:
            return in_file
        return [survivor for survivor in in_file if survivor.place.scope.name == entry.scope]


def _similarity(entry: Entry, mutant: IdentifiedMutant) -> float:
    scope, line = mutant.place
    line_score = _ratio(entry.line, scope.texts[line])
    in_its_place = entry.anchor is not None and scope.neighbours(line) == (entry.anchor.above, entry.anchor.below)
    if line_score < _LEAST_SIMILARITY and not in_its_place:
        return 0
    edit_score = _ratio(entry.replacement, mutant.edit.replacement) + _ratio(entry.original or "", mutant.edit.original)
    return line_score + edit_score + _MARK_WEIGHT * _same_marks(entry, mutant)


def _same_marks(entry: Entry, mutant: IdentifiedMutant) -> int:
    """How many fit of the marks that tell apart mutants whose texts are all the same."""
    if entry.anchor is None:
        return 0
    scope, line = mutant.place
    marks = scope.twins[scope.texts[line]].marks(line)
    fits = (
        marks.above == entry.anchor.above,
        marks.below == entry.anchor.below,
        marks.twin == entry.anchor.twin,
        scope.texts[line] == squeeze(entry.line) and mutant.edit.at == entry.anchor.at,
        short_name(scope.name) == short_name(entry.scope or ""),
    )
    return sum(fits)


def _ratio(typed: str, squeezed: str) -> float:
    return SequenceMatcher(None, squeeze(typed)[:300], squeezed[:300], autojunk=False).ratio()
