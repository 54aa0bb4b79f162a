"""The changes to source files that hide code from the tool."""

import re
from collections import Counter
from collections.abc import Iterator

from mutagate.adapters import tool_of
from mutagate.core.mutant import LeftOut
from mutagate.mutation.planning import can_mutate
from mutagate.project.port import Port
from mutagate.record.schema import GateRecord, Weakening
from mutagate.source.file import Source
from mutagate.source.statements import logic_offsets
from mutagate.source.text import decode, squeeze
from mutagate.system.git import Change
from mutagate.triage.noise import GENERATED_MARK

_GENERATED = rf"{GENERATED_MARK}|\[GeneratedCode\b"


class SourceChanges:
    """The source files of a port that differ from the merge base."""

    def __init__(self, port: Port, base: str, changes: list[Change]) -> None:
        self._port = port
        self._tool = tool_of(port)
        self._changes = changes
        self._old: dict[str, Source] = {}  # by today's name; empty for a new file
        for change in changes:
            if port.checkout.find(change.path) and can_mutate(port, change.path):
                data = port.workspace.git.show(base, change.renamed_from or change.path)
                self._old[change.path] = Source(change.path, decode(data or b""))

    def weakenings(self, gate: GateRecord) -> Iterator[Weakening]:
        for file, old in self._old.items():
            yield from self._new_marks(old, self._port.checkout[file])
        yield from self._moved_out_of_the_perimeter()
        for item in gate.left_out:
            if item.file in self._old and (line := self._line_if_changed(item)):
                what = f"`{item.scope}`" if item.scope else "this file"
                if item.lines:
                    what = "lines {}-{}".format(*item.lines)
                message = f"changed code is left out: {what} ({item.reason})"
                yield Weakening(gate.name, "left out", item.file, line, message)

    def _new_marks(self, old: Source, new: Source) -> Iterator[Weakening]:
        gate = self._port.name
        for line in _new_lines_with(self._tool.suppression, old, new):
            yield Weakening(gate, "suppression", new.file, line + 1, "turns mutants off", (f"+ {new.lines[line]}",))
        for line in _new_lines_with(self._tool.suppression_end, new, old):
            message = "no longer turns mutants on again"
            yield Weakening(gate, "suppression", new.file, 1, message, (f"- {old.lines[line]}",))
        for line in _new_lines_with(_GENERATED, old, new):
            message = "marks the file as generated, which tools do not mutate"
            yield Weakening(gate, "generated code", new.file, line + 1, message, (f"+ {new.lines[line]}",))

    def _moved_out_of_the_perimeter(self) -> Iterator[Weakening]:
        suffixes = self._tool.sources.suffixes or ("",)
        for path, old_path in self._changes:
            was_inside = old_path and old_path.endswith(suffixes) and self._port.covers(old_path)
            if was_inside and not self._port.covers(path):
                yield Weakening(self._port.name, "left out", path, 1, f"moves {old_path} out of the perimeter")

    def _line_if_changed(self, item: LeftOut) -> int | None:
        """Where code that is left out starts, if the branch changed it and it has any logic."""
        old, new = self._old[item.file], self._port.checkout[item.file]
        if item.lines:
            first, last = item.lines
            return None if squeeze("\n".join(new.lines[first - 1 : last])) in squeeze(old.text) else first
        scope = item.scope or ""
        if scope not in new.scopes or _definition(old, scope) == _definition(new, scope):
            return None
        logic = logic_offsets(new.file, new.text)
        for region in new.scopes[scope]:
            if any(region.start <= offset < region.end for offset in logic):
                return new.line_of(region.start) + 1
        return None


def _new_lines_with(pattern: str | None, old: Source, new: Source) -> Iterator[int]:
    if pattern is None:
        return
    mark = re.compile(pattern)
    unchanged = Counter(squeeze(text) for text in old.lines if mark.search(text))
    for line, text in enumerate(new.lines):
        if mark.search(text):
            unchanged[squeeze(text)] -= 1
            if unchanged[squeeze(text)] < 0:
                yield line


def _definition(source: Source, scope: str) -> str:
    """Its code, with the decorators above it."""
    text = ""
    for region in source.scopes.get(scope, []):
        first = source.line_of(region.start)
        while first > 0 and source.lines[first - 1].lstrip().startswith(("@", "[", "#[")):
            first -= 1
        text += squeeze(source.code[source.line_starts[first] : region.end])
    return text
