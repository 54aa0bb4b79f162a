"""Pairing an entry that lost its mutant with where that mutant seems to have gone. A pair is only ever a proposal."""

from collections import Counter
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from functools import cache, cached_property
from typing import Literal

from msgspec import Struct

from mutagate.core.entry import Entry
from mutagate.core.identity import IdentifiedMutant, Place, Scopes
from mutagate.core.matching import Match, Matcher, Miss
from mutagate.project.port import Port
from mutagate.source.file import Source
from mutagate.source.text import squeeze

Cause = Literal["file renamed", "function moved", "line moved", "line edited", "mutator renamed"]

_LEAST_LIKENESS = 0.5


class Move(Struct):
    cause: Cause
    place: Place
    found: IdentifiedMutant | None  # None if no run has seen the new place yet
    exact: bool  # the function's text and the edit are unchanged


class MoveFinder:
    def __init__(
        self,
        port: Port,
        matcher: Matcher,
        scopes: Scopes,
        survivors: list[IdentifiedMutant],
        sources: Callable[[], Iterable[str]],
    ) -> None:
        """`survivors` are those that no entry excuses. `sources` lists the files that a function may have moved to."""
        self._port = port
        self._matcher = matcher
        self._scopes = scopes
        self._sources = sources
        self._renamed_to = cache(port.workspace.git.renamed_to)
        self._free = {found.id for found in survivors}
        self._in_scope: dict[tuple[str, str, str], list[IdentifiedMutant]] = {}
        self._by_text: dict[tuple[str, str, str], list[IdentifiedMutant]] = {}
        for found in survivors:
            (scope, line), edit = found.place, found.edit
            self._in_scope.setdefault((scope.source.file, scope.name, edit.mutator), []).append(found)
            self._by_text.setdefault((scope.texts[line], edit.mutator, edit.replacement), []).append(found)

    def propose(self, matches: list[Match]) -> list[Move | None]:
        """For each match its move, if it has one that no other entry claims with as good a right."""
        moves = [self._find(match) for match in matches]
        claims = Counter((move.found.id, move.exact) for move in moves if move and move.found)

        def contested(move: Move) -> bool:
            if move.found is None:
                return False
            rivals = claims[move.found.id, True] + (0 if move.exact else claims[move.found.id, False])
            return rivals > 1

        return [None if move is None or contested(move) else move for move in moves]

    def with_same_text(self, entry: Entry) -> list[IdentifiedMutant]:
        """The survivors with the entry's line, mutator and replacement, wherever they are."""
        return self._by_text.get((squeeze(entry.line), entry.mutator, squeeze(entry.replacement)), [])

    def may_have_moved(self, entry: Entry) -> bool:
        """Whether a survivor is like enough that removing the entry could throw away its review."""
        return bool(self.with_same_text(entry) or self._edited(entry, self._home(entry)))

    def _find(self, match: Match) -> Move | None:
        entry = match.entry
        if match.found is Miss.NOT_REPORTED and match.place:
            return self._renamed_mutator(entry, match.place)
        if match.found not in (Miss.FILE_GONE, Miss.SCOPE_GONE, Miss.LINE_GONE, Miss.SPAN_CHANGED):
            return None
        home = self._home(entry)
        move = None
        if match.found is Miss.FILE_GONE and home:
            move = self._relocated("file renamed", self._matcher.match_in(entry, home))
        if not move and match.found in (Miss.FILE_GONE, Miss.SCOPE_GONE):
            move = self._moved_function(entry)
        if not move and len(edited := self._edited(entry, home)) == 1:
            move = Move("line edited", edited[0].place, edited[0], exact=False)
        if not move and len(same_text := self.with_same_text(entry)) == 1:
            move = Move("line moved", same_text[0].place, same_text[0], exact=False)
        return move

    def _home(self, entry: Entry) -> Source | None:
        """The entry's file, or the one that git says it became."""
        file = self._port.entry_file(entry.file)
        if file and not self._port.checkout.find(file):
            file = self._renamed_to(file)
        return self._port.checkout.find(file) if file else None

    @cached_property
    def _by_body(self) -> dict[str, list[tuple[Source, str]]]:
        found: dict[str, list[tuple[Source, str]]] = {}
        for source in filter(None, map(self._port.checkout.find, self._sources())):
            for body, names in source.scopes_by_body.items():
                found.setdefault(body, []).extend((source, name) for name in names)
        return found

    def _moved_function(self, entry: Entry) -> Move | None:
        if entry.anchor is None:
            return None
        homes = self._by_body.get(entry.anchor.body, [])
        if len(homes) > 1 or entry.anchor.clone:
            homes = [home for home in homes if _last(home[1]) == _last(entry.scope or "")]
        if len(homes) != 1:
            return None
        return self._relocated(
            "function moved", self._matcher.match_in_scope(entry, entry.anchor, self._scopes.get(*homes[0]))
        )

    def _relocated(self, cause: Cause, match: Match) -> Move | None:
        found = match.found if isinstance(match.found, IdentifiedMutant) else None
        if match.place is None or not (found.id in self._free if found else match.found is Miss.NOT_REPORTED):
            return None
        return Move(cause, match.place, found, _same_body(match.entry, match.place))

    def _renamed_mutator(self, entry: Entry, place: Place) -> Move | None:
        same_edit = [
            found
            for found in self._matcher.on_line(place)
            if found.edit.replacement == squeeze(entry.replacement)
            and (entry.original is None or found.edit.original == squeeze(entry.original))
            and (entry.anchor is None or (found.edit.at, found.edit.span) == (entry.anchor.at, entry.anchor.span))
        ]
        if len(same_edit) != 1 or same_edit[0].id not in self._free:
            return None
        return Move("mutator renamed", place, same_edit[0], _same_body(entry, place))

    def _edited(self, entry: Entry, home: Source | None) -> list[IdentifiedMutant]:
        """The survivors of the entry's scope and mutator that are most like it; several if they tie."""
        names = [entry.scope] if entry.scope is not None else list(home.scopes if home else ())
        candidates = [
            found for name in names if home for found in self._in_scope.get((home.file, name, entry.mutator), [])
        ]
        scored = [(score, found) for found in candidates[:200] if (score := _likeness(entry, found))]
        best = max((score for score, _ in scored), default=None)
        return [found for score, found in scored if score == best]


def _likeness(entry: Entry, found: IdentifiedMutant) -> float:
    scope, line = found.place
    text = _ratio(entry.line, scope.texts[line])
    in_its_place = entry.anchor is not None and scope.neighbours(line) == (entry.anchor.above, entry.anchor.below)
    if text < _LEAST_LIKENESS and not in_its_place:
        return 0
    edit = _ratio(entry.replacement, found.edit.replacement) + _ratio(entry.original or "", found.edit.original)
    return text + edit + in_its_place


def _ratio(typed: str, squeezed: str) -> float:
    return SequenceMatcher(None, squeeze(typed)[:300], squeezed[:300], autojunk=False).ratio()


def _same_body(entry: Entry, place: Place) -> bool:
    return entry.anchor is not None and entry.anchor.body == place.scope.source.body(place.scope.name)


def _last(scope: str) -> str:
    return scope.rpartition(".")[2]
