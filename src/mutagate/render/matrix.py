"""The cells of a parity gate, as one table for each scenario."""

from collections.abc import Iterator
from typing import NamedTuple

from mutagate.record.schema import Cell, GateRecord


class Matrix(NamedTuple):
    """The cells of one scenario. In a live scenario each client has a row; any other has one row with no name."""

    title: str
    columns: list[str]
    rows: dict[str, list[Cell]]
    cells: list[Cell]


def matrices(gate: GateRecord) -> Iterator[Matrix]:
    by_scenario: dict[str, list[Cell]] = {}
    for cell in gate.cells:
        by_scenario.setdefault(cell.scenario, []).append(cell)
    for cells in by_scenario.values():
        rows: dict[str, list[Cell]] = {}
        for cell in cells:
            rows.setdefault(cell.port if cell.server else "", []).append(cell)
        columns = list(dict.fromkeys(cell.server or cell.port for cell in cells))
        yield Matrix(_title(cells[0]), columns, rows, cells)


def cell_text(cell: Cell) -> str:
    text: str = cell.status
    if cell.runs > 1:
        text += f" {cell.passes}/{cell.runs}"
    if cell.should_passed < cell.should_total:
        text += f" should {cell.should_passed}/{cell.should_total}"
    if cell.kind == "suite" and cell.evidence:
        text += f" ({cell.evidence})"
    return text


def cell_details(cell: Cell) -> list[str]:
    reason = cell.reason
    if cell.runs > 1:
        reason += f" ({cell.passes} of {cell.runs} runs passed)"
    lines = reason.split("\n")
    for field in cell.differences:
        lines.append(f"{field.path or '(all)'}: expected {field.expected}, got {field.actual}, by {field.source}")
    return lines


def _title(cell: Cell) -> str:
    about = [cell.kind]
    if cell.kind == "live":
        about.append("clients down and servers across")
    elif cell.kind == "corpus":
        about.append(cell.evidence)
    if cell.informational:
        about.append("informational")
    return f"{cell.scenario} ({', '.join(about)})"
