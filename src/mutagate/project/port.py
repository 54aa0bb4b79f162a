"""A gate's port on disk: its files, and which of them lie in the perimeter.

A *file* is a real path relative to the repository root. An *alias* is a way to reach it from the port's folder,
which differs where a symbolic link is on the way.
"""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from wcmatch import glob

from mutagate.project.gate_file import MutationGate, expand
from mutagate.project.workspace import Workspace
from mutagate.source.file import Checkout, Source
from mutagate.system import files

GLOB_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.DOTGLOB | glob.FORCEUNIX

# Folders that hold what tools installed or built: known by name, by a file inside, or by a project file beside them.
_MADE_NAMES = {"node_modules", "__pycache__", ".nox", ".tox", ".hypothesis", "StrykerOutput", "mutants.out"}
_MADE_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "mutmut-stats.json", ".mutagate")
_MADE_BESIDE = {"bin": ".csproj", "obj": ".csproj", "target": "pom.xml"}


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A pattern also matches all that is under it, and itself taken literally, as `[id].ts` needs."""
    literal = {pattern.rstrip("/") for pattern in patterns}
    if not literal:
        return lambda _: False
    compiled = glob.compile(
        [form for pattern in literal for form in (pattern, f"{pattern}/**")], flags=GLOB_FLAGS, limit=0
    )
    return lambda path: path in literal or compiled.match(path)


def is_made_by_tools(folder: Path, siblings: Iterable[str]) -> bool:
    name = folder.name
    return (
        name in _MADE_NAMES
        or name.startswith(".stryker-tmp")
        or name.endswith(".egg-info")
        or (name in _MADE_BESIDE and any(sibling.endswith(_MADE_BESIDE[name]) for sibling in siblings))
        or any(os.path.lexists(folder / mark) for mark in _MADE_MARKS)
    )


class Port:
    def __init__(self, workspace: Workspace, name: str, gate: MutationGate, root: Path | None = None) -> None:
        """`root` is that of a throwaway copy of the repository, if the port is to be used there."""
        self.workspace = workspace
        self.name = name
        self.gate = gate
        self.root = root or workspace.root
        self.path = files.within(workspace.root, workspace.root / gate.path) or "."
        self.folder = self.root / self.path
        self.workdir = (self.folder / gate.workdir).resolve()
        self.checkout = Checkout(self.root)
        self.patterns = [pattern for pattern in gate.mutate if not pattern.startswith("!")]
        self._included = matcher(self.patterns)
        self._excluded = matcher([*gate.exclude, *(pattern[1:] for pattern in gate.mutate if pattern.startswith("!"))])
        self._entry_files: dict[str, str | None] = {}
        self._links: set[str] = set()

    @property
    def env(self) -> dict[str, str]:
        return {name: expand(value, self.root) for name, value in self.gate.env.items()}

    def argv(self, words: Iterable[str]) -> list[str]:
        return [expand(word, self.root) for word in words]

    @cached_property
    def files(self) -> dict[str, list[str]]:
        """Every file of the port, ignored by git or not, with its aliases."""
        found: dict[str, list[str]] = {}
        for file, alias in self._walk(self.folder, "", (), self._links):
            found.setdefault(file, []).append(alias)
        return dict(sorted(found.items()))

    @cached_property
    def inputs(self) -> list[str]:
        """The files that the gate's `inputs` name."""
        walked = (file for file, _ in self._walk(self.root, "", (), set())) if self.gate.inputs else ()
        return sorted({file for file in walked if self.is_input(file)})

    @cached_property
    def is_input(self) -> Callable[[str], bool]:
        # Read from the root and from `path` alike: an input too many only costs time.
        from_port = (posixpath.normpath(f"{glob.escape(self.path)}/{pattern}") for pattern in self.gate.inputs)
        return matcher([*self.gate.inputs, *from_port])

    def holds(self, file: str) -> bool:
        """Whether a file belongs to the port, or would if it were still there."""
        if file in self.files or self.path == ".":
            return not self._is_ours(file)
        roots = (self.path, posixpath.normpath(self.gate.path), *self._links)
        return any(f"{file}/".startswith(f"{root}/") for root in roots)

    def covers(self, file: str) -> bool:
        """Whether a file is in the perimeter."""
        names = self.names(file)
        included = any(map(self._included, names)) if self.patterns else self.holds(file)
        return included and not any(map(self._excluded, names))

    def names(self, file: str) -> set[str]:
        return {self.entry_path(file), *self.files.get(file, ())}

    def unmatched_patterns(self) -> list[str]:
        names = [name for file in self.files for name in self.names(file)]
        return [pattern for pattern in self.patterns if not any(map(matcher([pattern]), names))]

    def entry_path(self, file: str) -> str:
        """A file as an allowlist names it."""
        return posixpath.relpath(f"/{file}", f"/{self.path}")

    def entry_file(self, entry_path: str) -> str | None:
        if entry_path not in self._entry_files:
            self._entry_files[entry_path] = files.within(self.root, self.folder / entry_path)
        return self._entry_files[entry_path]

    def entry_source(self, entry_path: str) -> Source | None:
        file = self.entry_file(entry_path)
        return self.checkout.find(file) if file else None

    def below_workdir(self) -> dict[str, str]:
        """Each file that the tool can reach from where it starts, by that path."""
        prefix = os.path.relpath(self.workdir, self.folder)
        paths = (
            (posixpath.relpath(f"/{alias}", f"/{prefix}"), file)
            for file, names in self.files.items()
            for alias in names
        )
        return {path: file for path, file in paths if not path.startswith("../")}

    def digests(self) -> dict[str, str]:
        """The content of the port's files and inputs as it is now."""
        paths = {file: self.root / file for file in (*self.files, *self.inputs)}
        return {file: files.file_digest(path) for file, path in paths.items() if path.is_file()}

    def _walk(self, folder: Path, alias: str, parents: tuple[Path, ...], links: set[str]) -> Iterator[tuple[str, str]]:
        """Yields each file with its alias, and adds to `links` where each symbolic link leads."""
        with os.scandir(folder) as scan:
            entries = list(scan)
        prefix = "" if folder == self.root else f"{folder.relative_to(self.root).as_posix()}/"
        for entry in entries:
            file = files.within(self.root, Path(entry)) if entry.is_symlink() else prefix + entry.name
            if file is None or entry.name == ".git" or self._is_ours(file):
                continue
            if entry.is_symlink():
                links.add(file)
            if entry.is_file():
                yield file, alias + entry.name
            elif entry.is_dir():
                inner, way_here = self.root / file, (*parents, folder)
                if inner not in way_here and not is_made_by_tools(inner, (other.name for other in entries)):
                    yield from self._walk(inner, f"{alias}{entry.name}/", way_here, links)

    def _is_ours(self, file: str) -> bool:
        """Gate files, allowlists and our own caches say nothing about what the tests kill."""
        folder, _, name = file.rpartition("/")
        if folder in ("gates", "allowlists"):
            return name.lower().endswith((".yaml", ".yml"))
        return file == "build/mutagate"
