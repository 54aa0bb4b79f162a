"""Carrying stored verdicts over to the code as it is now, and marking those that a change may affect."""

from collections.abc import Callable, Collection, Iterable
from functools import cache

from mutagate.adapters import tool_of
from mutagate.core.mutant import UNDETECTED
from mutagate.mutation.reuse.changes import Changes
from mutagate.mutation.reuse.moving import moved
from mutagate.mutation.reuse.snapshot import Snapshot, describe_unit, file_of_unit, unit_id
from mutagate.mutation.reuse.store_file import StoredVerdict, StoreFile
from mutagate.project.port import Port
from mutagate.source.units import HEADER

_MOST_FORMER_KILLERS = 5


def carry_over(stored: StoreFile, snapshot: Snapshot, changes: Changes, port: Port) -> None:
    changed_files = set(changes.files)
    kept = []
    for verdict in stored.verdicts:
        file = verdict.mutant.file
        if file not in changed_files:
            kept.append(verdict)
        elif file in snapshot and (
            mutant := moved(verdict, stored.snapshot[file], snapshot[file], port.checkout[file])
        ):
            verdict.mutant = mutant
            kept.append(verdict)
        else:
            stored.listed_units.discard(verdict.unit)
            killers = stored.former_killers.setdefault(verdict.unit, [])
            killers[:] = list(dict.fromkeys([*verdict.last_proof, *killers]))[:_MOST_FORMER_KILLERS]
    stored.verdicts = kept
    _forget_listings(stored, changes)
    stored.snapshot = snapshot
    stored.unaudited = sorted(changed_files.union(stored.unaudited))
    if changes.units:
        stored.suite_has_passed = False
        stored.edited_tests.update(changes.edited_tests)
        mark_stale(stored.verdicts, changes)
    if not tool_of(port).abilities(port.gate).traces_tests:
        survivors = [verdict for verdict in stored.verdicts if verdict.stale_without_entry]
        for test, units in changes.edited_tests.items():
            mark_survivors_reached_by(test, units, survivors)


def mark_stale(verdicts: Iterable[StoredVerdict], changes: Changes) -> None:
    if not changes.units:
        return
    cause_for_kill = kill_causes(changes)
    cause_for_unit = cache(changes.cause_for_unit)
    cause_in_test_files = cache(lambda test: changes.cause_for_test(test, changes.in_test_files))
    shared_by_tests = min(changes.shared & changes.in_test_files, default=None)
    shared, any_change = min(changes.shared, default=None), min(changes.units)
    for verdict in verdicts:
        mutant = verdict.mutant
        if mutant.status in UNDETECTED:
            verdict.stale_without_entry = verdict.stale_without_entry or _changed(any_change)
            cause = shared_by_tests or _first(map(cause_in_test_files, mutant.covered_by))
        elif mutant.status == "ignored":
            cause = shared or cause_for_unit(verdict.unit)
        elif mutant.status == "invalid":  # a type is used by code that never names it
            cause = shared or cause_for_unit(verdict.unit) or min(changes.in_declarations, default=None)
        else:
            cause = cause_for_kill(verdict)
        if cause and not verdict.stale:
            verdict.stale = _changed(cause)


def kill_causes(changes: Changes) -> Callable[[StoredVerdict], str | None]:
    """For a verdict, the change that may have taken its last kill away."""
    cause_for_test = cache(changes.cause_for_test)
    shared, any_change = min(changes.shared, default=None), min(changes.units, default=None)
    in_a_declaration = min(changes.in_declarations, default=None)

    def cause(verdict: StoredVerdict) -> str | None:
        if not verdict.witnesses:  # it took the whole suite, or the tool does not say
            return any_change
        return (
            shared
            or _first(map(cause_for_test, verdict.witnesses))
            or (verdict.runs_at_start and in_a_declaration)
            or None
        )

    return cause


def mark_survivors_reached_by(test: str, units: Collection[str], verdicts: Iterable[StoredVerdict]) -> None:
    for verdict in verdicts:
        if verdict.stale_without_entry and verdict.unit in units and not verdict.stale:
            verdict.stale = _changed(test)


def _changed(unit: str) -> str:
    return f"{describe_unit(unit)} changed"


def _first(causes: Iterable[str | None]) -> str | None:
    return next(filter(None, causes), None)


def _forget_listings(stored: StoreFile, changes: Changes) -> None:
    """A suppression comment or a build tag, or the tool's own config, changes which mutants there are."""
    if not changes.shared.isdisjoint(changes.in_test_files):
        stored.listed_units.clear()
    for unit in list(stored.listed_units):
        file = file_of_unit(unit)
        if unit in changes.units or unit_id(file, HEADER) in changes.units:
            stored.listed_units.remove(unit)
