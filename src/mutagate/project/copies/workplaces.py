"""Giving each worker of a run a place of its own to run tests in."""

import contextlib
import errno
import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

from mutagate.project.copies.git_folder import write_git_folder
from mutagate.project.copies.own_tree import OwnTree
from mutagate.project.copies.private_copy import PrivateCopy, no_room
from mutagate.project.copies.reads import Reads
from mutagate.project.copies.storage import free_slot, remove_unused_copies, storage_folder
from mutagate.project.copies.tree import CopyRules, Tree
from mutagate.project.copies.workplace import Workplace
from mutagate.project.port import Port
from mutagate.system.errors import BROKEN_SUITE, MutagateError
from mutagate.system.git import Git
from mutagate.system.tempdir import scratch_folder
from mutagate.system.text import first_sentence, pluralize, truncate

T = TypeVar("T")


class Workplaces(Protocol):
    """As many workplaces as there may be workers."""

    count: int

    def lend(self) -> contextlib.AbstractContextManager[Workplace]:
        """One that is in order. It may be one that the borrower has had before, with what was held there."""


class PrivateCopies(contextlib.ExitStack):
    """The copies of one run. Each is brought up to date when a worker first needs it."""

    def __init__(self, port: Port, rules: CopyRules, count: int, scratch: Path, moved_folder: Path) -> None:
        super().__init__()
        self.count = count
        self._port = port
        self._rules = rules
        self._source = "a sandbox" if port.gate.sandbox else str(port.root)
        self._scratch = scratch
        self._idle: list[PrivateCopy] = []
        self._lock = threading.Lock()
        self.reads = Reads()
        self.own_tree = _OwnTreeLender(self._backup, moved_folder, self.reads)

    @contextlib.contextmanager
    def lend(self) -> Iterator[Workplace]:
        with self._lock:
            copy = self._idle.pop() if self._idle else None
            tree = self._tree
        with self._explaining_a_full_disk():
            copy = copy or self.enter_context(self._new_copy(tree, "tests"))
            try:
                copy.restore()
                yield copy
            finally:
                copy.report_reads(self.reads)
                self._idle.append(copy)

    @contextlib.contextmanager
    def spare_copy(self, purpose: str) -> Iterator[PrivateCopy]:
        """One that no worker uses, for the caller to change."""
        with self._explaining_a_full_disk(), self._new_copy(self._tree, purpose) as copy:
            yield copy

    def wherever_tests_pass(self, try_tests: Callable[[Workplaces], T]) -> T:
        """In the copies or, if the tests pass only there, in the user's own tree."""
        try:
            return try_tests(self)
        except MutagateError as error:
            if error.code not in BROKEN_SUITE or self._port.gate.sandbox:
                raise
            why = first_sentence(str(error))
        result = try_tests(self.own_tree)
        self.own_tree.why = why
        return result

    @cached_property
    def _tree(self) -> Tree:
        return _tree_with_git(self._port.root, self._rules, self._scratch)

    @cached_property
    def _storage(self) -> Path:
        storage = storage_folder(self._tree.top)
        if storage is None:
            return self._scratch
        remove_unused_copies(storage)
        return storage

    @contextlib.contextmanager
    def _new_copy(self, tree: Tree, purpose: str) -> Iterator[PrivateCopy]:
        with (
            free_slot(self._storage, self._port.workspace.root, f"{purpose} {self._rules} {self._source}") as slot,
            contextlib.closing(PrivateCopy(tree, slot, self._scratch)) as copy,
        ):
            yield copy

    def _backup(self) -> contextlib.AbstractContextManager[PrivateCopy]:
        return self._new_copy(Tree(self._port.root, Git(self._port.root), self._rules), "backup")

    @contextlib.contextmanager
    def _explaining_a_full_disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise no_room(self._storage, "more files") from None


class _OwnTreeLender:
    """The tree is listed anew each time, so that an edit that the user makes between two uses is left alone."""

    count = 1

    def __init__(
        self, backup: Callable[[], contextlib.AbstractContextManager[PrivateCopy]], moved_folder: Path, reads: Reads
    ) -> None:
        self._reads = reads
        self.why = ""
        self._backup = backup
        self._moved_folder = moved_folder
        self._moved: dict[str, None] = {}

    @contextlib.contextmanager
    def lend(self) -> Iterator[Workplace]:
        with (
            self._backup() as backup,
            contextlib.closing(OwnTree(backup, self._moved_folder, self._moved.setdefault)) as own_tree,
        ):
            yield own_tree
            own_tree.report_reads(self._reads)

    def notes(self) -> list[str]:
        notes = []
        if self.why:
            notes.append(f"Mutants ran in your own tree, one at a time, because in a private copy {self.why}.")
        if self._moved:
            names = truncate(", ".join(self._moved), 600)
            paths = pluralize(len(self._moved), "path")
            notes.append(f"The tests changed {paths} in your tree. What they left is in {self._moved_folder}: {names}.")
        return notes


@contextlib.contextmanager
def copy_of(port: Port) -> Iterator[PrivateCopy]:
    """A throwaway copy that shares nothing with the user's tree, for a set-up or a build to run in."""
    with scratch_folder() as scratch:
        tree = _tree_with_git(port.root, CopyRules(links_packages=False), scratch)
        with contextlib.closing(PrivateCopy(tree, scratch, scratch)) as copy:
            yield copy


def _tree_with_git(root: Path, rules: CopyRules, scratch: Path) -> Tree:
    git = Git(root)
    tree = Tree(root, git, rules)
    if not git.problem:
        write_git_folder(git, scratch / "git")
        tree.graft(".git", scratch / "git")
    return tree
