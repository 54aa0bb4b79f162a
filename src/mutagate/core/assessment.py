"""Mutants and an allowlist, brought together: identified, matched and judged."""

import datetime
from functools import cached_property

from mutagate.adapters import ADAPTERS
from mutagate.core.entry import Entry
from mutagate.core.identity import IdentifiedMutant, Scopes, identify
from mutagate.core.judge import judge
from mutagate.core.matching import Match, Matcher, Miss
from mutagate.core.moves import Move, MoveFinder
from mutagate.core.mutant import Mutant
from mutagate.project.port import Port
from mutagate.source.languages import LANGUAGES
from mutagate.source.text import squeeze


def today() -> str:
    return datetime.date.today().isoformat()


def perimeter_sources(port: Port) -> list[str]:
    """The source files that people expect to be mutated: in the perimeter, and not ignored by git."""
    visible = port.workspace.git.not_ignored()
    sources = ADAPTERS[port.gate.tool].source_files(port)
    return [file for file in sources if port.covers(file) and (visible is None or file in visible)]


class MutantIndex:
    """A result's mutants with their identities, which no edit of the allowlist changes."""

    def __init__(self, port: Port, mutants: list[Mutant], *, is_full: bool = False) -> None:
        self.port = port
        self.is_full = is_full
        self.scopes = Scopes()
        self.mutants = identify(mutants, port.checkout, self.scopes)
        self.matcher = Matcher(self.mutants, self.scopes, port.entry_source)

    @cached_property
    def line_texts(self) -> set[str]:
        return {squeeze(line) for file in self.sources for line in self.port.checkout[file].lines}

    @cached_property
    def sources(self) -> list[str]:
        """The perimeter's files. Where the tool is unknown, those that are named like the files it mutated."""
        mutated = {found.mutant.file for found in self.mutants}
        if ADAPTERS[self.port.gate.tool].suffixes or self.port.patterns:
            return sorted(mutated.union(perimeter_sources(self.port)))
        suffixes = tuple({f".{file.rpartition('.')[2]}" for file in mutated} or LANGUAGES)
        alike = (file for file in self.port.files if file.endswith(suffixes) and self.port.covers(file))
        return sorted(mutated.union(file for file in alike if "test" not in self.port.entry_path(file).lower()))


class Assessment:
    def __init__(self, index: MutantIndex, entries: list[Entry]) -> None:
        self.index = index
        self.port = index.port
        matches = [index.matcher.match(entry) for entry in entries]
        self.verdicts, self.entry_results = judge(index.mutants, matches, self.port.gate, today())
        self.survivors = [found for found in index.mutants if self.verdicts[found.id] == "unexcused"]

    @cached_property
    def finder(self) -> MoveFinder:
        index = self.index
        return MoveFinder(self.port, index.matcher, index.scopes, self.survivors, lambda: index.sources)

    @cached_property
    def moves(self) -> list[Move | None]:
        """One for each result."""
        return self.finder.propose([result.match for result in self.entry_results])

    def removable(self, *, is_current: bool) -> list[Entry]:
        """The stale entries whose removal loses nothing. `is_current`: the mutants are of the code as it is now."""
        stale = (
            result.match
            for result, move in zip(self.entry_results, self.moves, strict=True)
            if result.state == "stale" and not move
        )
        return [match.entry for match in stale if self._is_lost(match, is_current)]

    def _is_lost(self, match: Match, is_current: bool) -> bool:
        if isinstance(match.found, IdentifiedMutant):  # killed, but perhaps by a test that is gone since
            return is_current
        if is_current and self.index.is_full:
            return not self.finder.may_have_moved(match.entry)
        # No run has seen where it could have gone, so it goes only if nothing is left of its function.
        return (
            match.found in (Miss.FILE_GONE, Miss.SCOPE_GONE) and squeeze(match.entry.line) not in self.index.line_texts
        )

    def entries_for(self, found: IdentifiedMutant) -> list[Entry]:
        return self._entries_by_id.get(found.id, [])

    def candidates_for(self, entry: Entry) -> list[IdentifiedMutant]:
        """The survivors that an ambiguous entry might mean."""
        file = self.port.entry_file(entry.file)
        alike = self.finder.with_same_text(entry)
        return [
            found
            for found in alike[:200]
            if found.mutant.file == file and entry.scope in (None, found.place.scope.name)
        ]

    @cached_property
    def _entries_by_id(self) -> dict[str, list[Entry]]:
        by_id: dict[str, list[Entry]] = {}
        for result in self.entry_results:
            if isinstance(result.match.found, IdentifiedMutant):
                by_id.setdefault(result.match.found.id, []).append(result.match.entry)
        return by_id
