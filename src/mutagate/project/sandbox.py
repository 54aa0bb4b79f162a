"""A throwaway copy of the repository."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from mutagate.project.walk import OWN_MARKER
from mutagate.project.workspace import Workspace
from mutagate.system.tempdir import scratch_folder

# Caches can be made again, and a Python environment works only where it was built.
_NOT_COPIED_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", OWN_MARKER)


@contextlib.contextmanager
def copy_of(workspace: Workspace) -> Iterator[Path]:
    """The working tree as it is, uncommitted and ignored files included, without .git."""
    with scratch_folder() as scratch:
        copy = scratch / (workspace.root.name or "root")
        _copy(workspace.root, copy, workspace, copy)
        yield copy


def _copy(folder: Path, target: Path, workspace: Workspace, copy: Path) -> None:
    target.mkdir()
    for path in folder.iterdir():
        if path.name in (".git", "__pycache__") or path in (workspace.state, copy.parent):
            continue
        if path.is_symlink():
            destination = Path(os.path.realpath(path))
            if destination.is_relative_to(workspace.root):  # no link of the copy may lead back to the user's files
                destination = Path(os.path.relpath(copy / destination.relative_to(workspace.root), target))
            (target / path.name).symlink_to(destination)
        elif path.is_file():
            shutil.copy2(path, target / path.name)
        elif path.is_dir() and not any((path / mark).exists() for mark in _NOT_COPIED_MARKS):
            _copy(path, target / path.name, workspace, copy)
