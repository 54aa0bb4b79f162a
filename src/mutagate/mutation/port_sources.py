"""The source files of a port, and the index of a result's mutants in them."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from mutagate.adapters import tool_of
from mutagate.allowlist.refutations import read_refutations
from mutagate.core.assessment import MutantIndex
from mutagate.core.mutant import Mutant
from mutagate.project.port import Port
from mutagate.source.file import Source
from mutagate.source.languages import LANGUAGES
from mutagate.source.text import decode

_MOST_EARLIER_VERSIONS = 20
_TEST_PATH = re.compile(r"(?:^|[/_.-])(?i:tests?|specs?)[/_.-]|[a-z\d](?:Tests?|Spec)[/.]")


class PortSources:
    """The files that people expect to be mutated: those in the perimeter that git does not ignore."""

    def __init__(self, port: Port, mutants: list[Mutant]) -> None:
        self._port = port
        self._mutated_files = {mutant.file for mutant in mutants}
        self._renamed_to = cache(port.workspace.git.renamed_to)
        self._last_commits = cache(port.workspace.git.last_commits)
        self._version_at = cache(self._read_version)

    @cached_property
    def files(self) -> list[str]:
        port = self._port
        rules = tool_of(port).sources
        if rules.suffixes or port.patterns:
            expected = port.workspace.git.not_ignored(filter(port.covers, rules.files(port)))
        else:
            expected = self._named_like_the_mutated_files()
        return sorted(self._mutated_files.union(expected))

    def all_sources(self) -> list[Source]:
        return [self._port.checkout[file] for file in self.files]

    def entry_source(self, entry_path: str) -> Source | None:
        return self._port.entry_source(entry_path)

    def renamed_source(self, entry_path: str) -> Source | None:
        old_file = self._port.entry_file(entry_path)
        new_file = old_file and self._renamed_to(old_file)
        if not new_file:
            return None
        return self._port.checkout.find(new_file)

    def earlier_versions(self, entry_path: str) -> Iterator[Source]:
        file = self._port.entry_file(entry_path)
        if file is None:
            return
        for commit in self._last_commits(file, _MOST_EARLIER_VERSIONS):
            if version := self._version_at(commit, file):
                yield version

    def _read_version(self, commit: str, file: str) -> Source | None:
        data = self._port.workspace.git.show(commit, file)
        return None if data is None else Source(file, decode(data))

    def _named_like_the_mutated_files(self) -> list[str]:
        """For a tool whose language is not known."""
        port = self._port
        suffixes = tuple({f".{file.rpartition('.')[2]}" for file in self._mutated_files} or LANGUAGES)
        alike = []
        for file in port.files:
            if file.endswith(suffixes) and port.covers(file) and not _TEST_PATH.search(port.entry_path(file)):
                alike.append(file)
        return alike


def index_mutants(port: Port, mutants: list[Mutant]) -> MutantIndex:
    return MutantIndex(mutants, port.checkout, PortSources(port, mutants), read_refutations(port))
