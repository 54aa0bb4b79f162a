"""Finding a port's file for a path in a report, which may have been written on another machine."""

import posixpath
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mutagate.adapters.report_checks import stale_report
from mutagate.core.scoring import best_scoring
from mutagate.project.port import Port
from mutagate.source.text import normalize, shared_length
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import well_formed


class _NamedFile(NamedTuple):
    """A file of the port under one of its names."""

    name: PurePosixPath
    file: str


class FileLocator:
    """An index of a port's files by their base names."""

    def __init__(self, port: Port, project_root: str, report: Path, written_in: Path | None = None) -> None:
        self._written_in = written_in
        self._port = port
        self._project_root = project_root.replace("\\", "/")
        self._report = report
        self._by_base_name: dict[str, list[_NamedFile]] = {}
        for file in port.files:
            for name in map(PurePosixPath, port.names(file)):
                self._by_base_name.setdefault(name.name, []).append(_NamedFile(name, file))

    def find(self, key: str, embedded_source: str) -> str | None:
        """Raises if the file is there, but no longer has the text that the report embeds."""
        candidates = self.candidates(key)
        if not candidates:
            return None
        text = normalize(well_formed(embedded_source))
        same = [file for file in candidates if self._port.checkout[file].text == text]
        if not same:
            raise stale_report(self._report, f"its source of {candidates[0]} differs from the file on disk")
        if len(same) > 1:
            message = f"{self._report}: `{key}` could be {same[0]} or {same[1]}. Narrow the gate's `path`."
            raise MutagateError(Code.UNKNOWN_SOURCE, message)
        return same[0]

    def require(self, key: str, embedded_source: str) -> str:
        file = self.find(key, embedded_source)
        if file is None:
            message = (
                f"{self._report}: `{key}` is not a file of {self._port.path}. Check `path`, or run the tool again."
            )
            raise MutagateError(Code.UNKNOWN_SOURCE, message)
        return file

    def candidates(self, key: str) -> list[str]:
        key = key.replace("\\", "/")
        is_absolute = bool(re.match(r"/|[A-Za-z]:/", key))
        full = PurePosixPath(key)
        if not is_absolute:
            full = self._project_root / full
        full = PurePosixPath(posixpath.normpath(full))  # a linked file is reported as `project/../shared/A.cs`
        if self._written_in and full.is_relative_to(self._written_in):
            full = PurePosixPath(self._port.root, full.relative_to(self._written_in))
        exact = files.within(self._port.root, self._port.workdir / full)
        if exact and self._port.checkout.find(exact):
            return [exact]
        if exact and full.is_absolute():
            return []

        def shared_ending(candidate: _NamedFile) -> float:
            shared = shared_length(candidate.name.parts[::-1], full.parts[::-1])
            # One of the two paths has to be used up, or `a/Lease.cs` would pass for `b/Lease.cs`.
            if shared == len(candidate.name.parts):
                return shared + 0.5  # a whole name wins over an equally long ending of a longer one
            if not is_absolute and shared >= len(PurePosixPath(key).parts):
                return shared
            return 0

        best = best_scoring(self._by_base_name.get(full.name, ()), shared_ending)
        return sorted({candidate.file for candidate in best})
