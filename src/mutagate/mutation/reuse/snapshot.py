"""The state of the repository as one port sees it: its own code unit by unit, and every other file as a whole."""

import json
import os
import stat
import tomllib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import Literal

from msgspec import Struct, structs

from mutagate.adapters import tool_of
from mutagate.project.globs import Globs
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.project.walk import FileListing, is_mutagate_file
from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.parts import REST
from mutagate.source.text import decode
from mutagate.source.units import HEADER, Role, Unit, split_into_units, words_in
from mutagate.system.hashing import file_digest, value_digest
from mutagate.system.text import truncate

FileKind = Literal["source", "test", "other"]

# What a manifest says for people, for linters and for publishing.
_DESCRIPTIVE_KEYS = frozenset(
    [
        "version",
        "description",
        "keywords",
        "author",
        "authors",
        "maintainers",
        "contributors",
        "license",
        "license-files",
        "classifiers",
        "urls",
        "homepage",
        "repository",
        "bugs",
        "funding",
        "readme",
        "ruff",
        "mypy",
        "pyright",
        "black",
        "isort",
        "codespell",
        "coverage",
    ]
)


class FileState(Struct, omit_defaults=True):
    """One file. One that is not code, or that cannot be cut into units, has only a header."""

    digest: str
    kind: FileKind
    units: dict[str, Unit]
    is_ignored: bool = False  # by git
    stamp: int = 0  # the time of its last change, which no program can set back


Snapshot = dict[str, FileState]


def unit_id(file: str, key: str) -> str:
    return f"{file}\0{key}"


def file_of_unit(unit: str) -> str:
    return unit.partition("\0")[0]


def describe_unit(unit: str) -> str:
    file, _, key = unit.partition("\0")
    if key == HEADER:
        return file
    if key.startswith(("statement ", "unused ")):
        return f"the top level of {file}"
    name = key.removeprefix("=").replace('"', "")  # in a key, a test's title has a quote before it and none after
    return f"`{truncate(name)}` in {file}"


class UnitIndex:
    """Finds the units of a snapshot by their places."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._starts: dict[str, list[tuple[int, str]]] = {}
        self.units: set[str] = set()
        for file, state in snapshot.items():
            self.units.update(unit_id(file, key) for key in state.units)

    def unit_at(self, file: str, offset: int) -> str:
        """The unit that holds an offset or, for one between units, the last before it."""
        starts = self._starts_in(file)
        return unit_id(file, starts[bisect_right(starts, offset, key=lambda item: item[0]) - 1][1])

    def unit(self, identifier: str) -> Unit:
        file, _, key = identifier.partition("\0")
        return self._snapshot[file].units[key]

    def is_function(self, identifier: str) -> bool:
        return identifier in self.units and self.unit(identifier).role == "function"

    def units_of(self, file: str) -> list[str]:
        return [unit_id(file, key) for key in self._snapshot[file].units] if file in self._snapshot else []

    def whole_units_in(self, selection: Selection) -> Iterator[tuple[str, str, int]]:
        """Each unit of which all mutants are selected, with its file and where it starts."""
        for file in sorted(self._snapshot.keys() & selection.files):
            for key, unit in self._snapshot[file].units.items():
                if unit.spans and selection.has_whole_part(file, key if unit.role == "function" else REST):
                    yield unit_id(file, key), file, unit.spans[0][0]

    def _starts_in(self, file: str) -> list[tuple[int, str]]:
        if file not in self._starts:
            starts = [(-1, HEADER)]
            for key, unit in self._snapshot[file].units.items() if file in self._snapshot else ():
                starts += [(start, key) for start, _ in unit.spans]
            self._starts[file] = sorted(starts)
        return self._starts[file]


class FileReader:
    """Tells what each file of a port is to its tests, and cuts it into units."""

    def __init__(self, port: Port) -> None:
        self._port = port
        tool = tool_of(port)
        self._rules = tool.sources
        self._tests = Globs(self._rules.tests)
        self._not_sources = Globs(self._rules.not_sources)
        self._ignored = Globs(port.gate.ignore_changes)
        self._doctests = Globs(tool.doctest_files(port))

    def snapshot(self, previous: Snapshot, opened: Iterable[str] = ()) -> Snapshot:
        """Files that are as in `previous` are not read again. Other ports' ignored files count only if `opened`."""
        port, git = self._port, self._port.workspace.git
        everywhere = port.files if port.path == "." else FileListing(port.root, port.root, port.generated).aliases
        visible = set(git.not_ignored(everywhere))
        snapshot = self.states_of({*visible, *opened, *port.inputs, *port.files}, previous)
        for file, state in snapshot.items():
            state.is_ignored = file not in visible
        return snapshot

    def states_of(self, files: Iterable[str], previous: Snapshot) -> Snapshot:
        snapshot = {}
        for file in sorted(files):
            stamp = self._stamp_of(file)
            if stamp is None or is_mutagate_file(file):
                continue
            known = previous.get(file)
            digest = known.digest if known and known.stamp == stamp else file_digest(self._port.root / file)
            if known is None or (known.digest, known.kind) != (digest, self.kind_of(file)):
                known = self.state_of(file, digest, partial(self._read, file))
            snapshot[file] = structs.replace(known, stamp=stamp)
        return snapshot

    def distrusting_touched(self, snapshot: Snapshot) -> Snapshot:
        """The tests may have seen other contents of a file that was touched since, so the next run finds it changed."""
        distrusted = dict(snapshot)
        for file, state in snapshot.items():
            if not state.is_ignored and self._stamp_of(file) != state.stamp:  # ignored files are what builds write
                units = {key: structs.replace(unit, digest="unknown") for key, unit in state.units.items()}
                distrusted[file] = structs.replace(state, digest="unknown", units=units, stamp=0)
        return distrusted

    def state_of(self, file: str, digest: str, read: Callable[[], Source]) -> FileState:
        kind = self.kind_of(file)
        if kind == "other":
            is_manifest = file.endswith(("package.json", "jsr.json", "pyproject.toml"))
            content = _manifest_digest(read()) if is_manifest else digest
            return FileState(digest, kind, {HEADER: Unit("statement", content)})
        source = read()
        units = _units_of(file, source.text, kind)
        if units is None:
            role: Role = "test" if self._doctests.match(file) else "statement"
            words = sorted(words_in(source.text))
            units = {HEADER: Unit(role, source.digest, [(0, len(source.text))], words=words, has_call=True)}
        return FileState(digest, kind, units)

    def kind_of(self, file: str) -> FileKind:
        port, suffixes = self._port, self._rules.suffixes
        if file not in port.files and (not port.holds(file) or os.path.lexists(f"{port.root}/{file}")):
            return "other"  # it is elsewhere, or in a folder that a tool has filled
        if self._doctests.match(file):
            return "test"
        if not suffixes:
            return "source" if port.covers(file) and (port.patterns or language_of(file)) else "other"
        if not file.endswith(suffixes) or self._ignored.match_any({file, *port.names(file)}):
            return "other"
        if all(map(self._tests.match, port.names(file))):
            return "test"
        return "other" if all(map(self._not_sources.match, port.names(file))) else "source"

    def _read(self, file: str) -> Source:
        return self._port.checkout.find(file) or Source(file, decode((self._port.root / file).read_bytes()))

    def _stamp_of(self, file: str) -> int | None:
        """None if it is not a file."""
        try:
            status = os.stat(f"{self._port.root}/{file}")  # noqa: PTH116 (pathlib would triple the time)
        except OSError:
            return None
        return status.st_ctime_ns if stat.S_ISREG(status.st_mode) else None


@lru_cache(maxsize=10_000)
def _units_of(file: str, text: str, kind: FileKind) -> dict[str, Unit] | None:
    """A plan and then the store both ask for every file of the port."""
    return split_into_units(Source(file, text), is_test_file=kind == "test")


def _manifest_digest(source: Source) -> str:
    try:
        data = tomllib.loads(source.text) if source.file.endswith(".toml") else json.loads(source.text)
        for table in (data, data.get("project", {}), data.get("tool", {})):
            for key in _DESCRIPTIVE_KEYS.intersection(table):
                del table[key]
    except (ValueError, AttributeError, TypeError):
        return source.digest
    return value_digest(repr(data))
