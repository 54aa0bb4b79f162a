"""A port's changes since a commit, and the code whose verdicts they may affect."""

import hashlib
import os
from collections.abc import Collection
from functools import cache, cached_property, partial
from typing import NamedTuple

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.core.mutant import CHECKABLE
from mutagate.mutation.branch.pairing import StatementPairs
from mutagate.mutation.reuse.changes import Changes
from mutagate.mutation.reuse.evidence import Evidence
from mutagate.mutation.reuse.snapshot import FileReader, Snapshot, describe_unit, file_of_unit
from mutagate.mutation.reuse.staleness import kill_causes
from mutagate.mutation.reuse.store import VerdictStore
from mutagate.mutation.reuse.store_file import Known, StoredVerdict, from_json, store_path
from mutagate.project.port import Port
from mutagate.project.selection import MutantTarget, Selection, mutant_targets
from mutagate.project.walk import is_mutagate_file
from mutagate.source.file import Source
from mutagate.source.inline_tests import inline_tests_weakened
from mutagate.source.table_rows import only_gained_rows
from mutagate.source.text import decode


class PlanningInputs(NamedTuple):
    """What a plan may go by, besides the files and git."""

    uses_store: bool
    mutable_files: Collection[str] | None = None  # known only once the tool has been opened


class BranchSources:
    """The port's changed source files, as they are now and as they were at the merge base."""

    def __init__(self, port: Port, base: str) -> None:
        self.port = port
        self.base = base
        self.git_changes = [change for change in port.workspace.git.changes(base) if not is_mutagate_file(change.path)]
        self.paths = [path for change in self.git_changes for path in change if path]
        self.old_content = cache(partial(port.workspace.git.show, base))

    def old_source(self, file: str) -> Source:
        return Source(file, decode(self.old_content(file) or b""))

    @cached_property
    def pairs(self) -> StatementPairs:
        old, new = {}, {}
        kind_of = FileReader(self.port).kind_of
        for path, renamed_from in self.git_changes:
            if kind_of(renamed_from or path) == "source":
                old[path] = self.old_source(renamed_from or path)
            if kind_of(path) == "source" and (source := self.port.checkout.find(path)):
                new[path] = source
        return StatementPairs(old, new)


class PortDiff:
    """Compares the files of a port with their versions in a commit, unit by unit."""

    def __init__(self, port: Port, base: str, inputs: PlanningInputs, *, has_gate_changed: bool = False) -> None:
        self.port = port
        self.base = base
        self.branch = BranchSources(port, base)
        has_changes = has_gate_changed or bool(self.branch.paths)
        self.known = self._read_store() if has_changes and inputs.uses_store else None
        self.sources = set(filter(port.covers, tool_of(port).sources.files(port)))
        if inputs.mutable_files is not None:
            self.sources.intersection_update(inputs.mutable_files)
        self.old, self.new = self._snapshots() if has_changes else ({}, {})
        self.changes = self._compare(self.old)
        # An added row or import takes no kill away, so for that question its test counts as it is now.
        with_added_rows = self._with_added_rows()
        self.weakenings = self.changes if with_added_rows == self.old else self._compare(with_added_rows)

    def why_any_kill_is_at_risk(self) -> str | None:
        changes = self.weakenings
        for path in self.branch.paths:
            if path not in self.new and os.path.lexists(self.port.root / path) and self._leads_to_the_port(path):
                return f"{path} changed"  # a link or a submodule
            if path in self.sources and inline_tests_weakened(self.branch.old_source(path), self.port.checkout[path]):
                return f"the tests in {path} changed"
        if not changes.in_test_files:
            return None
        if shared := changes.shared & changes.in_test_files:
            return f"{describe_unit(min(shared))} changed"
        if not changes.graphs[1].tests:
            return f"{describe_unit(min(changes.in_test_files))} changed"
        for test, units in self.weakened_tests.items():
            # It may start the program, or find what it tests by reflection.
            if self.sources.isdisjoint(map(file_of_unit, units)):
                return f"{describe_unit(test)} changed, and names no code of the perimeter"
        return None

    @cached_property
    def weakened_tests(self) -> dict[str, set[str]]:
        """The tests of the merge base that are changed or gone, each with the units that it may run."""
        changes = self.weakenings
        return {test: units for test, units in sorted(changes.edited_tests.items()) if test in changes.graphs[0].units}

    def is_in_the_store(self, unit: str) -> bool:
        return self.known is not None and unit in self.known.listed_units

    def stored_kills_at_risk(
        self, planned: Selection, units_at_risk: Collection[str], why_all: str | None = None
    ) -> dict[MutantTarget, str]:
        """With the reason for each. A survivor may be a kill that was lost before it was first stored."""
        if self.known is None or not (self.weakenings.units or why_all):
            return {}
        cause_of = kill_causes(self.weakenings)
        is_before_the_branch = cache(partial(self.port.workspace.git.is_ancestor, of=self.base))

        def why_at_risk(verdict: StoredVerdict) -> str | None:
            if verdict.survived_at and is_before_the_branch(verdict.survived_at):
                return None
            unit = cause_of(verdict) if verdict.was_detected else None
            if not verdict.was_detected and verdict.unit in units_at_risk:
                unit = min(self.weakenings.units, default=None)
            return f"{describe_unit(unit)} changed" if unit else why_all

        mutants, reasons = [], []
        for verdict in self.known.verdicts:
            mutant = verdict.mutant
            is_open = mutant.file in self.sources and mutant.status in CHECKABLE
            if is_open and not planned.contains(mutant.file, mutant.start) and (why := why_at_risk(verdict)):
                mutants.append(mutant)
                reasons.append(why)
        return dict(zip(mutant_targets(mutants, self.port.checkout), reasons, strict=True))

    def _read_store(self) -> Known | None:
        """One that cannot be read is left for the run to set aside."""
        path = store_path(self.port)
        stored = from_json(path.read_bytes()) if path.is_file() else None
        return VerdictStore(self.port, stored).known if stored else None

    def _compare(self, old: Snapshot) -> Changes:
        changes = Changes.of(self.port, old, self.new, self.known.evidence if self.known else Evidence())
        # Code that is not mutated may be a helper of the tests, and so may a file that is gone.
        moved = {change.renamed_from for change in self.branch.git_changes if change.path in self.sources}
        mutated = self.sources | moved
        changes.in_test_files = frozenset(unit for unit in changes.units if file_of_unit(unit) not in mutated)
        return changes

    def _leads_to_the_port(self, path: str) -> bool:
        opened = self.known.evidence.opened if self.known else ()
        return self.port.holds(path) or any(
            f"{file}/".startswith(f"{path}/") for file in (*self.port.files, *self.port.inputs, *opened)
        )

    def _snapshots(self) -> tuple[Snapshot, Snapshot]:
        paths = set(self.branch.paths)
        reader = FileReader(self.port)
        if self.known:
            new = self.known.snapshot
        else:
            new = reader.states_of({*paths, *(file for file in self.port.files if reader.kind_of(file) != "other")}, {})
        old = {file: state for file, state in new.items() if file not in paths}
        for path in paths:
            content = self.branch.old_content(path)
            if content is not None and not (self.port.root / path).is_symlink():
                digest = hashlib.sha256(content).hexdigest()
                old[path] = reader.state_of(path, digest, partial(self.branch.old_source, path))
        return old, new

    def _with_added_rows(self) -> Snapshot:
        old = dict(self.old)
        for file in self.changes.files:
            if file in old and file in self.new and old[file].kind == "test":
                units, source = dict(old[file].units), self.branch.old_source(file)
                for key in units.keys() & self.new[file].units.keys():
                    before, after = units[key], self.new[file].units[key]
                    if before.digest != after.digest and only_gained_rows(
                        source, before, self.port.checkout[file], after
                    ):
                        units[key] = after
                for key in self.new[file].units.keys() - units.keys():
                    if self.new[file].units[key].role == "header" and not self.new[file].units[key].spans:
                        units[key] = self.new[file].units[key]  # an import that binds no name, such as `using`
                old[file] = structs.replace(old[file], units=units)
        return old
