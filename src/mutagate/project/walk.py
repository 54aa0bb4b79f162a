"""Listing the files under a folder, without what tools installed or built there."""

import fnmatch
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mutagate.system import files


class GeneratedFolders(NamedTuple):
    """How to recognize the folders that hold what a tool installed or built."""

    names: tuple[str, ...] = ()  # globs for the folder's name
    marker_files: tuple[str, ...] = ()  # a file inside the folder
    beside: tuple[tuple[str, str], ...] = ()  # the folder's name, and the suffix of a project file next to it

    def plus(self, other: "GeneratedFolders") -> "GeneratedFolders":
        return GeneratedFolders(
            self.names + other.names, self.marker_files + other.marker_files, self.beside + other.beside
        )

    def match(self, folder: Path, sibling_names: Sequence[str]) -> bool:
        if any(fnmatch.fnmatchcase(folder.name, pattern) for pattern in self.names):
            return True
        for name, project_suffix in self.beside:
            if folder.name == name and any(sibling.endswith(project_suffix) for sibling in sibling_names):
                return True
        return any(os.path.lexists(folder / marker) for marker in self.marker_files)


MOVED_FOLDER = "moved"  # in a run's folder, for what tests left in the user's tree
OWN_MARKER = ".mutagate"  # a file in each folder that mutagate writes
GENERATED_BY_ANY_TOOL = GeneratedFolders(marker_files=("CACHEDIR.TAG", "conda-meta", OWN_MARKER))


class FileListing:
    """The files under a folder, following the symbolic links that stay inside the repository."""

    def __init__(self, root: Path, folder: Path, generated: GeneratedFolders) -> None:
        self.aliases: dict[str, list[str]] = {}  # for each real path from the root, the ways to it from the folder
        self.link_targets: set[str] = set()
        self._root = root
        self._generated = generated
        self._walk(folder, "", ())
        self.aliases = dict(sorted(self.aliases.items()))

    def _walk(self, folder: Path, alias: str, parents: tuple[Path, ...]) -> None:
        with os.scandir(folder) as scan:
            entries = list(scan)
        names = [entry.name for entry in entries]
        visited = (*parents, folder)
        prefix = ""
        if folder != self._root:
            prefix = f"{folder.relative_to(self._root).as_posix()}/"
        for entry in entries:
            file: str | None = prefix + entry.name
            if entry.is_symlink():
                file = files.within(self._root, Path(entry))
            if file is None or entry.name == ".git" or is_mutagate_file(file):
                continue
            if entry.is_symlink():
                self.link_targets.add(file)
            if entry.is_file():
                self.aliases.setdefault(file, []).append(alias + entry.name)
            elif entry.is_dir():
                inner = self._root / file
                if inner not in visited and not self._generated.match(inner, names):
                    self._walk(inner, f"{alias}{entry.name}/", visited)


def is_mutagate_file(file: str) -> bool:
    """Gate files, allowlists and our own caches say nothing about what the tests kill."""
    folder, _, name = file.rpartition("/")
    if folder == "gates" or file.startswith("allowlists/"):
        return name.lower().endswith((".yaml", ".yml"))
    return file == "build/mutagate"
