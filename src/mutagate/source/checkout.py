"""The source files of a working tree."""

import codecs
import os
from pathlib import Path

from mutagate.source.file import Source
from mutagate.source.text import decode
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError


class Checkout:
    """The source files under a root, each read once. Nothing outside the root is ever opened."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._sources: dict[str, Source | None] = {}

    def find(self, file: str) -> Source | None:
        if file not in self._sources:
            self._sources[file] = self._read(file)
        return self._sources[file]

    def find_unchanged(self, file: str, digest: str | None) -> Source | None:
        """The file, if it still has this digest."""
        source = self.find(file)
        if source is None or source.digest != digest:
            return None
        return source

    def __getitem__(self, file: str) -> Source:
        source = self.find(file)
        if source is None:
            message = f"{file}: no such file in the repository, so the result is out of date. Run the tool again."
            raise MutagateError(Code.STALE_RESULT, message)
        return source

    def _read(self, file: str) -> Source | None:
        path = self.root / file
        if files.within(self.root, path) is None or not os.path.isfile(path):  # noqa: PTH113 (a name may be too long)
            return None
        data = files.read_bytes(path, files.MAX_SOURCE_BYTES)
        return Source(file, decode(data), has_bom=data.startswith(codecs.BOM_UTF8))
