"""Widening a selection to what an outside tool can be asked for."""

import re

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.project.port import Port
from mutagate.project.selection import FileTarget, PartTarget, Selection, SpanTarget, Target
from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.parts import REST
from mutagate.source.units import split_into_units

# StrykerJS replaces parts of these, and never one as a whole.
_NEVER_REPLACED = re.compile(r"program|(export|if|try|switch)_statement|(class|switch)_body|\w*class_declaration")


def as_the_tool_tests(port: Port, selection: Selection) -> Selection:
    """A tool takes only the mutants that lie wholly in a range, so a statement comes with the code around it."""
    narrows_to = tool_of(port).abilities(port.gate).narrows_to
    if narrows_to == "mutants" or selection.is_everything:
        return selection
    targets: list[Target] = []
    for file in selection.files:
        source = port.checkout[file]
        parts = selection.part_names(file)
        spans: list[SpanTarget] = []
        if narrows_to == "ranges":
            for part in parts:
                for statement in selection.statements_alone_in(file, part):
                    spans += [statement, with_whole_nodes(source, statement)]
        else:
            spans = _declarations_around(source, selection.statements_alone_in(file, REST))
        if narrows_to in ("files", "nothing") or (source.parts.keys() == set(parts) and not spans):
            targets.append(FileTarget(file))
            continue
        narrowed_parts = {span.part for span in spans}
        targets += [PartTarget(file, part) for part in parts if part not in narrowed_parts]
        targets += dict.fromkeys(spans)
    return Selection(port.checkout, targets)


def with_whole_nodes(source: Source, statement: SpanTarget) -> SpanTarget:
    """The statement, up to the end of every block or expression that starts in it."""
    language = language_of(source.file)
    if language is None:
        return structs.replace(statement, end=len(source.text))
    end = statement.end
    pending = [language.parse(source.text)]
    while pending:
        node = pending.pop()
        if node.start_byte >= statement.end or node.end_byte <= end:
            continue
        if node.start_byte >= statement.start and not _NEVER_REPLACED.fullmatch(node.type):
            end = node.end_byte
        else:
            pending += node.children
    return structs.replace(statement, end=end)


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
