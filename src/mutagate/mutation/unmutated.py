"""The code of the perimeter that has no mutant."""

from bisect import bisect_left
from collections import defaultdict

from mutagate.core.mutant import LeftOut, Mutant
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.source.outline import Region
from mutagate.source.statements import logic_offsets

_NO_KNOWN_REASON = "the tool made no mutant of it"
_NONE_COMPILES = "none of its mutants compiles"
NO_MUTANT = "NoMutant"  # the mutator of the stand-in for a function that has none


class UnmutatedCode:
    """What a run's selection holds besides the code that its mutants are in."""

    def __init__(self, port: Port, selection: Selection, mutants: list[Mutant], known: list[LeftOut]) -> None:
        """`known` holds the tool's reasons. One for a whole file also serves each function in it."""
        self._port = port
        self._selection = selection
        self._known = known
        self._reasons = {(item.file, item.scope): item.reason for item in reversed(known) if item.lines is None}
        self._offsets: dict[str, list[int]] = defaultdict(list)
        self._valid_offsets: dict[str, list[int]] = defaultdict(list)
        for mutant in sorted(mutants, key=lambda mutant: mutant.start):
            self._offsets[mutant.file].append(mutant.start)
            if mutant.status != "invalid":
                self._valid_offsets[mutant.file].append(mutant.start)

    def left_out(self) -> list[LeftOut]:
        left_out = []
        for file in sorted(self._selection.files):
            functions = [self._function_left_out(file, region) for region in self._functions(file, self._valid_offsets)]
            if self._offsets[file] or not self._selection.has_whole_file(file):
                left_out += functions
            elif self._port.checkout[file].code_lines:
                reasons = {item.reason for item in functions}
                left_out.append(LeftOut(file, None, reasons.pop() if len(reasons) == 1 else self._reason(file, None)))
        for item in self._known:
            if item.lines and item not in left_out and self._is_selected(item.file, item.lines[0]):
                left_out.append(item)
        return left_out

    def stand_ins(self) -> list[Mutant]:
        """One for each function that has logic and no mutant. It needs an entry, as a survivor does.

        Its span is the whole function, so any change to the function calls for a new entry.
        """
        stand_ins = []
        for file in self._selection.files:
            functions = self._functions(file, self._offsets)
            logic = self._logic_that_needs_mutants(file) if functions else []
            for function in functions:
                if _any_within(logic, *function.body):
                    reason = self._reason(file, function.name)
                    stand_ins.append(Mutant(file, function.start, function.end, NO_MUTANT, "", "unmutated", reason))
        return stand_ins

    def statement_counts(self) -> tuple[int, int]:
        """How many statements are selected, and how many lie in a function or top level with no valid mutant."""
        total = unmutated = 0
        for file in self._selection.files:
            source = self._port.checkout[file]
            mutated_scopes = set(map(source.scope_at, self._valid_offsets[file]))
            for offset in source.outline.statements:
                if self._selection.has_whole_part_at(file, offset):
                    total += 1
                    unmutated += source.scope_at(offset) not in mutated_scopes
        return total, unmutated

    def _logic_that_needs_mutants(self, file: str) -> list[int]:
        source = self._port.checkout[file]
        logic = logic_offsets(file, source.text)
        for item in self._known:
            if item.file == file and item.needs_no_mutant:
                first, last = item.lines or (1, len(source.lines))
                logic = [offset for offset in logic if not first <= source.line_of(offset) + 1 <= last]
        return logic

    def _function_left_out(self, file: str, function: Region) -> LeftOut:
        source = self._port.checkout[file]
        has_mutants = _any_within(self._offsets[file], function.start, function.end)
        left_out = LeftOut(file, function.name, _NONE_COMPILES if has_mutants else self._reason(file, function.name))
        if len(source.scopes[function.name]) > 1:  # an overload is known by its lines
            left_out.lines = source.line_of(function.start) + 1, source.line_of(function.end) + 1
        return left_out

    def _reason(self, file: str, scope: str | None) -> str:
        return self._reasons.get((file, scope)) or self._reasons.get((file, None), _NO_KNOWN_REASON)

    def _is_selected(self, file: str, line: int) -> bool:
        return file in self._selection.files and self._selection.contains(
            file, self._port.checkout[file].line_starts[line - 1]
        )

    def _functions(self, file: str, offsets: dict[str, list[int]]) -> list[Region]:
        """The selected functions that hold none of the offsets; of nested ones, only the outermost."""
        functions = []
        done = 0
        for region in self._port.checkout[file].outline.regions:
            if region.kind != "function" or region.start < done or _any_within(offsets[file], region.start, region.end):
                continue
            done = region.end
            if self._selection.has_whole_part_at(file, region.start):
                functions.append(region)
        return functions


def _any_within(sorted_offsets: list[int], start: int, end: int) -> bool:
    return bisect_left(sorted_offsets, start) < bisect_left(sorted_offsets, end)
