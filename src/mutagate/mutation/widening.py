"""Widening a selection to what an outside tool can be asked for."""

from mutagate.adapters import tool_of
from mutagate.project.port import Port
from mutagate.project.selection import FileTarget, PartTarget, Selection, SpanTarget, Target
from mutagate.source.file import Source
from mutagate.source.parts import REST
from mutagate.source.units import split_into_units


def as_the_tool_tests(port: Port, selection: Selection) -> Selection:
    """A tool takes only the mutants that lie wholly in a range, so it gets whole functions and declarations."""
    narrows_to = tool_of(port).abilities(port.gate).narrows_to
    if narrows_to == "mutants" or selection.is_everything:
        return selection
    targets: list[Target] = []
    for file in selection.files:
        source = port.checkout[file]
        parts = selection.part_names(file)
        declarations = _declarations_around(source, selection.statements_alone_in(file, REST))
        if narrows_to != "functions" or (source.parts.keys() == set(parts) and not declarations):
            targets.append(FileTarget(file))
            continue
        targets += [PartTarget(file, part) for part in parts if part != REST or not declarations]
        targets += declarations
    return Selection(port.checkout, targets)


def _declarations_around(source: Source, statements: list[SpanTarget]) -> list[SpanTarget]:
    """The statements, and the top-level declarations that hold them. Empty if one of those cannot be told."""
    units = split_into_units(source, is_test_file=False) if statements else None
    if not units:
        return []
    spans = list(statements)
    for statement in statements:
        holders = [unit for unit in units.values() if unit.offset_of(statement.end - 1) is not None]
        if not holders:
            return []
        spans += [SpanTarget(source.file, REST, start, end) for start, end in holders[0].spans]
    return list(dict.fromkeys(spans))
