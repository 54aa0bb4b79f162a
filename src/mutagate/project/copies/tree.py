"""The state of a working tree: all that a copy of it has to hold, ignored files included."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from mutagate.project.walk import OWN_MARKER, GeneratedFolders
from mutagate.system.git import Git

# Caches can be made again, and a Python environment works only where it was built.
_NEVER_COPIED = GeneratedFolders(
    names=("__pycache__",), marker_files=("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", OWN_MARKER)
)
_INSTALLED = "node_modules"


class CopyRules(NamedTuple):
    """The folders that are not simply copied and put back."""

    leftovers: GeneratedFolders = GeneratedFolders()  # are not copied
    built: GeneratedFolders = GeneratedFolders()  # keep what a build writes there, so that the next build can use it
    links_packages: bool = True  # each package in a node_modules is linked to


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """What `lstat` says of a file, a folder or a link. It differs after any change to a file."""

    mode: int
    size: int = 0
    modified: int = 0
    changed: int = 0  # unlike the time of modification, no program can set this back
    link: str = ""

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


def entry_at(path: str) -> Entry | None:
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISDIR(status.st_mode):
        return Entry(status.st_mode)
    if stat.S_ISLNK(status.st_mode):
        return Entry(status.st_mode, link=os.readlink(path))
    return Entry(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def child_path(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


class Tree:
    """Paths are relative to `top`, which is the empty path. Sockets, pipes and unreadable folders are not listed."""

    def __init__(self, root: Path, git: Git, rules: CopyRules) -> None:
        """Where `root` lies inside a larger git repository, the files that git tracks around it belong to the tree."""
        self.root = root
        self.prefix = git.prefix().rstrip("/")
        self.top = root.parents[self.prefix.count("/")] if self.prefix else root
        self._top = str(self.top)
        self.entries: dict[str, Entry] = {"": Entry(self.top.stat().st_mode)}
        self.children: dict[str, list[str]] = {"": []}
        self.left_out: set[str] = set()
        self.rules = rules
        self._never_copied = _NEVER_COPIED.plus(rules.leftovers)
        self._state_folder = child_path(self.prefix, "build/mutagate")
        self._elsewhere: dict[str, str] = {}
        if self.prefix:
            for path in (self.prefix, *git.tracked_outside_the_root()):
                self._add_with_parents(path)
        self._add_contents(self.prefix)

    def source_of(self, path: str) -> str:
        return self._elsewhere.get(path) or f"{self._top}/{path}"

    def is_never_copied(self, path: str, top: Path) -> bool:
        """For a folder under `top`, which is this tree's or that of a copy."""
        return path == self._state_folder or self._never_copied.match(top / path, ())

    def graft(self, path: str, folder: Path) -> None:
        """Adds a folder from elsewhere."""
        self._elsewhere[path] = str(folder)
        self._add(path, Entry(folder.stat().st_mode))
        for item in folder.iterdir():
            inner = f"{path}/{item.name}"
            if item.is_dir():
                self.graft(inner, item)
            elif entry := entry_at(str(item)):
                self._elsewhere[inner] = str(item)
                self._add(inner, entry)

    def _add(self, path: str, entry: Entry) -> None:
        folder, _, name = path.rpartition("/")
        self.entries[path] = entry
        self.children[folder].append(name)
        if entry.is_folder:
            self.children[path] = []

    def _add_with_parents(self, path: str) -> None:
        if path in self.entries:
            return
        folder = path.rpartition("/")[0]
        self._add_with_parents(folder)
        entry = entry_at(self.source_of(path))
        if entry and folder in self.children:
            self._add(path, entry)

    def _add_contents(self, folder: str) -> None:
        names = self.children[folder]
        for name in os.listdir(self.source_of(folder)):
            path = child_path(folder, name)
            source = f"{self._top}/{path}"
            entry = entry_at(source)
            if entry is None:
                continue
            if stat.S_ISREG(entry.mode) and name != ".git":
                self.entries[path] = entry
                names.append(name)
            elif name == ".git" or not self._can_be_copied(path, entry):
                self.left_out.add(path)
            elif entry.is_folder and self.rules.links_packages and _is_installed_package(path):
                self._add(path, Entry(stat.S_IFLNK, link=source))
                self.left_out.add(path)
            else:
                self._add(path, entry)
                if entry.is_folder:
                    self._add_contents(path)

    def _can_be_copied(self, path: str, entry: Entry) -> bool:
        if entry.is_folder:
            return os.access(self.source_of(path), os.R_OK | os.X_OK) and not self.is_never_copied(path, self.top)
        return bool(entry.link)


def _is_installed_package(path: str) -> bool:
    """A scope such as `@org` is not one, as it may hold links to the workspace's own packages; nor is a cache."""
    *folders, name = path.split("/")
    if folders and folders[-1].startswith("@"):
        folders.pop()
    return folders[-1:] == [_INSTALLED] and (name == ".pnpm" or not name.startswith(("@", ".")))
