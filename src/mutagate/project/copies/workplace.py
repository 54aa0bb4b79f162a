"""A folder in which tests run, and which is put back in order after them."""

import abc
import contextlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from mutagate.project.copies.change_watch import ChangeWatch
from mutagate.project.copies.reads import Reads
from mutagate.project.copies.tree import Entry, Tree, child_path, entry_at

Stamps = dict[str, tuple[Entry, Entry]]
"""For each file that is in order, its entry in the tree and its entry in the workplace."""

# git and the test runners read their own state on every run, and then write it anew.
_STATE_OF_TOOLS = re.compile(r"^\.git/|(^|/)node_modules/\.(vite|vitest|cache)/")


class Workplace(abc.ABC):
    """One worker uses it at a time. It has a temporary folder of its own."""

    is_private: bool

    def __init__(self, tree: Tree, top: Path, stamps: Stamps, temp_parent: Path) -> None:
        self.tree = tree
        self.top = top
        self.root = top / tree.prefix
        self.temp = Path(tempfile.mkdtemp(prefix="", dir=temp_parent))
        self._stamps = stamps
        self._watch = ChangeWatch()
        self._top = str(top)
        self._changed: frozenset[str] = frozenset()  # as the watch has told us since the last restore
        self._held: set[str] = set()
        self._held_in_temp: set[str] = set()
        self._build_folders: set[str] = set()

    @abc.abstractmethod
    def mapped(self, text: str) -> str:
        """The text, with each path into the user's tree made to lead here."""

    @abc.abstractmethod
    def write(self, file: str, content: bytes) -> None:
        """Replaces a file until `undo_writes` or `restore`. The user's own tree is never written to."""

    @abc.abstractmethod
    def undo_writes(self) -> None:
        """Leaves alone what the tests did."""

    @abc.abstractmethod
    def _remove(self, path: str) -> None: ...

    @abc.abstractmethod
    def _create(self, path: str, entry: Entry) -> None:
        """Creates a file or a link as the tree has it."""

    def env(self, inherited: Mapping[str, str]) -> dict[str, str]:
        """The variables that a process has to be given here, besides those that it inherits."""
        env = {"TMPDIR": str(self.temp)}
        for name, value in inherited.items():
            mapped = self.mapped(value)
            if mapped != value and name not in ("PWD", "TMPDIR"):
                env[name] = mapped
        return env

    def path_of(self, path: Path) -> Path:
        """Where a path of the user's tree lies here."""
        if not path.is_relative_to(self.tree.top):
            return path
        return self.top / path.relative_to(self.tree.top)

    def keep_builds_in(self, folders: Iterable[str]) -> None:
        """Names further folders for the output of builds, from the root. None is kept in the user's own tree."""
        if self.is_private:
            self._build_folders.update(os.path.normpath(os.path.join(self.tree.prefix, folder)) for folder in folders)

    def restore(self) -> None:
        """Undoes all that has happened here, except what is held."""
        changed, self._changed = self._changed | self._watch.take(), frozenset()
        for path in sorted(changed):
            if path.rpartition("/")[0] in self.tree.children:  # or it has gone with its folder
                self._repair(path, changed)
        if changed:
            self._watch.forget()  # those are the repairs themselves
        self.temp.mkdir(exist_ok=True)
        for name in set(os.listdir(self.temp)) - self._held_in_temp:
            remove(f"{self.temp}/{name}")

    def hold(self) -> bool:
        """Keeps what has changed since the last `restore`, for a process that stays. Returns whether anything has."""
        self._held_in_temp = set(os.listdir(self.temp))
        self._changed |= self._watch.take()
        for path in self._changed:
            if Path(path).is_relative_to(self.tree.prefix):
                self._hold_differences(path)
            elif not path:
                self._hold_differences(self.tree.prefix)
        return bool(self._held or self._held_in_temp)

    def release(self) -> None:
        """Restores what was held, too."""
        held, self._held, self._held_in_temp = self._held, set(), set()
        self.restore()
        for path in sorted(held):
            self._repair(path)

    def report_reads(self, reads: Reads) -> None:
        self._changed |= self._watch.take()
        reads.was_watched = True
        reads.has_gaps |= self._watch.has_lost_count
        while self._watch.opened:
            path = self._watch.opened.pop()
            if path in self._stamps and not _STATE_OF_TOOLS.search(path):
                reads.files.add(os.path.relpath(f"/{path}", f"/{self.tree.prefix}"))

    def close(self) -> None:
        self._watch.close()

    def _repair_everything(self) -> None:
        self._repair("")
        self._watch.forget()

    def _repair(self, path: str, written: frozenset[str] = frozenset()) -> None:
        """A file among the `written` is replaced even if its times agree, since a clock's tick can hide a write."""
        if path in self._held:
            return
        wanted, found = self.tree.entries.get(path), entry_at(f"{self._top}/{path}")
        if wanted is None:
            if found and not self._is_left_alone(path, found):
                self._remove(path)
        elif path not in written and self._stamps.get(path) == (wanted, found):
            return
        elif wanted.is_folder:
            self._repair_folder(path, wanted, found)
        elif not self._was_rebuilt(path, wanted):
            self._replace(path, found)

    def _repair_folder(self, path: str, wanted: Entry, found: Entry | None) -> None:
        location = self.top / path
        if found and not found.is_folder:
            self._remove(path)
        location.mkdir(parents=True, exist_ok=True)
        mode = wanted.mode | stat.S_IRWXU if self.is_private else wanted.mode
        if found != Entry(mode):
            location.chmod(stat.S_IMODE(mode))
        self._watch.add(path, str(location))
        for name in {*os.listdir(location), *self.tree.children[path]}:
            self._repair(child_path(path, name))

    def _replace(self, path: str, found: Entry | None) -> None:
        if found:
            self._remove(path)
        wanted = self.tree.entries[path]
        self._create(path, wanted)
        if created := entry_at(f"{self._top}/{path}"):
            self._stamps[path] = wanted, created

    def _hold_differences(self, path: str) -> None:
        wanted, found = self.tree.entries.get(path), entry_at(f"{self._top}/{path}")
        if wanted and found and wanted.is_folder and found.is_folder:
            for name in os.listdir(self.top / path):
                self._hold_differences(child_path(path, name))
        elif found and self._stamps.get(path) != (wanted, found) and not self._is_left_alone(path, found):
            self._held.add(path)

    def _is_left_alone(self, path: str, found: Entry) -> bool:
        """For a path that is not in the tree."""
        return (found.is_folder and self.tree.is_never_copied(path, self.top)) or self._is_built(path)

    def _was_rebuilt(self, path: str, wanted: Entry) -> bool:
        is_same_in_tree = path in self._stamps and self._stamps[path][0] == wanted
        return is_same_in_tree and not wanted.link and self._is_built(path) and (self.top / path).exists()

    def _is_built(self, path: str) -> bool:
        """Whether it is, or lies in, a folder for the output of builds."""
        for kept in self._build_folders:
            is_on_the_way = kept.startswith(f"{path}/") and path not in self.tree.entries
            if is_on_the_way or f"{path}/".startswith(f"{kept}/"):
                return True
        while path and any(self.tree.rules.built):
            folder = path.rpartition("/")[0]
            if self.tree.rules.built.match(self.top / path, self.tree.children.get(folder, ())):
                return True
            path = folder
        return False


def remove(location: str) -> None:
    """Removes a file, a link or a folder of our own, even one that a test has made read-only."""
    entry = entry_at(location)
    if entry is None:
        return
    if not entry.is_folder:
        os.unlink(location)
        return
    shutil.rmtree(location, ignore_errors=True)
    with contextlib.suppress(FileNotFoundError):
        os.chmod(location, stat.S_IRWXU)
        for name in os.listdir(location):
            remove(f"{location}/{name}")
        os.rmdir(location)
