"""Carrying stored verdicts over to the code as it is now, and marking those that a change may affect."""

from collections.abc import Collection, Iterable
from functools import cache

from msgspec import structs

from mutagate.core.mutant import UNDETECTED, Mutant
from mutagate.mutation.reuse.changes import Changes
from mutagate.mutation.reuse.snapshot import Snapshot, describe_unit, file_of_unit, unit_id
from mutagate.mutation.reuse.store_file import StoredVerdict, StoreFile
from mutagate.source.outline import Span
from mutagate.source.units import HEADER, Unit

_MOST_FORMER_KILLERS = 5


def carry_over(stored: StoreFile, snapshot: Snapshot, changes: Changes, *, tests_will_be_traced: bool) -> None:
    kept = []
    for verdict in stored.verdicts:
        if moved := _moved(verdict, stored.snapshot, snapshot):
            verdict.mutant = moved
            kept.append(verdict)
            continue
        stored.listed_units.discard(verdict.unit)
        killers = stored.former_killers.setdefault(verdict.unit, [])
        killers[:] = list(dict.fromkeys([*verdict.last_proof, *killers]))[:_MOST_FORMER_KILLERS]
    stored.verdicts = kept
    _forget_listings(stored, snapshot, changes)
    stored.snapshot = snapshot
    if changes.units:
        stored.suite_has_passed = False
        stored.edited_tests.update(changes.edited_tests)
        mark_stale(stored.verdicts, changes)
    if not tests_will_be_traced:
        survivors = [verdict for verdict in stored.verdicts if verdict.stale_without_entry]
        for test, units in changes.edited_tests.items():
            mark_survivors_reached_by(test, units, survivors)


def mark_stale(verdicts: Iterable[StoredVerdict], changes: Changes) -> None:
    if not changes.units:
        return
    cause_for_test = cache(changes.cause_for_test)
    cause_for_unit = cache(changes.cause_for_unit)
    cause_in_test_files = cache(lambda test: changes.cause_for_test(test, changes.in_test_files))
    shared_by_tests = min(changes.shared & changes.in_test_files, default=None)
    shared, any_change = min(changes.shared, default=None), min(changes.units)
    for verdict in verdicts:
        mutant = verdict.mutant
        if mutant.status in UNDETECTED:
            verdict.stale_without_entry = verdict.stale_without_entry or _changed(any_change)
            cause = shared_by_tests or _first(map(cause_in_test_files, mutant.covered_by))
        elif mutant.status in ("invalid", "ignored"):
            cause = shared or cause_for_unit(verdict.unit)
        elif tests := mutant.killed_by[:1] or mutant.covered_by:
            cause = shared or _first(map(cause_for_test, tests))
        else:
            cause = any_change
        if cause and not verdict.stale:
            verdict.stale = _changed(cause)


def mark_survivors_reached_by(test: str, units: Collection[str], verdicts: Iterable[StoredVerdict]) -> None:
    for verdict in verdicts:
        if verdict.stale_without_entry and verdict.unit in units and not verdict.stale:
            verdict.stale = _changed(test)


def _changed(unit: str) -> str:
    return f"{describe_unit(unit)} changed"


def _first(causes: Iterable[str | None]) -> str | None:
    return next(filter(None, causes), None)


def _forget_listings(stored: StoreFile, snapshot: Snapshot, changes: Changes) -> None:
    """A suppression comment or a build tag, or the tool's own config, changes which mutants there are."""
    if any(unit in changes.in_test_files for unit in changes.shared):
        stored.listed_units.clear()
    changed_files = {file for file, state in stored.snapshot.items() if snapshot.get(file) != state}
    numbered_files = {item.file for item in stored.left_out if item.lines} & changed_files
    for unit in list(stored.listed_units):
        file = file_of_unit(unit)
        if unit in changes.units or unit_id(file, HEADER) in changes.units or file in numbered_files:
            stored.listed_units.remove(unit)


def _moved(verdict: StoredVerdict, old: Snapshot, new: Snapshot) -> Mutant | None:
    """The mutant at its new offsets. None if its unit or its file's header changed."""
    mutant = verdict.mutant
    before, after = old[mutant.file], new.get(mutant.file)
    if after is None:
        return None
    if before.digest == after.digest:
        return mutant
    key = verdict.unit.partition("\0")[2]
    for name in (key, HEADER):
        if name not in after.units or before.units[name].digest != after.units[name].digest:
            return None
    span = _moved_span(mutant.start, mutant.end, before.units[key], after.units[key])
    if span is None or (span[1] - span[0] != mutant.end - mutant.start and "\n" in mutant.replacement):
        return None  # the replacement may repeat a comment that has changed
    former = mutant.former
    if former:
        former_span = _moved_span(former.start, former.end, before.units[key], after.units[key])
        if former_span is None:
            return None
        former = structs.replace(former, start=former_span[0], end=former_span[1])
    return structs.replace(mutant, start=span[0], end=span[1], former=former)


def _moved_span(start: int, end: int, before: Unit, after: Unit) -> Span | None:
    first, last = before.offset_of(start), before.offset_of(max(start, end - 1))
    if first is None or last is None:
        return None
    if start == end:
        return after.position_of(first), after.position_of(first)
    return after.position_of(first), after.position_of(last) + 1
