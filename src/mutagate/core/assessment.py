"""Mutants and an allowlist, brought together: identified, matched and judged."""

from collections.abc import Iterable
from functools import cached_property

from mutagate.core.entry import Entry
from mutagate.core.identity import IdentifiedMutant, Scopes, identify
from mutagate.core.judge import judge
from mutagate.core.matching import Matcher, Miss
from mutagate.core.moves import Move, MoveFinder
from mutagate.core.mutant import Mutant
from mutagate.core.rules import JudgeRules
from mutagate.core.source_lookup import SourceLookup
from mutagate.core.witness import Refutation, Witness
from mutagate.source.checkout import Checkout
from mutagate.source.text import squeeze

_MOST_CANDIDATES = 200


class MutantIndex:
    """The mutants of a result with their identities, which no edit of the allowlist changes."""

    def __init__(
        self, mutants: list[Mutant], checkout: Checkout, sources: SourceLookup, refutations: Iterable[Refutation] = ()
    ) -> None:
        self.sources = sources
        self.scopes = Scopes()
        self.mutants = identify(mutants, checkout, self.scopes)
        self.matcher = Matcher(self.mutants, self.scopes, sources)
        self.witnesses: dict[str, Witness] = {}  # by mutant id
        for refutation in refutations:
            if refuted := self.matcher.match(refutation.mutant).mutant:
                self.witnesses[refuted.id] = refutation.witness

    @cached_property
    def by_id(self) -> dict[str, IdentifiedMutant]:
        return {mutant.id: mutant for mutant in self.mutants}

    def has_code_of(self, entry: Entry) -> bool:
        """Whether the entry's line, or its statement, is anywhere in the port."""
        if squeeze(entry.line) in self._line_texts:
            return True
        return entry.token_anchor is not None and entry.token_anchor.statement in self._statement_digests

    @cached_property
    def _line_texts(self) -> set[str]:
        texts: set[str] = set()
        for source in self.sources.all_sources():
            texts.update(map(squeeze, source.lines))
        return texts

    @cached_property
    def _statement_digests(self) -> set[str]:
        digests: set[str] = set()
        for source in self.sources.all_sources():
            for statements in source.token_index.statements.values():
                digests.update(statement.digest for statement in statements)
        return digests


class Assessment:
    """The verdicts on a result's mutants, and the state of each entry of an allowlist."""

    def __init__(self, index: MutantIndex, entries: list[Entry], rules: JudgeRules) -> None:
        self.index = index
        self._matches = [index.matcher.match(entry) for entry in entries]
        self.verdicts, self.entry_results = judge(index.mutants, self._matches, rules, index.witnesses)
        self.survivors = [mutant for mutant in index.mutants if self.verdicts[mutant.id] == "unexcused"]

    @cached_property
    def moves(self) -> dict[Entry, Move]:
        return self._move_finder.propose(self._matches)

    def removable(self, *, is_current: bool, is_full: bool) -> list[Entry]:
        """The stale entries whose removal loses no review.

        `is_current`: the mutants are of the code as it is now. `is_full`: they are of the whole perimeter.
        """
        removable = []
        for result in self.entry_results:
            match = result.match
            if result.state != "stale" or match.entry in self.moves:
                continue
            if match.mutant:  # it was killed, but perhaps by a test that has been deleted since
                is_gone = is_current
            elif is_current and is_full:
                is_gone = not self._move_finder.may_have_moved(match.entry)
            else:  # no run has seen where it could have gone, so it goes only if nothing is left of its function
                function_is_gone = match.miss in (Miss.FILE_GONE, Miss.SCOPE_GONE)
                is_gone = function_is_gone and not self.index.has_code_of(match.entry)
            if is_gone:
                removable.append(match.entry)
        return removable

    def entries_for(self, mutant: IdentifiedMutant) -> list[Entry]:
        return self._entries_by_id.get(mutant.id, [])

    def candidates_for(self, entry: Entry) -> list[IdentifiedMutant]:
        """The survivors that an ambiguous entry might mean."""
        source = self.index.sources.entry_source(entry.file)
        candidates = []
        for survivor in self._move_finder.with_same_text(entry)[:_MOST_CANDIDATES]:
            if survivor.source is source and entry.scope in (None, survivor.place.scope.name):
                candidates.append(survivor)
        return candidates

    @cached_property
    def _move_finder(self) -> MoveFinder:
        return MoveFinder(self.index.sources, self.index.matcher, self.index.scopes, self.survivors)

    @cached_property
    def _entries_by_id(self) -> dict[str, list[Entry]]:
        by_id: dict[str, list[Entry]] = {}
        for match in self._matches:
            if match.mutant:
                by_id.setdefault(match.mutant.id, []).append(match.entry)
        return by_id
