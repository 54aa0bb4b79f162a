"""How the core asks for the source files of a port."""

from collections.abc import Iterable
from typing import Protocol

from mutagate.source.file import Source


class SourceLookup(Protocol):
    """Access to the source files of a port."""

    def entry_source(self, entry_path: str) -> Source | None:
        """The file that an entry names."""

    def renamed_source(self, entry_path: str) -> Source | None:
        """The file that git says a missing one was renamed to."""

    def earlier_versions(self, entry_path: str) -> Iterable[Source]:
        """The last few committed versions of a file, the newest first."""

    def all_sources(self) -> list[Source]:
        """The files that a function may have moved to."""
