"""Finding the one mutant that an entry was written for. When in doubt, an entry matches nothing."""

from enum import Enum, auto
from functools import cache

from msgspec import Struct, structs

from mutagate.core.earlier_versions import EarlierVersions, places_with_its_text
from mutagate.core.entry import UNKNOWN_BODY, Entry, derived_token_anchor
from mutagate.core.identity import Anchor, IdentifiedMutant, Place, Scope, Scopes, former_identity, original_of
from mutagate.core.source_lookup import SourceLookup
from mutagate.core.token_anchor import TokenAnchor, TokenPosition
from mutagate.core.twin_labels import labelled_twin
from mutagate.core.twin_pairing import paired_twins
from mutagate.source.file import Source
from mutagate.source.spelling import canonical_fragment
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
    tokens: TokenAnchor | None = None  # the entry's own, or the one that an earlier version of the file gives it
    position: TokenPosition | None = None  # if it was found by its statement

    @property
    def current_tokens(self) -> TokenAnchor | None:
        """The token anchor for the code as it is now."""
        if self.place and self.tokens and self.position:
            return self.place.scope.statements.anchor_at(self.position, self.tokens.span, self.tokens.fields)
        return derived_token_anchor(self.entry, self.place) if self.place else None

    @property
    def is_in_approved_body(self) -> bool:
        """Whether the entry's scope has the body that it was approved for, formatting aside."""
        if self.place is None or self.entry.anchor is None:
            return False
        scope = self.place.scope
        if self.tokens:
            return self.tokens.body == scope.source.token_index.body(scope.name)
        return self.entry.anchor.body == scope.source.body(scope.name)

    @property
    def needs_recheck(self) -> bool:
        anchor = self.entry.anchor
        if anchor is None or self.place is None:
            return anchor is not None
        scope, line = self.place
        has_its_signature = anchor.signature in (None, scope.signatures.at(line))
        return not (self.is_in_approved_body and has_its_signature)


class Matcher:
    """An index of a run's mutants, in which entries are looked up: by line, and by statement."""

    def __init__(self, mutants: list[IdentifiedMutant], scopes: Scopes, sources: SourceLookup) -> None:
        self._scopes = scopes
        self._sources = sources
        self._earlier = EarlierVersions(sources.earlier_versions, scopes)
        self._by_position = cache(self._index_by_position)
        self._paired_twins = cache(paired_twins)
        self._in_scope: dict[Scope, list[IdentifiedMutant]] = {}
        self._on_line: dict[Place, list[IdentifiedMutant]] = {}
        for mutant in mutants:
            self._in_scope.setdefault(mutant.place.scope, []).append(mutant)
            self._on_line.setdefault(mutant.place, []).append(mutant)
            if mutant.mutant.former:
                alias = former_identity(mutant, mutant.mutant.former, scopes)
                self._on_line.setdefault(alias.place, []).append(alias)

    def match(self, entry: Entry) -> Match:
        source = self._sources.entry_source(entry.file)
        if source is None:
            return Match(entry, miss=Miss.FILE_GONE)
        return self.match_in(entry, source)

    def match_in(self, entry: Entry, source: Source) -> Match:
        if entry.anchor is None:
            return self._match_without_anchor(entry, source)
        name = _scope_name(entry, entry.anchor, source)
        if name is None:
            name = self._earlier.new_scope_name(entry, source)
        match = Match(entry, miss=Miss.SCOPE_GONE)
        if name is not None:
            match = self.match_in_scope(entry, entry.anchor, self._scopes.get(source, name))

        tokens = entry.token_anchor
        if tokens is None or tokens.twin or match.miss not in (Miss.SCOPE_GONE, Miss.LINE_GONE):
            return match
        nested = self._earlier.nested_scope_name(entry, tokens, source)
        return self.match_in_scope(entry, entry.anchor, self._scopes.get(source, nested)) if nested else match

    def match_in_scope(self, entry: Entry, anchor: Anchor, scope: Scope) -> Match:
        match = self._match_by_marks(entry, anchor, scope)
        twins = scope.twins.get(squeeze(entry.line))
        if twins is None or (match.place and match.place.line not in twins.numbers):
            return match
        found = match.place.line if match.place else None
        line = labelled_twin(scope, twins, found, self._earlier.with_row(entry, anchor, scope))
        if line == found:
            return match
        if line is None:
            return Match(entry, miss=Miss.SEVERAL_LINES)
        return structs.replace(self._match_on_line(entry, anchor, Place(scope, line)), tokens=entry.token_anchor)

    def _match_by_marks(self, entry: Entry, anchor: Anchor, scope: Scope) -> Match:
        by_line = self._match_by_line(entry, anchor, scope)
        if self._is_settled_by_line(by_line, anchor):
            return by_line
        tokens = entry.token_anchor
        if anchor.tokens is None and not by_line.is_in_approved_body and not (by_line.mutant and entry.kind == "debt"):
            tokens = self._earlier.token_anchor(entry, anchor)
        if tokens is None:
            return by_line

        by_line.tokens = tokens
        return self._match_changed_twins(entry, tokens, scope) or self._match_by_both(by_line, tokens, scope)

    def _is_settled_by_line(self, by_line: Match, anchor: Anchor) -> bool:
        """Reading a file's tokens is most of the cost of matching, and adds nothing where the text is as approved."""
        if by_line.place is None or not by_line.is_in_approved_body:
            return False
        scope = by_line.place.scope
        awaits_recheck = anchor.tokens is not None and anchor.tokens.body == UNKNOWN_BODY
        if awaits_recheck or scope.source.has_meaningful_spacing(scope.name):
            return False
        return by_line.mutant is not None or scope not in self._in_scope

    def _match_changed_twins(self, entry: Entry, tokens: TokenAnchor, scope: Scope) -> Match | None:
        """Where twins or their neighbours have changed, the earlier version of the file has the last word."""
        twins = scope.statements.twins.get(tokens.statement)
        if twins is None or twins.exactly(tokens.marks) is not None:
            return None
        anchored = self._earlier.twin_as_anchored(entry, tokens)
        if anchored is None:
            return None
        old_statements, old_number = anchored
        number = self._paired_twins(old_statements, scope.statements, tokens.statement).get(old_number)
        if number is None:
            return Match(entry, miss=Miss.SEVERAL_LINES)
        return self._match_at(entry, tokens, scope, TokenPosition(number, tokens.at))

    def _match_by_both(self, by_line: Match, tokens: TokenAnchor, scope: Scope) -> Match:
        entry = by_line.entry
        position = scope.statements.find(tokens)
        if position is None:
            if by_line.miss is Miss.LINE_GONE and tokens.statement in scope.statements.twins:
                return Match(entry, miss=Miss.SEVERAL_LINES)
            return by_line

        by_statement = self._match_at(entry, tokens, scope, position)
        if by_line.place == by_statement.place and by_line.mutant and not by_statement.mutant:
            return by_line
        they_disagree = by_line.place and by_line.place.line not in scope.statements.lines(position.statement)
        if they_disagree and not by_statement.is_in_approved_body:
            return Match(entry, miss=Miss.SEVERAL_LINES)
        return by_statement

    def on_line(self, place: Place) -> list[IdentifiedMutant]:
        return self._on_line.get(place, [])

    def _match_by_line(self, entry: Entry, anchor: Anchor, scope: Scope) -> Match:
        twins = scope.twins.get(squeeze(entry.line))
        if twins is None:
            return Match(entry, miss=Miss.LINE_GONE)
        line = twins.find(anchor.marks)
        if line is None:
            return Match(entry, miss=Miss.SEVERAL_LINES)
        return self._match_on_line(entry, anchor, Place(scope, line))

    def _match_on_line(self, entry: Entry, anchor: Anchor, place: Place) -> Match:
        same_start = [mutant for mutant in self._fitting(entry, place) if mutant.edit.at == anchor.at]
        same_span = [mutant for mutant in same_start if mutant.edit.span == anchor.span]
        if same_start and not same_span:
            return Match(entry, miss=Miss.SPAN_CHANGED, place=place)
        return _match_only(entry, same_span, place)

    def _match_at(self, entry: Entry, tokens: TokenAnchor, scope: Scope, position: TokenPosition) -> Match:
        place = _place_of(scope, position)
        same_start = self._same_edit_at(entry, scope, position)
        same_span = [mutant for mutant in same_start if scope.statements.span_hash(mutant.span) == tokens.span]
        # Only a span that reaches beyond the unchanged statement can have changed. Any other is another mutant's.
        if not same_span and any(scope.statements.reaches_beyond(position, mutant.span) for mutant in same_start):
            return Match(entry, miss=Miss.SPAN_CHANGED, place=place, tokens=tokens, position=position)
        to_the_letter = [mutant for mutant in same_span if mutant.edit.replacement == squeeze(entry.replacement)]
        return structs.replace(_match_only(entry, to_the_letter or same_span, place), tokens=tokens, position=position)

    def _same_edit_at(self, entry: Entry, scope: Scope, position: TokenPosition) -> list[IdentifiedMutant]:
        same_edit = []
        for mutant in self._by_position(scope).get(position, []):
            if _has_same_mutator(entry, mutant) and _reads_alike(entry.replacement, mutant.mutant.replacement, scope):
                same_edit.append(mutant)
        return same_edit

    def _index_by_position(self, scope: Scope) -> dict[TokenPosition | None, list[IdentifiedMutant]]:
        by_position: dict[TokenPosition | None, list[IdentifiedMutant]] = {}
        for mutant in self._in_scope.get(scope, []):
            if mutant.mutant.rank is None:
                by_position.setdefault(scope.statements.position(mutant.span), []).append(mutant)
        return by_position

    def _match_without_anchor(self, entry: Entry, source: Source) -> Match:
        if entry.scope is not None and entry.scope not in source.scopes:
            return Match(entry, miss=Miss.SCOPE_GONE)
        places = places_with_its_text(entry, source, self._scopes)
        if not places:
            return self._match_reformatted_line(entry, source)
        if len({place.line for place in places}) > 1:
            return Match(entry, miss=Miss.SEVERAL_LINES)

        fitting = []
        for place in places:  # several only if scopes share the line
            fitting += self._fitting(entry, place)
        return _match_only(entry, fitting, places[-1])

    def _match_reformatted_line(self, entry: Entry, source: Source) -> Match:
        """An entry with no anchor may mean any mutant that starts at one of the tokens that were on its line."""
        found = self._earlier.tokens_on_line(entry, source)
        if found is None or not found[1]:
            return Match(entry, miss=Miss.LINE_GONE)
        scope, positions = found
        fitting = []
        for position in positions:
            for mutant in self._same_edit_at(entry, scope, position):
                if entry.original is None or _reads_alike(entry.original, original_of(source, mutant.mutant), scope):
                    fitting.append(mutant)
        return _match_only(entry, fitting, _place_of(scope, positions[0]))

    def _fitting(self, entry: Entry, place: Place) -> list[IdentifiedMutant]:
        fitting = []
        for mutant in self.on_line(place):
            if _has_same_mutator(entry, mutant) and has_same_texts(entry, mutant):
                fitting.append(mutant)
        return fitting


def has_same_texts(entry: Entry, mutant: IdentifiedMutant) -> bool:
    """Whether the mutant has the entry's replacement, and its original if it gives one."""
    if entry.original is not None and squeeze(entry.original) != mutant.edit.original:
        return False
    return squeeze(entry.replacement) == mutant.edit.replacement


def _has_same_mutator(entry: Entry, mutant: IdentifiedMutant) -> bool:
    return entry.mutator.casefold() == mutant.edit.mutator.casefold()


def _reads_alike(one: str, other: str, scope: Scope) -> bool:
    return canonical_fragment(scope.source.file, one) == canonical_fragment(scope.source.file, other)


def _place_of(scope: Scope, position: TokenPosition) -> Place:
    return Place(scope, scope.line_for(scope.statements.offset(position)))


def _match_only(entry: Entry, fitting: list[IdentifiedMutant], place: Place) -> Match:
    if not fitting:
        return Match(entry, miss=Miss.NOT_REPORTED, place=place)
    if len({mutant.id for mutant in fitting}) > 1:  # a mutant's former identity has its id
        return Match(entry, miss=Miss.SEVERAL_MUTANTS, place=place)
    return Match(entry, mutant=fitting[0], place=fitting[0].place)


def _scope_name(entry: Entry, anchor: Anchor, source: Source) -> str | None:
    name = entry.scope or ""
    if name in source.scopes:
        return name
    if tokens := entry.token_anchor:
        same_body, had_a_clone = source.token_index.scopes_by_body.get(tokens.body, []), tokens.clone
    else:
        same_body, had_a_clone = source.scopes_by_body.get(anchor.body, []), anchor.clone
    if len(same_body) == 1 and not had_a_clone:
        return same_body[0]
    return None
