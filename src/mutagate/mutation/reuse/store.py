"""A gate's stored verdicts, as one run reads them and adds to them."""

import time
from collections import Counter
from collections.abc import Collection, Iterable

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.adapters.base import Toolchain
from mutagate.allowlist.reader import Allowlist
from mutagate.core.assessment import Assessment
from mutagate.core.mutant import DETECTED, UNDETECTED, LeftOut, Mutant, TestId, ToolResult, severity
from mutagate.core.observation import Observed
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.mutation.port_sources import index_mutants
from mutagate.mutation.reuse import learning, staleness, store_file
from mutagate.mutation.reuse.audit import AUDITED, audit_sample
from mutagate.mutation.reuse.changes import Changes
from mutagate.mutation.reuse.graph import base_name
from mutagate.mutation.reuse.moving import token_place
from mutagate.mutation.reuse.snapshot import FileReader, UnitIndex, file_of_unit
from mutagate.mutation.reuse.store_file import StoredVerdict, StoreFile, environment_digest
from mutagate.project.copies.reads import Reads
from mutagate.project.port import Port
from mutagate.project.selection import NamedTest, PartTarget, Selection, SpanTarget
from mutagate.source.parts import REST
from mutagate.system import files
from mutagate.system.text import truncate

_NOT_TESTED_YET = "they are new, or their function changed"
_WORK_BETWEEN_SAVES = 20  # times as long as the last save took
_LEAST_SECONDS_BETWEEN_SAVES = 2
_MOST_AUDITED_BY_A_TOOL = 3  # each costs a whole function


class VerdictStore:
    """Creating it compares the stored snapshot with the repository. Nothing is written until it is saved."""

    def __init__(self, port: Port, stored: StoreFile | None = None, *, assumes_set_up: bool = False) -> None:
        """`assumes_set_up` takes it that the files which git ignores will be built as they were before."""
        self._port = port
        self._abilities = tool_of(port).abilities(port.gate)
        self._data, self.notes = (stored, []) if stored else store_file.load(port)  # the notes are about this run alone
        data = self._data
        self._original = store_file.store_path(port).read_bytes() if data.snapshot else b""
        self._reader = FileReader(port)
        snapshot = self._reader.snapshot(data.snapshot, data.evidence.opened)
        if assumes_set_up:
            snapshot |= {file: state for file, state in data.snapshot.items() if state.is_ignored}
        self._changes = Changes.of(port, data.snapshot or snapshot, snapshot, data.evidence)
        staleness.carry_over(data, snapshot, self._changes, port)
        self._verdicts = {verdict.mutant.edit_key: verdict for verdict in data.verdicts}
        self._retest_what_is_no_longer_ignored()
        self._index = UnitIndex(snapshot)
        self._reads = Reads()
        self._tested: dict[tuple[object, ...], str] = {}  # by this run, with the reason
        self._listed_spans: set[SpanTarget] = set()
        self._last_recorded = time.monotonic()
        self._next_save = 0.0
        self._has_notes_of_this_run = False
        data.tested_units = set()

    # What is known.

    @property
    def known(self) -> store_file.Known:
        """For a plan to go by."""
        data = self._data
        return store_file.Known(data.snapshot, data.evidence, list(self._verdicts.values()), data.listed_units)

    @property
    def mutable_files(self) -> list[str]:
        return self._data.mutable_files

    @property
    def can_reuse(self) -> bool:
        return bool(self._data.environment)

    def is_current_for(self, toolchain: Toolchain) -> bool:
        """Whether the tests have passed on this very code, with this toolchain."""
        data = self._data
        return (
            data.suite_has_passed and self.can_reuse and data.environment == environment_digest(self._port, toolchain)
        )

    def mutants(self, *, with_stale: bool = False) -> list[Mutant]:
        return [verdict.mutant for verdict in self._verdicts.values() if with_stale or not verdict.stale]

    def result_with(self, fresh: ToolResult) -> ToolResult:
        """The mutants that a run has just reported, and all others whose verdicts hold."""
        reported = {mutant.edit_key for mutant in fresh.mutants}
        mutants = fresh.mutants + [mutant for mutant in self.mutants() if mutant.edit_key not in reported]
        data = self._data
        return ToolResult(
            list(map(self._naming_skipped_tests, mutants)), list(data.left_out), list(data.notes), data.tool_version
        )

    def untested_parts(self, selection: Selection) -> list[PartTarget]:
        """The selected parts that have a stale verdict, or whose mutants are not all known."""
        listed = self._data.listed_units
        places = []
        for mutant in selection.select(verdict.mutant for verdict in self._verdicts.values() if verdict.stale):
            places.append((mutant.file, mutant.start))
        for unit, file, start in self._index.whole_units_in(selection):
            if unit not in listed:
                places.append((file, start))
        for span in set(selection.span_targets) - self._listed_spans:
            if self._index.unit_at(span.file, span.end - 1) not in listed:
                places.append((span.file, span.end - 1))
        parts = (PartTarget(file, self._port.checkout[file].part_at(start)) for file, start in sorted(places))
        return list(dict.fromkeys(parts))

    def suspected_tests(self, selection: Selection) -> list[NamedTest]:
        """The tests that were edited lately, and those that killed the selected mutants last."""
        graph = self._changes.graphs[1]
        suspects = []
        for unit in sorted(self._data.edited_tests.intersection(graph.units)):
            suspects += [NamedTest(file_of_unit(unit), name) for name in graph.units[unit].names]
        for mutant in selection.select(self.mutants(with_stale=True)):
            for killer in self.likely_killers(mutant):
                units = graph.units_of_test(_name_of(killer))
                suspects += [NamedTest(file_of_unit(unit), killer.name.rpartition("::")[2]) for unit in units]
        return list(dict.fromkeys(suspects))

    def reasons_for_testing(self, mutants: Iterable[Mutant]) -> Counter[str]:
        """How many of these mutants this run has tested for each reason."""
        return Counter(self._tested[key] for key in {mutant.edit_key for mutant in mutants} if key in self._tested)

    # What has to be tested.

    def use_tool(self, toolchain: Toolchain, mutable_files: Collection[str], reads: Reads) -> None:
        """`reads` is where the run notes the files that its tests open."""
        data = self._data
        environment = environment_digest(self._port, toolchain)
        if not environment or environment != data.environment:
            self._discard("the gate's settings or the toolchain changed, or cannot be known")
            data.evidence.has_gaps = False
        data.environment, data.tool_version, data.mutable_files = environment, toolchain.version, sorted(mutable_files)
        self._reads = reads

    def require_retest(self, selection: Selection, why: str) -> None:
        for mutant in selection.select(self.mutants(with_stale=True)):
            self._verdicts[mutant.edit_key].stale = why
        for unit, _, _ in self._index.whole_units_in(selection):
            self._data.listed_units.discard(unit)

    def require_entries(self, allowlist: Allowlist) -> None:
        """A survivor that no entry excuses decides the gate, so any change calls for testing it again."""
        in_doubt = [
            verdict.mutant for verdict in self._verdicts.values() if verdict.stale_without_entry and not verdict.stale
        ]
        if not in_doubt:
            return
        index = index_mutants(self._port, in_doubt)
        for survivor in Assessment(index, allowlist.entries, self._port.gate.judge_rules()).survivors:
            verdict = self._verdicts[survivor.mutant.edit_key]
            verdict.stale = f"they have no entry, and {verdict.stale_without_entry}"

    def require_audit(self, selection: Selection) -> None:
        """If anything at all has changed, some of the kills that would be reused are tested again."""
        data, size = self._data, self._port.gate.audit
        if not data.unaudited or any(verdict.stale == AUDITED for verdict in self._verdicts.values()):
            return
        if self._abilities.narrows_to != "mutants":
            size = min(size, _MOST_AUDITED_BY_A_TOOL)
        seed = "".join(data.snapshot[file].digest for file in data.unaudited if file in data.snapshot)
        for mutant in audit_sample(selection.select(self.mutants()), size, seed):
            self._verdicts[mutant.edit_key].stale = AUDITED

    def finish_audit(self) -> None:
        """One audited kill that is gone shows that the tests depend on something that was not seen."""
        audited = [self._verdicts.get(key) for key, why in self._tested.items() if why == AUDITED]
        lost = [verdict.mutant for verdict in audited if verdict and verdict.mutant.status in UNDETECTED]
        if lost:
            changed = truncate(", ".join(self._data.unaudited), 300)
            place = self._port.checkout[lost[0].file].location(lost[0].start)
            self.notes.append(
                f"The audit found a stored kill gone, at {place}, so none was reused. Changed: {changed}."
            )
            self._discard("the audit found a stored kill to be wrong")

    def stop_reusing(self) -> None:
        self._data.environment = ""

    # These three are what an adapter sees, as `Selection.earlier`.

    def verdict_on(self, mutant: Mutant) -> Mutant | None:
        verdict = self._verdicts.get(mutant.edit_key)
        return verdict.mutant if verdict and not verdict.stale else None

    def likely_killers(self, mutant: Mutant) -> list[TestId]:
        verdict = self._verdicts.get(mutant.edit_key)
        if verdict:
            return list(verdict.last_proof)
        return self._data.former_killers.get(self._index.unit_at(mutant.file, mutant.start), [])

    def learn(self, observed: Observed) -> None:
        """A test may turn out to run changed code, or a survivor, in a way that its names do not show."""
        learning.add_observed(self._data.evidence, observed, self._index)
        earlier = [verdict for key, verdict in self._verdicts.items() if key not in self._tested and not verdict.stale]
        if not earlier:
            return
        staleness.mark_stale(earlier, self._changes)
        for verdict in earlier if observed.tests_that_ran is not None else ():
            if not verdict.stale and not set(verdict.mutant.proof) <= (observed.tests_that_ran or set()):
                verdict.stale = "their killer no longer runs"
        survivors = [verdict for verdict in earlier if verdict.stale_without_entry]
        for test, units in self._data.evidence.reach.items() if self._data.edited_tests else ():
            for edited in self._data.edited_tests.intersection(self._changes.graphs[1].units_of_test(test)):
                staleness.mark_survivors_reached_by(edited, units, survivors)

    # What a run adds.

    def record(self, mutants: Iterable[Mutant]) -> None:
        """Keeps new verdicts. Of two for one mutant, as for a file that two projects share, the worse counts."""
        fresh = [mutant for mutant in mutants if self.verdict_on(mutant) is not mutant]
        seconds = round((time.monotonic() - self._last_recorded) / max(len(fresh), 1), 4)
        self._last_recorded = time.monotonic()
        for mutant in sorted(fresh, key=severity, reverse=True):
            if mutant.file not in self._data.snapshot:
                continue
            old = self._verdicts.get(mutant.edit_key)
            why = (old.stale or "the tool tests a function as a whole") if old else _NOT_TESTED_YET
            self._tested.setdefault(mutant.edit_key, why)
            verdict = structs.replace(old, was_considered=False) if old else self._new_verdict(mutant)
            verdict.seconds = seconds
            self._set(verdict, mutant)
        if fresh:
            self._save_now_and_then()

    def finish_batch(self, selection: Selection, result: ToolResult) -> None:
        """The tool has reported all the selected mutants, so any others that are stored no longer exist."""
        data = self._data
        self.learn(Observed(result.visits))
        others = [item for item in data.left_out if item.file in data.snapshot and not _is_in(item, selection)]
        data.left_out = result.left_out + [item for item in others if item not in result.left_out]
        data.notes = list(dict.fromkeys([*(data.notes if self._has_notes_of_this_run else ()), *result.notes]))
        self._has_notes_of_this_run = True
        data.tool_version = result.tool_version or data.tool_version
        keys = {mutant.edit_key for mutant in result.mutants}
        for mutant in selection.select(self.mutants(with_stale=True)):
            if mutant.edit_key not in keys:
                del self._verdicts[mutant.edit_key]
        data.listed_units.update(unit for unit, _, _ in self._index.whole_units_in(selection))
        self._listed_spans.update(selection.span_targets)

    def finish_testing(self, selection: Selection, toolchain: Toolchain | None, *, is_whole_port: bool) -> None:
        """`toolchain` is None if the run did not have to show that the suite passes."""
        data = self._data
        data.tested_units = {unit for unit, _, _ in self._index.whole_units_in(selection)}
        for mutant in selection.select(self.mutants(with_stale=True)):
            data.tested_units.add(self._verdicts[mutant.edit_key].unit)
        if toolchain:
            data.suite_has_passed = True
            data.environment = data.environment and environment_digest(
                self._port, toolchain
            )  # it may have restored packages
        if is_whole_port:
            data.edited_tests.clear()
            data.unaudited = []
            self._note_survivors_of_the_commit()
        learning.drop_unused(data.evidence, self._verdicts.values(), self._index)
        for unit in data.former_killers.keys() - (self._index.units - data.listed_units):
            del data.former_killers[unit]

    def not_considered(self, mutants: Iterable[Mutant]) -> list[Mutant]:
        """Those that no run has yet had the chance to check with the project's own tests."""
        considered = {key for key, verdict in self._verdicts.items() if verdict.was_considered}
        return [mutant for mutant in mutants if mutant.edit_key not in considered]

    def record_check(self, checked: Mutant) -> None:
        """Keeps what the project's own tests made of a verdict that is stored already."""
        verdict = self._verdicts.get(checked.edit_key)
        if verdict is None:
            return
        if checked.status == verdict.mutant.status:  # its detail may by now be about this run's branch
            checked = structs.replace(checked, detail=verdict.mutant.detail)
        if checked.check or verdict.mutant.check:
            self._set(verdict, structs.replace(checked, is_inherited=False))
            self._save_now_and_then()

    def record_considered(self, mutants: Iterable[Mutant], notes: list[str]) -> None:
        for mutant in mutants:
            if mutant.edit_key in self._verdicts:
                self._verdicts[mutant.edit_key].was_considered = True
        self._data.notes = notes

    @property
    def has_new_verdicts(self) -> bool:
        return bool(self._tested)

    def save(self) -> None:
        started = time.monotonic()
        data, evidence = self._data, self._data.evidence
        data.verdicts = list(self._verdicts.values())
        evidence.opened |= self._reads.files
        if self._tested:
            evidence.was_watched |= self._reads.is_complete
            evidence.has_gaps |= not self._reads.is_complete
        data.snapshot |= self._reader.states_of(evidence.opened - data.snapshot.keys(), {})
        store_file.save(self._port, structs.replace(data, snapshot=self._reader.distrusting_touched(data.snapshot)))
        now = time.monotonic()
        self._next_save = now + max(_LEAST_SECONDS_BETWEEN_SAVES, _WORK_BETWEEN_SAVES * (now - started))

    def discard_this_run(self) -> None:
        """For a run that ends in an error, whose verdicts may be the error's doing."""
        if self._tested:
            files.write_atomically(store_file.store_path(self._port), self._original)

    def _save_now_and_then(self) -> None:
        if time.monotonic() >= self._next_save:
            self.save()

    def _discard(self, why: str) -> None:
        for key, verdict in self._verdicts.items():
            if key not in self._tested:
                verdict.stale = why
        self._data.listed_units.clear()
        self._listed_spans.clear()

    def _naming_skipped_tests(self, mutant: Mutant) -> Mutant:
        evidence = self._data.evidence
        if mutant.status != "no_coverage" or not evidence.skipped:
            return mutant
        unit = self._index.unit_at(mutant.file, mutant.start)
        return learning.naming_a_skipped_test(mutant, unit, evidence, self._changes.graphs[1])

    def _note_survivors_of_the_commit(self) -> None:
        git = self._port.workspace.git
        commit = None if git.problem or git.is_dirty() else git.commit_of("HEAD")
        for verdict in self._verdicts.values():
            if commit and not verdict.stale and verdict.mutant.status not in DETECTED:
                verdict.survived_at = commit

    def _retest_what_is_no_longer_ignored(self) -> None:
        rules = IgnoreRules(self._port)
        for verdict in self._verdicts.values():
            if not verdict.stale and rules.is_no_longer_ignored(verdict.mutant):
                verdict.stale = "no rule ignores them any longer"

    def _new_verdict(self, mutant: Mutant) -> StoredVerdict:
        key = self._index.unit_at(mutant.file, mutant.start)
        place = token_place(mutant, self._index.unit(key), self._port.checkout[mutant.file])
        return StoredVerdict(mutant, key, place)

    def _set(self, verdict: StoredVerdict, mutant: Mutant) -> None:
        evidence = self._data.evidence
        verdict.mutant = mutant
        verdict.stale = "the tool did not finish them" if mutant.status == "pending" else ""
        verdict.stale_without_entry = ""
        if mutant.status in DETECTED:
            verdict.survived_at = ""
            verdict.was_detected = True
            verdict.last_proof = mutant.proof or verdict.last_proof
            verdict.witnesses = self._witnesses_of(mutant)
            is_top_level = not self._index.is_function(verdict.unit)
            verdict.runs_at_start = evidence.is_traced and (is_top_level or verdict.unit in evidence.at_start)
        self._verdicts[mutant.edit_key] = verdict
        for test in (*verdict.witnesses, *mutant.killed_by, *mutant.covered_by):
            evidence.reach.setdefault(base_name(test), set()).add(verdict.unit)

    def _witnesses_of(self, detected: Mutant) -> tuple[str, ...]:
        if detected.check == "overturned":
            return ()
        if self._abilities.uses_lab:
            return tuple(dict.fromkeys(map(_name_of, detected.proof)))
        return detected.killed_by[:1] or detected.covered_by


def _name_of(test: TestId) -> str:
    return f"{test.suite}::{test.name}"


def _is_in(left_out: LeftOut, selection: Selection) -> bool:
    if left_out.file not in selection.files:
        return False
    return selection.has_whole_file(left_out.file) or selection.has_whole_part(left_out.file, left_out.scope or REST)
