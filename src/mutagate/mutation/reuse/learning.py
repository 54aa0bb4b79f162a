"""Turning what an engine observed into evidence about units, and dropping what no verdict needs any longer."""

from collections.abc import Iterable

from msgspec import structs

from mutagate.core.mutant import Mutant
from mutagate.core.observation import WHOLE_FILE, Observed
from mutagate.mutation.reuse.evidence import Evidence
from mutagate.mutation.reuse.graph import Graph, base_name
from mutagate.mutation.reuse.snapshot import UnitIndex
from mutagate.mutation.reuse.store_file import StoredVerdict
from mutagate.system.text import truncate


def add_observed(evidence: Evidence, observed: Observed, index: UnitIndex) -> None:
    for file, offset, tests in observed.visits:
        units = index.units_of(file) if offset == WHOLE_FILE else [index.unit_at(file, offset)]
        for test in tests:
            evidence.reach.setdefault(base_name(test), set()).update(units)
    for file, offset, _ in observed.at_start:
        if offset == WHOLE_FILE:
            evidence.at_start.update(index.units_of(file))
        elif index.is_function(unit := index.unit_at(file, offset)):
            evidence.at_start.add(unit)
    if observed.tests_that_ran is not None:
        evidence.is_traced = True
        evidence.skipped.clear()
    evidence.skipped.update(observed.skipped)


def drop_unused(evidence: Evidence, verdicts: Iterable[StoredVerdict], index: UnitIndex) -> None:
    """Keeps the store from growing with tests and units that are gone."""
    tests: set[str] = set()
    for verdict in verdicts:
        tests.update(verdict.witnesses, verdict.mutant.covered_by)
    used = set(map(base_name, tests))
    for test, units in list(evidence.reach.items()):
        if test in used:
            units.intersection_update(index.units)
        else:
            del evidence.reach[test]
    evidence.at_start &= index.units


def naming_a_skipped_test(uncovered: Mutant, unit: str, evidence: Evidence, graph: Graph) -> Mutant:
    """The mutant with a remark, if a test that was skipped names its code."""
    for test, reason in evidence.skipped.items():
        if graph.reached_from(graph.units_of_test(test), frozenset([unit])):
            detail = f"no test reaches it, and {test} was skipped: {truncate(reason, 200)}"
            return structs.replace(uncovered, detail=detail)
    return uncovered
