"""The state of a port's files, unit by unit."""

import json
import tomllib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import Literal

from msgspec import Struct, structs

from mutagate.adapters import tool_of
from mutagate.project.globs import Globs
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.parts import REST
from mutagate.source.units import HEADER, Role, Unit, split_into_units, words_in
from mutagate.system.hashing import value_digest
from mutagate.system.text import truncate

FileKind = Literal["source", "test", "document", "data"]

_DOCUMENTS = (
    "**/*.@(md|mdx|rst|adoc)",
    "**/@(LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGE|HISTORY|README|CODEOWNERS|CITATION)*",
    "**/@(doc|docs|site|changelog.d|.changeset|.github|.gitlab|.circleci|.ci|.devcontainer|.vscode|.idea)",
    "**/?(.)@(gitlab-ci|travis|pre-commit|readthedocs|mkdocs|codecov|golangci|goreleaser|renovate|octocov)*.@(y?(a)ml|json*)",
    "**/.@(gitignore|gitattributes|editorconfig|mailmap|npmignore|flake8|prettier*|eslint*)",
    "**/eslint.config.*",
)

_SCRIPTS = ("Makefile", "justfile", "noxfile.py", "scripts")
_TEST_DATA = ("**/@(testdata|fixtures|__fixtures__|__snapshots__)",)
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
    return f"`{truncate(key.removeprefix('='))}` in {file}"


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
        gate = port.gate
        may_use_scripts = gate.setup or gate.test or gate.command
        self._documents = Globs(_DOCUMENTS if may_use_scripts else (*_DOCUMENTS, *_SCRIPTS))
        self._test_data = Globs((*_TEST_DATA, *self._rules.tests))
        self._ignored = Globs(port.gate.ignore_changes)
        self._doctests = Globs(tool.doctest_files(port))

    def snapshot(self, previous: Snapshot) -> Snapshot:
        """Files that are as in `previous` are not parsed again."""
        port = self._port
        digests = port.digests()
        visible = set(port.workspace.git.not_ignored(digests))
        snapshot = {}
        for file, digest in digests.items():
            known = previous.get(file)
            if known is None or (known.digest, known.kind) != (digest, self.kind_of(file)):
                known = self.state_of(file, digest, partial(port.checkout.__getitem__, file))
            snapshot[file] = structs.replace(known, is_ignored=file not in visible)
        return snapshot

    def state_of(self, file: str, digest: str, read: Callable[[], Source]) -> FileState:
        kind = self.kind_of(file)
        if kind == "document":
            path = PurePosixPath(self._port.entry_path(file))
            names = [f"/{name}" for name in (path.parts[0], path.name, f"*{path.suffix or path.name}", path.suffix)]
            return FileState(digest, kind, {HEADER: Unit("declaration", digest, names=names)})
        if kind == "data":
            is_manifest = file.endswith(("package.json", "jsr.json", "pyproject.toml"))
            content = _manifest_digest(read()) if is_manifest else digest
            return FileState(digest, kind, {HEADER: Unit("statement", content)})
        source = read()
        units = split_into_units(source, is_test_file=kind == "test")
        if units is None:
            role: Role = "test" if self._doctests.match(file) else "statement"
            words = sorted(words_in(source.text))
            units = {HEADER: Unit(role, source.digest, [(0, len(source.text))], words=words, has_call=True)}
        return FileState(digest, kind, units)

    def kind_of(self, file: str) -> FileKind:
        port = self._port
        names = port.names(file)
        if self._doctests.match(file):
            return "test"
        if self._ignored.match_any({file, *names}):
            return "document"
        if not self._rules.suffixes:
            if port.covers(file) and (port.patterns or language_of(file)):
                return "source"
        elif file.endswith(self._rules.suffixes) and port.holds(file):
            if all(map(self._tests.match, names)):
                return "test"
            if not all(map(self._not_sources.match, names)):
                return "source"
        is_document = self._documents.match_any(names) and not self._test_data.match_any(names)
        return "document" if is_document and not port.input_globs.match(file) else "data"


def _manifest_digest(source: Source) -> str:
    try:
        data = tomllib.loads(source.text) if source.file.endswith(".toml") else json.loads(source.text)
        for table in (data, data.get("project", {}), data.get("tool", {})):
            for key in _DESCRIPTIVE_KEYS.intersection(table):
                del table[key]
    except (ValueError, AttributeError, TypeError):
        return source.digest
    return value_digest(repr(data))
