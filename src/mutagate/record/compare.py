"""What changed between two runs, by mutant id and by cell."""

from msgspec import Struct

from mutagate.core.mutant import UNDETECTED_VERDICTS
from mutagate.record.schema import GateRecord, MutantRecord, RunRecord


class CellChange(Struct):
    """A parity cell whose status differs. None means that the run has no such cell."""

    scenario: str
    port: str
    server: str | None
    before: str | None
    after: str | None


class Comparison(Struct):
    """The differences in one gate."""

    name: str
    comparable: bool  # false if either run has no result for the gate
    partial: bool  # then a mutant may be added or removed only because of what the runs covered
    newly_surviving: list[MutantRecord] = []
    newly_killed: list[MutantRecord] = []
    added: list[MutantRecord] = []
    removed: list[MutantRecord] = []
    cells: list[CellChange] = []


def compare_runs(old: RunRecord, new: RunRecord) -> list[Comparison]:
    old_gates = {gate.name: gate for gate in old.gates}
    new_gates = {gate.name: gate for gate in new.gates}
    return [_compare_gates(name, old_gates.get(name), new_gates.get(name)) for name in old_gates | new_gates]


def _compare_gates(name: str, old: GateRecord | None, new: GateRecord | None) -> Comparison:
    if old is None or new is None or not (old.complete and new.complete):
        return Comparison(name, comparable=False, partial=False)
    comparison = Comparison(name, comparable=True, partial=bool(old.partial or new.partial))
    unmatched = {mutant.id: mutant for mutant in old.mutants}
    for mutant in new.mutants:
        before = unmatched.pop(mutant.id, None)
        if before is None:
            comparison.added.append(mutant)
        elif mutant.verdict in UNDETECTED_VERDICTS and before.verdict not in UNDETECTED_VERDICTS:
            comparison.newly_surviving.append(mutant)
        elif mutant.verdict == "detected" and before.verdict != "detected":
            comparison.newly_killed.append(mutant)
    comparison.removed = list(unmatched.values())
    old_cells, new_cells = _cell_statuses(old), _cell_statuses(new)
    for key in old_cells | new_cells:
        if old_cells.get(key) != new_cells.get(key):
            comparison.cells.append(CellChange(*key, before=old_cells.get(key), after=new_cells.get(key)))
    return comparison


def _cell_statuses(gate: GateRecord) -> dict[tuple[str, str, str | None], str]:
    return {(cell.scenario, cell.port, cell.server): cell.status for cell in gate.cells}
