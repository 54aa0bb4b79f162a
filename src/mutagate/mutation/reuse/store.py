"""A gate's stored verdicts, as one run reads them and adds to them."""

import contextlib
import os
import time
from collections.abc import Iterable

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.core.assessment import Assessment
from mutagate.core.mutant import LeftOut, Mutant, TestId, ToolResult, Visit, severity
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.mutation.port_sources import index_mutants
from mutagate.mutation.reuse import staleness, store_file
from mutagate.mutation.reuse.changes import Changes
from mutagate.mutation.reuse.graph import base_name
from mutagate.mutation.reuse.snapshot import FileReader, UnitIndex, file_of_unit
from mutagate.mutation.reuse.store_file import StoredVerdict, StoreFile
from mutagate.project.port import Port
from mutagate.project.selection import NamedTest, PartTarget, Selection
from mutagate.source.parts import REST
from mutagate.system import files

_NOT_TESTED_YET = "they are new, or their function changed"
_WORK_BETWEEN_SAVES = 20  # times as long as the last save took


class VerdictStore:
    """Creating it compares the stored snapshot with the port. Nothing is written until there is a new verdict."""

    def __init__(self, port: Port, *, assumes_set_up: bool = False) -> None:
        """`assumes_set_up` takes it that the files which git ignores will be built as they were before."""
        self._port = port
        self._stamps = _stamps(port, [*port.files, *port.inputs])
        self.data = store_file.load(port)
        self._original = store_file.store_path(port).read_bytes() if self.data.snapshot else b""
        snapshot = FileReader(port).snapshot(self.data.snapshot)
        if assumes_set_up:
            snapshot |= {file: state for file, state in self.data.snapshot.items() if state.is_ignored}
        self.changes = Changes(self.data.snapshot or snapshot, snapshot, self.data.reach)
        is_traced = tool_of(port).abilities(port.gate).traces_tests
        staleness.carry_over(self.data, snapshot, self.changes, tests_will_be_traced=is_traced)
        self.verdicts = {verdict.mutant.edit_key: verdict for verdict in self.data.verdicts}
        self._retest_what_is_no_longer_ignored()
        self.tested: dict[object, str] = {}  # by this run, with the reason
        self._index = UnitIndex(snapshot)
        self._last_recorded = time.monotonic()
        self._next_save = 0.0
        self._has_notes_of_this_run = False
        self.data.tested_units = set()

    def use_environment(self, environment: str) -> None:
        if not environment or environment != self.data.environment:
            for verdict in self.verdicts.values():
                verdict.stale = "the gate's settings or the toolchain changed, or cannot be known"
            self.data.listed_units.clear()
        self.data.environment = environment

    def begin_testing(self, selection: Selection) -> None:
        units = {unit for unit, _, _ in self._index.whole_units_in(selection)}
        for mutant in selection.select(self.mutants(with_stale=True)):
            units.add(self.verdicts[mutant.edit_key].unit)
        self.data.tested_units = units

    def require_retest(self, selection: Selection, why: str) -> None:
        for mutant in selection.select(self.mutants(with_stale=True)):
            self.verdicts[mutant.edit_key].stale = why
        for unit, _, _ in self._index.whole_units_in(selection):
            self.data.listed_units.discard(unit)

    def require_entries(self, allowlist: Allowlist) -> None:
        """A survivor that no entry excuses decides the gate, so any change calls for testing it again."""
        in_doubt = [
            verdict.mutant for verdict in self.verdicts.values() if verdict.stale_without_entry and not verdict.stale
        ]
        if not in_doubt:
            return
        index = index_mutants(self._port, in_doubt)
        for survivor in Assessment(index, allowlist.entries, self._port.gate.judge_rules()).survivors:
            verdict = self.verdicts[survivor.mutant.edit_key]
            verdict.stale = f"they have no entry, and {verdict.stale_without_entry}"

    def mutants(self, *, with_stale: bool = False) -> list[Mutant]:
        return [verdict.mutant for verdict in self.verdicts.values() if with_stale or not verdict.stale]

    def untested_parts(self, selection: Selection) -> list[PartTarget]:
        """The selected parts that have a stale verdict, or whose mutants are not all known."""
        places = []
        for mutant in selection.select(verdict.mutant for verdict in self.verdicts.values() if verdict.stale):
            places.append((mutant.file, mutant.start))
        for unit, file, start in self._index.whole_units_in(selection):
            if unit not in self.data.listed_units:
                places.append((file, start))
        parts = (PartTarget(file, self._port.checkout[file].part_at(start)) for file, start in places)
        return list(dict.fromkeys(parts))

    def suspected_tests(self, selection: Selection) -> list[NamedTest]:
        """The tests that were edited lately, and those that killed the selected mutants last."""
        graph = self.changes.graphs[1]
        suspects = []
        for unit in sorted(self.data.edited_tests.intersection(graph.units)):
            suspects += [NamedTest(file_of_unit(unit), name) for name in graph.units[unit].names]
        for mutant in selection.select(self.mutants(with_stale=True)):
            for killer in self.likely_killers(mutant):
                units = graph.units_of_test(f"{killer.suite}::{killer.name}")
                suspects += [NamedTest(file_of_unit(unit), killer.name.rpartition("::")[2]) for unit in units]
        return list(dict.fromkeys(suspects))

    def keep_description(self, result: ToolResult, selection: Selection) -> None:
        """Keeps what a tool says besides its verdicts, for the runs that reuse them."""
        data = self.data
        others = [item for item in data.left_out if item.file in data.snapshot and not _is_in(item, selection)]
        data.left_out = result.left_out + [item for item in others if item not in result.left_out]
        data.notes = list(dict.fromkeys([*(data.notes if self._has_notes_of_this_run else ()), *result.notes]))
        self._has_notes_of_this_run = True
        data.tool_version = result.tool_version or data.tool_version

    # These three are what an adapter sees, as `Selection.earlier`.

    def verdict_on(self, mutant: Mutant) -> Mutant | None:
        verdict = self.verdicts.get(mutant.edit_key)
        return verdict.mutant if verdict and not verdict.stale else None

    def likely_killers(self, mutant: Mutant) -> list[TestId]:
        verdict = self.verdicts.get(mutant.edit_key)
        if verdict:
            return list(verdict.last_proof)
        return self.data.former_killers.get(self._index.unit_at(mutant.file, mutant.start), [])

    def learn_reach(self, visits: Iterable[Visit]) -> None:
        """A test may turn out to run changed code, or a survivor, in a way that its names do not show."""
        for visit in visits:
            unit = self._index.unit_at(visit.file, visit.offset)
            for test in visit.tests:
                self.data.reach.setdefault(base_name(test), set()).add(unit)
        earlier = [verdict for key, verdict in self.verdicts.items() if key not in self.tested and not verdict.stale]
        if not earlier:
            return
        staleness.mark_stale(earlier, self.changes)
        survivors = [verdict for verdict in earlier if verdict.stale_without_entry]
        for test, units in self.data.reach.items() if self.data.edited_tests else ():
            for edited in self.data.edited_tests.intersection(self.changes.graphs[1].units_of_test(test)):
                staleness.mark_survivors_reached_by(edited, units, survivors)

    def record(self, mutants: Iterable[Mutant]) -> None:
        """Keeps new verdicts. Of two for one mutant, as for a file that two projects share, the worse counts."""
        fresh = [mutant for mutant in mutants if self.verdict_on(mutant) is not mutant]
        seconds = round((time.monotonic() - self._last_recorded) / max(len(fresh), 1), 4)
        self._last_recorded = time.monotonic()
        for mutant in sorted(fresh, key=severity, reverse=True):
            if mutant.file not in self.data.snapshot:
                continue
            old = self.verdicts.get(mutant.edit_key)
            why = (old.stale or "the tool tests a function as a whole") if old else _NOT_TESTED_YET
            self.tested.setdefault(mutant.edit_key, why)
            verdict = StoredVerdict(mutant, self._index.unit_at(mutant.file, mutant.start), seconds=seconds)
            if old:
                verdict.last_killer, verdict.last_proof = old.last_killer, old.last_proof
            self._set(verdict, mutant)
        if fresh and time.monotonic() >= self._next_save:
            self.save()

    def record_checks(self, mutants: Iterable[Mutant]) -> None:
        """Keeps what the project's own tests made of verdicts that are stored already."""
        for mutant in mutants:
            verdict = self.verdicts.get(mutant.edit_key)
            if verdict and mutant.check and verdict.mutant is not mutant:
                self._set(verdict, mutant)

    def not_considered(self, mutants: Iterable[Mutant]) -> list[Mutant]:
        """Those that no run has yet had the chance to check with the project's own tests."""
        considered = {key for key, verdict in self.verdicts.items() if verdict.was_considered}
        return [mutant for mutant in mutants if mutant.edit_key not in considered]

    def mark_considered(self, mutants: Iterable[Mutant]) -> None:
        for mutant in mutants:
            if mutant.edit_key in self.verdicts:
                self.verdicts[mutant.edit_key].was_considered = True

    def finish_listing(self, selection: Selection, reported: list[Mutant]) -> None:
        """The tool has reported all the selected mutants, so any others that are stored no longer exist."""
        keys = {mutant.edit_key for mutant in reported}
        for mutant in selection.select(self.mutants(with_stale=True)):
            if mutant.edit_key not in keys:
                del self.verdicts[mutant.edit_key]
        self.data.listed_units.update(unit for unit, _, _ in self._index.whole_units_in(selection))
        self.save()

    def save(self) -> None:
        started = time.monotonic()
        data = self.data
        data.verdicts = list(self.verdicts.values())
        stamps = _stamps(self._port, self._stamps)
        touched = [file for file in self._stamps if stamps[file] != self._stamps[file]]
        store_file.save(self._port, _distrusting(touched, data))
        self._next_save = time.monotonic() + _WORK_BETWEEN_SAVES * (time.monotonic() - started)

    def drop_unused_reach(self) -> None:
        """Keeps the store from growing with tests and units that are gone."""
        tests: set[str] = set()
        for verdict in self.verdicts.values():
            tests.update((verdict.last_killer, *verdict.mutant.covered_by))
        used = set(map(base_name, tests))
        for test, units in list(self.data.reach.items()):
            units.intersection_update(self._index.units)
            if test not in used:
                del self.data.reach[test]
        for unit in self.data.former_killers.keys() - (self._index.units - self.data.listed_units):
            del self.data.former_killers[unit]

    def discard_this_run(self) -> None:
        """For a run that ends in an error, whose verdicts may be the error's doing."""
        if self.tested:
            files.write_atomically(store_file.store_path(self._port), self._original)

    def _retest_what_is_no_longer_ignored(self) -> None:
        rules = IgnoreRules(self._port)
        for verdict in self.verdicts.values():
            if verdict.mutant.is_ignored_by_rule and not verdict.stale and not rules.fitting(verdict.mutant):
                verdict.stale = "no rule ignores them any longer"

    def _set(self, verdict: StoredVerdict, mutant: Mutant) -> None:
        verdict.mutant = mutant
        verdict.stale = "the tool did not finish them" if mutant.status == "pending" else ""
        verdict.stale_without_entry = ""
        verdict.last_killer = mutant.killed_by[0] if mutant.killed_by else verdict.last_killer
        verdict.last_proof = mutant.proof or verdict.last_proof
        self.verdicts[mutant.edit_key] = verdict
        for test in (*mutant.killed_by, *mutant.covered_by):
            self.data.reach.setdefault(base_name(test), set()).add(verdict.unit)


def _stamps(port: Port, names: Iterable[str]) -> dict[str, int]:
    """The time of each file's last change, which no program can set back."""
    stamps = {}
    for file in names:
        stamps[file] = 0
        with contextlib.suppress(OSError):
            stamps[file] = os.stat(f"{port.root}/{file}").st_ctime_ns  # noqa: PTH116 (pathlib would triple the time)
    return stamps


def _is_in(left_out: LeftOut, selection: Selection) -> bool:
    if left_out.file not in selection.files:
        return False
    return selection.has_whole_file(left_out.file) or selection.has_whole_part(left_out.file, left_out.scope or REST)


def _distrusting(touched: list[str], data: StoreFile) -> StoreFile:
    """The tests may have seen other contents of these files, so the next run is to find all their units changed."""
    snapshot = dict(data.snapshot)
    for file in touched:
        state = snapshot.get(file)
        if state and not state.is_ignored:  # those are what builds and tests write
            units = {key: structs.replace(unit, digest="unknown") for key, unit in state.units.items()}
            snapshot[file] = structs.replace(state, digest="unknown", units=units)
    return structs.replace(data, snapshot=snapshot)
