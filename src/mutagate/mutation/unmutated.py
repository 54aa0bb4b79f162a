"""The files and functions of the perimeter that have no mutant."""

from bisect import bisect_left
from collections import defaultdict

from mutagate.adapters import tool_of
from mutagate.core.mutant import LeftOut, Mutant
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.source.file import Source
from mutagate.source.outline import Region


def find_left_out(port: Port, selection: Selection, mutants: list[Mutant], known: list[LeftOut]) -> list[LeftOut]:
    """`known` holds the reasons that the tool gave."""
    hint = tool_of(port).unmutated_hint
    file_reasons = {item.file: item.reason for item in known if item.scope is None}
    offsets: dict[str, list[int]] = defaultdict(list)
    for mutant in mutants:
        offsets[mutant.file].append(mutant.start)
    left_out = []
    for file in sorted(selection.files):
        source = port.checkout[file]
        if not offsets[file] and selection.has_whole_file(file):
            if source.code_lines:
                left_out.append(LeftOut(file, None, file_reasons.get(file, hint)))
            continue
        for function in _functions_without_mutants(source, sorted(offsets[file])):
            if selection.contains(file, function.start):
                left_out.append(LeftOut(file, function.name, hint))
    return left_out


def _functions_without_mutants(source: Source, offsets: list[int]) -> list[Region]:
    """Only the outermost of nested ones."""
    functions = []
    done = 0
    for region in source.outline.regions:
        has_mutant = bisect_left(offsets, region.start) < bisect_left(offsets, region.end)
        if region.kind == "function" and region.start >= done and not has_mutant:
            functions.append(region)
            done = region.end
    return functions
