"""The user's own tree as a workplace, for tests that pass nowhere else. Nothing in it is ever deleted."""

import filecmp
import itertools
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from mutagate.project.copies.private_copy import PrivateCopy
from mutagate.project.copies.tree import Entry
from mutagate.project.copies.workplace import Workplace


class OwnTree(Workplace):
    """What the tests change is put back from a private copy, and what they leave is moved away."""

    is_private = False

    def __init__(self, backup: PrivateCopy, moved_folder: Path, on_move: Callable[[str], None]) -> None:
        tree = backup.tree
        stamps = {path: (entry, entry) for path, entry in tree.entries.items() if not entry.is_folder}
        super().__init__(tree, tree.top, stamps, backup.temp)
        self._backup = backup
        self._moved_folder = moved_folder
        self._on_move = on_move
        for folder in filter(self._is_under_the_root, tree.children):
            self._watch.add(folder, tree.source_of(folder))

    def mapped(self, text: str) -> str:
        return text

    def write(self, file: str, content: bytes) -> None:
        """An engine that runs here has to bring its mutant into the process by other means."""

    def undo_writes(self) -> None:
        """There are none."""

    def close(self) -> None:
        try:
            self.release()
        finally:
            super().close()

    def _repair(self, path: str, written: frozenset[str] = frozenset()) -> None:
        """Around the root, the tree lists only what git tracks, so it cannot tell what is new there."""
        if self._is_under_the_root(path) and path not in self.tree.left_out:
            super()._repair(path, written)
        elif path == "":
            self._repair(self.tree.prefix)

    def _is_left_alone(self, path: str, found: Entry) -> bool:
        return path in self.tree.left_out or super()._is_left_alone(path, found)

    def _replace(self, path: str, found: Entry | None) -> None:
        wanted = self.tree.entries[path]
        is_alike = found and (found.mode, found.link) == (wanted.mode, wanted.link)
        if found and is_alike and (found.link or _same_content(self.top / path, self._backup.top / path)):
            self._stamps[path] = wanted, found
            return
        super()._replace(path, found)

    def _remove(self, path: str) -> None:
        location = self.top / path
        for number in itertools.count():
            target = self._moved_folder / (f"{path}.{number}" if number else path)
            if location.is_file() and _same_content(location, target):
                break  # the same leftover again, which would else fill the disk
            if not os.path.lexists(target):
                break
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(location, target)
        self._on_move(path)

    def _create(self, path: str, entry: Entry) -> None:
        if entry.link:
            os.symlink(entry.link, self.top / path)
        else:
            shutil.copy(self._backup.top / path, self.top / path)
            os.utime(self.top / path, ns=(entry.modified, entry.modified))

    def _is_under_the_root(self, path: str) -> bool:
        return Path(path).is_relative_to(self.tree.prefix)


def _same_content(one: Path, other: Path) -> bool:
    filecmp.clear_cache()  # it goes by times and sizes
    return other.is_file() and filecmp.cmp(one, other, shallow=False)
