"""What the tests were seen to depend on, and whether a change to a file that is not code can affect them."""

import posixpath
from functools import cached_property

from msgspec import Struct

from mutagate.adapters import tool_of
from mutagate.mutation.reuse.snapshot import Snapshot
from mutagate.project.globs import Globs
from mutagate.project.port import Port

# From the root, or from the port's folder. docs/reuse.md has the same list.
_HARMLESS = Globs(
    (
        "@(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUT|CHANGE|HISTORY|SECURITY|CODE_OF_CONDUCT|CODEOWNERS)*",
        "@(doc|docs)/**/*.@(md|rst|adoc|png|svg)",
        ".@(github|gitlab-ci.yml|gitignore|pre-commit-config.yaml)",
    )
)


class Evidence(Struct, omit_defaults=True):
    """It only grows, so it holds for every stored verdict."""

    reach: dict[str, set[str]] = {}  # for each test, the units that it was seen to run or to read
    at_start: set[str] = set()  # the functions that run while the tests are collected
    skipped: dict[str, str] = {}  # the tests that did not run last time, with the reason
    opened: set[str] = set()  # the files that anything opened while the tests were built or run
    is_traced: bool = False  # `reach` has every function that a test runs, of test code too
    was_watched: bool = False  # the system told us of each file that was opened
    has_gaps: bool = False  # some verdict was reached without that


class Relevance:
    """A change that is not known to be harmless counts as affecting every test."""

    def __init__(self, port: Port, evidence: Evidence, old: Snapshot, new: Snapshot) -> None:
        self._port = port
        self._evidence = evidence
        self._old = old
        self._new = new
        self._tool = tool_of(port)
        self._ignored = Globs(port.gate.ignore_changes)
        self._tool_configs = Globs(f"**/{name}" for name in self._tool.configs)

    def matters(self, file: str) -> bool:
        port, evidence = self._port, self._evidence
        if file in evidence.opened or port.input_globs.match(file):
            return True
        if self._ignored.match_any({file, *port.names(file)}) or self._is_in_another_port(file):
            return False
        is_watched = evidence.was_watched and not evidence.has_gaps
        if _HARMLESS.match_any({file, *port.names(file)}):
            return not is_watched and f"/{posixpath.basename(file)}" in self._words
        return not (is_watched and self._is_unused(file))

    def _is_unused(self, file: str) -> bool:
        """For a file that nothing opened while we watched."""
        if (self._new.get(file) or self._old[file]).is_ignored:
            return True
        gate = self._port.gate
        if gate.setup or not self._tool.abilities(gate).uses_lab or self._tool_configs.match(file):
            return False  # what the set-up, an outside tool or mutagate itself reads is not watched
        # A file may act by being there, or by not being there, as a runner's config does.
        return (file in self._old and file in self._new) or posixpath.dirname(file) not in self._folders_in_use

    def _is_in_another_port(self, file: str) -> bool:
        port = self._port
        for folder in port.workspace.port_folders:
            is_around_ours = folder == "." or f"{port.path}/".startswith(f"{folder}/")
            if not is_around_ours and file.startswith(f"{folder}/") and (port.path == "." or not port.holds(file)):
                return True
        return False

    @cached_property
    def _folders_in_use(self) -> set[str]:
        folders = {""}
        for file in self._evidence.opened:
            while file := posixpath.dirname(file):
                folders.add(file)
        return folders

    @cached_property
    def _words(self) -> set[str]:
        words: set[str] = set()
        for state in (*self._old.values(), *self._new.values()):
            for unit in state.units.values():
                words.update(unit.words)
        return words
