"""Finding the one mutant that an entry was written for. When in doubt, an entry matches nothing."""

from collections.abc import Callable
from enum import Enum, auto

from msgspec import Struct

from mutagate.core.entry import Entry
from mutagate.core.identity import Anchor, IdentifiedMutant, Place, Scope, Scopes, Twins, former_identity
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


SOURCE_GONE = (Miss.FILE_GONE, Miss.SCOPE_GONE, Miss.LINE_GONE, Miss.SPAN_CHANGED)
AMBIGUOUS = (Miss.SEVERAL_LINES, Miss.SEVERAL_MUTANTS)


class Match(Struct, gc=False):
    """What an entry refers to in the code as it is now. Exactly one of `mutant` and `miss` is set."""

    entry: Entry
    mutant: IdentifiedMutant | None = None
    miss: Miss | None = None
    place: Place | None = None  # the entry's line, which may be known even if its mutant is not


class Matcher:
    """An index of a run's mutants, in which entries are looked up."""

    def __init__(
        self, mutants: list[IdentifiedMutant], scopes: Scopes, source_of: Callable[[str], Source | None]
    ) -> None:
        """`source_of` takes an entry's `file`."""
        self._scopes = scopes
        self._source_of = source_of
        self._on_line: dict[Place, list[IdentifiedMutant]] = {}
        for mutant in mutants:
            self._on_line.setdefault(mutant.place, []).append(mutant)
            if mutant.mutant.former:
                alias = former_identity(mutant, mutant.mutant.former, scopes)
                self._on_line.setdefault(alias.place, []).append(alias)

    def match(self, entry: Entry) -> Match:
        source = self._source_of(entry.file)
        if source is None:
            return Match(entry, miss=Miss.FILE_GONE)
        return self.match_in(entry, source)

    def match_in(self, entry: Entry, source: Source) -> Match:
        if entry.anchor is None:
            return self._match_without_anchor(entry, source)
        name = _scope_name(entry.scope or "", entry.anchor, source)
        if name is None:
            return Match(entry, miss=Miss.SCOPE_GONE)
        return self.match_in_scope(entry, entry.anchor, self._scopes.get(source, name))

    def match_in_scope(self, entry: Entry, anchor: Anchor, scope: Scope) -> Match:
        twins = scope.twins.get(squeeze(entry.line))
        if twins is None:
            return Match(entry, miss=Miss.LINE_GONE)
        line = _twin(anchor, twins)
        if line is None:
            return Match(entry, miss=Miss.SEVERAL_LINES)
        place = Place(scope, line)
        same_start = [mutant for mutant in self._fitting(entry, place) if mutant.edit.at == anchor.at]
        same_span = [mutant for mutant in same_start if mutant.edit.span == anchor.span]
        if same_start and not same_span:
            return Match(entry, miss=Miss.SPAN_CHANGED, place=place)
        return _match_only(entry, same_span, place)

    def on_line(self, place: Place) -> list[IdentifiedMutant]:
        return self._on_line.get(place, [])

    def _match_without_anchor(self, entry: Entry, source: Source) -> Match:
        if entry.scope is not None and entry.scope not in source.scopes:
            return Match(entry, miss=Miss.SCOPE_GONE)
        places = self._places_with_its_text(entry, source)
        if not places:
            return Match(entry, miss=Miss.LINE_GONE)
        if len({place.line for place in places}) > 1:
            return Match(entry, miss=Miss.SEVERAL_LINES)
        fitting = []
        for place in places:  # several only if scopes share the line
            fitting += self._fitting(entry, place)
        return _match_only(entry, fitting, places[-1])

    def _places_with_its_text(self, entry: Entry, source: Source) -> list[Place]:
        text = squeeze(entry.line)
        places = []
        for name in source.scopes:
            if entry.scope not in (None, name):
                continue
            scope = self._scopes.get(source, name)
            if text in scope.twins:
                for line in scope.twins[text].lines:
                    places.append(Place(scope, line))
        return places

    def _fitting(self, entry: Entry, place: Place) -> list[IdentifiedMutant]:
        mutator = entry.mutator.casefold()
        fitting = []
        for mutant in self.on_line(place):
            if mutant.edit.mutator.casefold() == mutator and has_same_texts(entry, mutant):
                fitting.append(mutant)
        return fitting


def has_same_texts(entry: Entry, mutant: IdentifiedMutant) -> bool:
    """Whether the mutant has the entry's replacement, and its original if it gives one."""
    if entry.original is not None and squeeze(entry.original) != mutant.edit.original:
        return False
    return squeeze(entry.replacement) == mutant.edit.replacement


def _match_only(entry: Entry, fitting: list[IdentifiedMutant], place: Place) -> Match:
    if not fitting:
        return Match(entry, miss=Miss.NOT_REPORTED, place=place)
    if len({mutant.id for mutant in fitting}) > 1:  # a mutant's former identity has its id
        return Match(entry, miss=Miss.SEVERAL_MUTANTS, place=place)
    return Match(entry, mutant=fitting[0], place=fitting[0].place)


def _scope_name(name: str, anchor: Anchor, source: Source) -> str | None:
    if name in source.scopes:
        return name
    same_body = source.scopes_by_body.get(anchor.body, [])
    if len(same_body) == 1 and not anchor.clone:
        return same_body[0]
    return None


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
