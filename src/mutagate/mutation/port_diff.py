"""A port's changes since a commit, and the code whose verdicts they may affect."""

import hashlib
import os
from collections.abc import Collection, Iterable
from functools import cache, cached_property, partial
from typing import NamedTuple

from mutagate.adapters import tool_of
from mutagate.core.identity import Scopes, identify_one
from mutagate.core.mutant import CHECKABLE
from mutagate.mutation.reuse.changes import Changes
from mutagate.mutation.reuse.snapshot import FileReader, Snapshot, describe_unit, file_of_unit
from mutagate.mutation.reuse.store import VerdictStore
from mutagate.mutation.reuse.store_file import store_path
from mutagate.project.port import Port
from mutagate.project.selection import FileTarget, MutantTarget, PartTarget, Selection, Target
from mutagate.source.file import Source
from mutagate.source.inline_tests import inline_tests_weakened
from mutagate.source.text import decode


class Knowledge(NamedTuple):
    """What a plan may go by, besides the files and git."""

    uses_store: bool
    mutable_files: Collection[str] | None = None  # known only once the tool has been opened


class PortDiff:
    """Compares the files of a port with their versions in a commit, unit by unit."""

    def __init__(self, port: Port, base: str, known: Knowledge) -> None:
        self._port = port
        self._base = base
        self._git_changes = port.workspace.git.changes(base)
        self._paths = self._changed_paths()
        self._store = None
        if self._paths and known.uses_store and store_path(port).exists():
            self._store = VerdictStore(port)
        self._sources = set(filter(port.covers, tool_of(port).sources.files(port)))
        if known.mutable_files is not None:
            self._sources.intersection_update(known.mutable_files)
        self._old, self._new = self._snapshots()
        self._changes = Changes(self._old, self._new, self._store.data.reach if self._store else {})
        # Code that is not mutated may be a helper of the tests, and so may a file that is gone.
        moved = {change.renamed_from for change in self._git_changes if change.path in self._sources}
        mutated = self._sources | moved
        self._changes.in_test_files = frozenset(
            unit for unit in self._changes.units if file_of_unit(unit) not in mutated
        )

    def why_everything_is_affected(self) -> str | None:
        changes = self._changes
        for path in self._paths:
            if path not in self._new and os.path.lexists(self._port.root / path):  # such as a link or a submodule
                return f"{path} changed"
            if path in self._sources and inline_tests_weakened(self._old_source(path), self._port.checkout[path]):
                return f"the tests in {path} changed"
        if not changes.in_test_files:
            return None
        if shared := changes.shared & changes.in_test_files:
            return f"{describe_unit(min(shared))} changed"
        if not any(unit.role == "test" for unit in changes.graphs[1].units.values()):
            return f"{describe_unit(min(changes.in_test_files))} changed"
        for test in self._edited_old_tests:
            # It may start the program, or find what it tests by reflection.
            if self._sources.isdisjoint(map(file_of_unit, changes.edited_tests[test])):
                return f"{describe_unit(test)} changed, and names no code of the perimeter"
        return None

    def changed_code(self) -> list[Target]:
        """The functions that differ, or the file if anything else in it does."""
        targets: list[Target] = []
        for unit in sorted(self._changes.units):
            file, _, key = unit.partition("\0")
            if file in self._sources:
                is_function = key in self._new[file].units and self._new[file].units[key].role == "function"
                targets.append(PartTarget(file, key) if is_function else FileTarget(file))
        return [
            target for target in targets if isinstance(target, FileTarget) or FileTarget(target.file) not in targets
        ]

    def code_reached_by_edited_tests(self, with_entries: list[Target]) -> list[Target]:
        """As far as the store does not know its mutants. A new test takes no kill away, so only survivors matter."""
        has_survivors = Selection(self._port.checkout, with_entries)
        targets: list[Target] = []
        for unit in sorted(self._reached(self._changes.edited_tests)):
            file, _, key = unit.partition("\0")
            is_known = self._store and unit in self._store.data.listed_units
            if is_known or file not in self._sources or key not in self._new[file].units:
                continue
            for start, _ in self._new[file].units[key].spans[:1]:
                if unit in self._reached_by_old_tests or has_survivors.contains(file, start):
                    targets.append(PartTarget(file, self._port.checkout[file].part_at(start)))
        return targets

    def stored_mutants_in_doubt(self, planned: Selection) -> list[Target]:
        """Those whose last killer may run a change, and the survivors that an edited test may reach."""
        if self._store is None or not self._changes.units:
            return []
        cause_for_test = cache(self._changes.cause_for_test)
        reached = self._reached(self._changes.edited_tests)
        scopes = Scopes()
        targets: list[Target] = []
        for verdict in self._store.verdicts.values():
            mutant = verdict.mutant
            if mutant.file not in self._sources or planned.contains(mutant.file, mutant.start):
                continue
            may_lose_its_killer = verdict.last_killer and (self._changes.shared or cause_for_test(verdict.last_killer))
            has_no_killer = mutant.status in CHECKABLE and not mutant.killed_by
            if may_lose_its_killer or (has_no_killer and verdict.unit in reached):
                source = self._port.checkout[mutant.file]
                identifier = identify_one(mutant, source, scopes).id
                targets.append(MutantTarget(mutant.file, source.part_at(mutant.start), identifier))
        return targets

    @cached_property
    def _edited_old_tests(self) -> list[str]:
        return sorted(test for test in self._changes.edited_tests if test in self._changes.graphs[0].units)

    @cached_property
    def _reached_by_old_tests(self) -> set[str]:
        return self._reached(self._edited_old_tests)

    def _reached(self, tests: Iterable[str]) -> set[str]:
        return set().union(*(self._changes.edited_tests[test] for test in tests))

    def _changed_paths(self) -> list[str]:
        port = self._port
        paths = []
        for change in self._git_changes:
            for path in filter(None, change):
                # git reports a change inside a submodule as a change of the submodule's folder.
                holds_port_files = any(file.startswith(f"{path}/") for file in (*port.files, *port.inputs))
                if port.holds(path) or port.input_globs.match(path) or holds_port_files:
                    paths.append(path)
        return paths

    def _snapshots(self) -> tuple[Snapshot, Snapshot]:
        if not self._paths:
            return {}, {}
        reader = FileReader(self._port)
        new = self._store.data.snapshot if self._store else reader.snapshot({})
        old = {file: state for file, state in new.items() if file not in self._paths}
        for path in self._paths:
            content = self._port.workspace.git.show(self._base, path)
            if content is not None:
                digest = hashlib.sha256(content).hexdigest()
                old[path] = reader.state_of(path, digest, partial(Source, path, decode(content)))
        return old, new

    def _old_source(self, file: str) -> Source:
        return Source(file, decode(self._port.workspace.git.show(self._base, file) or b""))
