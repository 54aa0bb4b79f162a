"""A throwaway copy of the repository."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mutagate.project.port import Port
from mutagate.project.walk import OWN_MARKER, GeneratedFolders
from mutagate.system.tempdir import scratch_folder

# Caches can be made again, and a Python environment works only where it was built.
_NEVER_COPIED = GeneratedFolders(
    names=(".git", "__pycache__"), marker_files=("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", OWN_MARKER)
)


class CopyRules(NamedTuple):
    """The folders that are not simply copied."""

    leftovers: GeneratedFolders = GeneratedFolders()  # are left out
    installed: tuple[str, ...] = ()  # the names of folders of installed packages, which are linked to


@contextlib.contextmanager
def copy_of(port: Port, rules: CopyRules | None = None) -> Iterator[Port]:
    """The port in a copy of its working tree, uncommitted and ignored files included, without .git."""
    with scratch_folder() as scratch:
        root = scratch / (port.root.name or "root")
        _TreeCopy(port, root, rules or CopyRules()).copy_folder(port.root, root)
        yield port.in_copy(root)


class _TreeCopy:
    """Copies the working tree of a port to a new root."""

    def __init__(self, port: Port, new_root: Path, rules: CopyRules) -> None:
        self._old_root = port.root
        self._new_root = new_root
        self._skipped_paths = (port.workspace.state, new_root.parent)
        self._skipped = _NEVER_COPIED.plus(rules.leftovers)
        self._installed = rules.installed

    def copy_folder(self, folder: Path, target: Path) -> None:
        target.mkdir()
        for path in folder.iterdir():
            if path.name == ".git" or path in self._skipped_paths:
                continue
            if path.is_symlink():
                self._copy_link(path, target / path.name)
            elif path.is_file():
                shutil.copy2(path, target / path.name)
            elif path.is_dir() and self._is_installed_package(path):
                (target / path.name).symlink_to(path)
            elif path.is_dir() and not self._skipped.match(path, ()):
                self.copy_folder(path, target / path.name)

    def _is_installed_package(self, folder: Path) -> bool:
        """A scope such as `@org` is not one, as it may hold links to the workspace's own packages; nor is a cache."""
        parent = folder.parent
        if parent.name.startswith("@"):
            parent = parent.parent
        is_package = not folder.name.startswith(("@", ".")) or folder.name == ".pnpm"
        return parent.name in self._installed and is_package

    def _copy_link(self, link: Path, target: Path) -> None:
        destination = Path(os.path.realpath(link))
        if destination.is_relative_to(self._old_root):  # no link of the copy may lead back to the user's files
            in_copy = self._new_root / destination.relative_to(self._old_root)
            destination = Path(os.path.relpath(in_copy, target.parent))
        target.symlink_to(destination)
