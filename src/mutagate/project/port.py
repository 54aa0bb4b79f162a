"""A gate's port on disk: its files, and which of them lie in the perimeter.

A *file* is a real path relative to the repository root. An *alias* is a way to reach it from the port's folder,
which differs where a symbolic link is on the way.
"""

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from wcmatch import glob

from mutagate.project.gate_file import MutationGate, expand_env, expand_words
from mutagate.project.globs import Globs
from mutagate.project.walk import FileListing, GeneratedFolders, is_mutagate_file
from mutagate.project.workspace import Workspace
from mutagate.source.checkout import Checkout
from mutagate.source.file import Source
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.hashing import file_digest


class Port:
    """The folder that a mutation gate is for. It lists and reads each file once; `reread` gives a new view."""

    def __init__(
        self, workspace: Workspace, name: str, gate: MutationGate, generated: GeneratedFolders, root: Path | None = None
    ) -> None:
        """`root` is that of a throwaway copy of the repository, if the port is to be used there."""
        self.workspace = workspace
        self.name = name
        self.gate = gate
        self.generated = generated
        self.root = root or workspace.root
        self.path = files.within(workspace.root, workspace.root / gate.path) or "."
        self.folder = self.root / self.path
        self.workdir = (self.folder / gate.workdir).resolve()
        self.checkout = Checkout(self.root)
        self.patterns = []
        excluded = list(gate.exclude)
        for pattern in gate.mutate:
            if pattern.startswith("!"):
                excluded.append(pattern[1:])
            else:
                self.patterns.append(pattern)
        self._included = Globs(self.patterns)
        self._excluded = Globs(excluded)
        self._entry_files: dict[str, str | None] = {}

    def reread(self) -> "Port":
        """The port as it is on disk now."""
        return self.in_copy(self.root)

    def forget_files(self) -> None:
        """For after a command that may have changed them."""
        self.checkout = Checkout(self.root)
        for name in ("_listing", "inputs"):
            vars(self).pop(name, None)

    def in_copy(self, root: Path) -> "Port":
        return Port(self.workspace, self.name, self.gate, self.generated, root)

    @property
    def env(self) -> dict[str, str]:
        return expand_env(self.gate.env, self.root)

    def argv(self, words: Iterable[str]) -> list[str]:
        return expand_words(words, self.root)

    @property
    def files(self) -> dict[str, list[str]]:
        """Every file of the port, ignored by git or not, with its aliases."""
        return self._listing.aliases

    @cached_property
    def inputs(self) -> list[str]:
        """The files that the gate's `inputs` name."""
        if not self.gate.inputs:
            return []
        all_files = FileListing(self.root, self.root, self.generated).aliases
        return list(filter(self.input_globs.match, all_files))

    @cached_property
    def input_globs(self) -> Globs:
        return self._input_globs(self.gate.inputs)

    def _input_globs(self, inputs: list[str]) -> Globs:
        # Each is read from the root and from `path` alike: an input too many only costs time.
        patterns = []
        for pattern in inputs:
            patterns += [pattern, posixpath.normpath(f"{glob.escape(self.path)}/{pattern}")]
        return Globs(patterns)

    def holds(self, file: str) -> bool:
        """Whether a file belongs to the port, or would if it were still there."""
        if file in self.files or self.path == ".":
            return not is_mutagate_file(file)
        roots = (self.path, posixpath.normpath(self.gate.path), *self._listing.link_targets)
        return any(f"{file}/".startswith(f"{root}/") for root in roots)

    def covers(self, file: str) -> bool:
        """Whether a file is in the perimeter."""
        if self.excludes(file):
            return False
        if self.patterns:
            return self._included.match_any(self.names(file))
        return self.holds(file)

    def excludes(self, file: str) -> bool:
        return self._excluded.match_any(self.names(file))

    def names(self, file: str) -> set[str]:
        return {self.entry_path(file), *self.files.get(file, ())}

    def check_patterns(self) -> None:
        """A pattern with a typo would take code out of the perimeter, or hide a change, without a word."""

        def matches_nothing(key: str, pattern: str, base: str) -> MutagateError:
            place = self.workspace.gate_path(self.name)
            message = f"{place}: the `{key}` pattern `{pattern}` matches no file. Give it relative to {base}."
            return MutagateError(Code.PATTERN_MATCHES_NOTHING, message)

        for pattern in self.patterns:
            globs = Globs([pattern])
            if not any(globs.match_any(self.names(file)) for file in self.files):
                raise matches_nothing("mutate", pattern, self.path)
        for pattern in self.gate.inputs:
            if not self._input_globs([pattern]).match_any(self.inputs):
                raise matches_nothing("inputs", pattern, "the repository root, with no leading slash")

    def require_checked_out(self, suffixes: tuple[str, ...]) -> None:
        """Code that is not there has no mutant, and would so pass."""
        for path in self.workspace.git.not_checked_out():
            is_folder = (self.workspace.root / path).is_dir()
            names = [f"{path}/any{suffix}" for suffix in suffixes or ("",)] if is_folder else [path]
            is_around_the_port = f"{self.path}/".startswith(f"{path}/")
            if is_around_the_port or any(
                name.endswith(suffixes or "") and self.holds(name) and self.covers(name) for name in names
            ):
                remedy = "git submodule update --init --recursive" if is_folder else "git sparse-checkout disable"
                message = f"{path} is in the perimeter, and is not checked out. Run `{remedy}`, or `exclude` it."
                raise MutagateError(Code.MISSING_CODE, message)

    def entry_path(self, file: str) -> str:
        """A file as an allowlist names it."""
        return posixpath.relpath(f"/{file}", f"/{self.path}")

    def entry_file(self, entry_path: str) -> str | None:
        if entry_path not in self._entry_files:
            self._entry_files[entry_path] = files.within(self.root, self.folder / entry_path)
        return self._entry_files[entry_path]

    def entry_source(self, entry_path: str) -> Source | None:
        file = self.entry_file(entry_path)
        if file is None:
            return None
        return self.checkout.find(file)

    def below_workdir(self) -> dict[str, str]:
        """Each file that the tool can reach from where it starts, by that path."""
        workdir = os.path.relpath(self.workdir, self.folder)
        reachable = {}
        for file, aliases in self.files.items():
            for alias in aliases:
                path = posixpath.relpath(f"/{alias}", f"/{workdir}")
                if not path.startswith("../"):
                    reachable[path] = file
        return reachable

    def digests(self) -> dict[str, str]:
        """The content of the port's files and inputs as it is now."""
        digests = {}
        for file in (*self.files, *self.inputs):
            if (self.root / file).is_file():
                digests[file] = file_digest(self.root / file)
        return digests

    @cached_property
    def _listing(self) -> FileListing:
        return FileListing(self.root, self.folder, self.generated)
