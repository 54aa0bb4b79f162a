"""The cells of a parity gate, as one table for each scenario."""

from collections.abc import Iterator
from typing import NamedTuple

from mutagate.record.schema import Cell, GateRecord
from mutagate.system.text import pluralize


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
        text += f", {cell.should_passed} of {cell.should_total} optional checks met"
    if cell.kind in ("suite", "generated") and cell.evidence:
        text += f" ({cell.evidence})"
    return text


def cell_details(cell: Cell) -> list[str]:
    """A difference that comes in several cases or steps is given once."""
    reason = cell.reason
    if cell.runs > 1:
        reason += f" ({cell.passes} of {cell.runs} runs passed)"
    lines = reason.split("\n")
    sources: dict[str, list[str]] = {}
    for field in cell.differences:
        difference = f"{field.path or '(all)'}: expected {field.expected}, got {field.actual}"
        if field.input:
            difference = f"for {field.input}, {difference}"
        sources.setdefault(difference, []).append(field.source)
    for difference, (first, *others) in sources.items():
        lines.append(f"{difference}, by {first}" + (f" and {len(others)} more" if others else ""))
    if cell.differences_cut:
        lines.append(f"… and {pluralize(cell.differences_cut, 'more difference')}")
    return lines


def failures(matrix: Matrix) -> Iterator[str]:
    """What is wrong with the cells that did not pass: each cause once, after the names of its cells."""
    cells_by_cause: dict[str, list[str]] = {}
    for cell in matrix.cells:
        if cell.status != "passed":
            cells_by_cause.setdefault("\n".join(cell_details(cell)), []).append(cell.label)
    for cause, names in cells_by_cause.items():
        yield f"{', '.join(names)}: {cause}"


def _title(cell: Cell) -> str:
    about = [cell.kind]
    if cell.kind == "live":
        about.append("clients down and servers across")
    elif cell.kind == "corpus":
        about.append(cell.evidence)
    if cell.informational:
        about.append("informational")
    return f"{cell.scenario} ({', '.join(about)})"
