"""Telling a language's source files from the other files of a port."""

from dataclasses import dataclass

from mutagate.project.globs import Globs
from mutagate.project.port import Port
from mutagate.system.text import well_formed


@dataclass(frozen=True, kw_only=True)
class SourceRules:
    """How to tell a tool's source files from other files by their names."""

    suffixes: tuple[str, ...]  # empty if the tool's language is not known
    tests: tuple[str, ...] = ()  # globs for the files that hold tests and their helpers
    not_sources: tuple[str, ...] = ()  # globs for other files that nobody expects to be mutated

    def files(self, port: Port) -> list[str]:
        if not self.suffixes:  # then only `mutate` can tell sources from tests
            return list(filter(port.covers, port.files)) if port.patterns else []
        others = Globs((*self.tests, *self.not_sources))
        sources = []
        for file, aliases in port.files.items():
            if file.endswith(self.suffixes) and not all(map(others.match, aliases)) and file == well_formed(file):
                sources.append(file)
        return sources
