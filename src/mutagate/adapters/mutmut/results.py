"""Reading a `mutants/` folder in bulk."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, structs

from mutagate.adapters.report_checks import reported_source, stale_report
from mutagate.core.mutant import Mutant, Status, ToolResult, Visit
from mutagate.engines.python.listing.diff import change_between
from mutagate.project.port import Port
from mutagate.source.file import Source
from mutagate.source.text import decode
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError

STATS = "mutmut-stats.json"

# mutmut calls every other code suspicious, or a segfault.
_STATUSES: dict[int | None, Status] = {
    **dict.fromkeys((1, 3), "killed"),
    **dict.fromkeys((5, 33), "no_coverage"),
    **dict.fromkeys((24, -24, 36, 152, 255), "timeout"),
    **dict.fromkeys((None, 2), "pending"),
    0: "survived",
    34: "ignored",
    37: "invalid",
}


class _Meta(Struct):
    """The file <source>.meta, with the exit code of the tests for each mutant."""

    exit_code_by_key: dict[str, int | None]


class _Spans(Struct):
    """The file <source>.spans, with the first and last line of each generated function."""

    spans: dict[str, tuple[int, int]]


class _Stats(Struct):
    """The file that says which tests reach each function."""

    tests_by_mangled_function_name: dict[str, list[str]] = {}


def read_results(port: Port, folder: Path, killers: Mapping[str, str]) -> ToolResult:
    if not (folder / STATS).is_file():
        message = f"{folder}: no mutmut report, as {STATS} is missing. Name the `mutants` folder of a full run."
        raise MutagateError(Code.NO_REPORT, message)
    tests = files.read_json(folder / STATS, _Stats, "mutmut report").tests_by_mangled_function_name
    result = ToolResult()
    for meta in sorted(folder.rglob("*.py.meta")):
        exit_codes = files.read_json(meta, _Meta, "mutmut report").exit_code_by_key
        if not exit_codes:
            continue
        copy = meta.with_suffix("")
        source = reported_source(port, port.workdir / copy.relative_to(folder), meta)
        instrumented = _InstrumentedFile(copy, source)
        for name, exit_code in exit_codes.items():
            mutant = instrumented.mutant(name, exit_code)
            if mutant is None:
                continue
            covering = tuple(sorted(tests.get(name.partition("__mutmut_")[0], ())))
            result.visits.append(Visit(source.file, mutant.start, covering))
            if mutant.status != "killed":
                mutant.covered_by = covering
            elif name in killers:
                mutant.killed_by = (killers[name],)
            result.mutants.append(mutant)
        for scope in sorted(instrumented.redefined):
            note = f"{source.file}: `{scope}` is defined more than once, and mutmut tests only the last definition."
            result.notes.append(note)
    return result


class _InstrumentedFile:
    """mutmut's copy of a source file, which holds one function for each mutant."""

    def __init__(self, copy: Path, source: Source) -> None:
        self._copy = copy
        self._source = source
        self._lines = decode(files.read_bytes(copy, files.MAX_REPORT_BYTES)).split("\n")
        self._spans = files.read_json(copy.with_name(f"{copy.name}.spans"), _Spans, "mutmut report").spans
        self._originals: dict[str, tuple[str, int]] = {}
        self.redefined: set[str] = set()

    def mutant(self, name: str, exit_code: int | None) -> Mutant | None:
        """None for a mutant of a function that a later one of the same name replaces."""
        generated = name.rpartition(".")[2]
        mangled = generated.rpartition("__mutmut_")[0]
        scope = mangled[2:].replace("ǁ", ".")
        try:
            if self._spans[generated] < self._spans[f"{mangled}__mutmut_orig"]:
                self.redefined.add(scope)
                return None
            if mangled not in self._originals:
                text = self._function_text(f"{mangled}__mutmut_orig", scope)
                self._originals[mangled] = text, self._offset_in_source(text, scope)
            original, offset = self._originals[mangled]
            change = change_between(original, self._function_text(generated, scope))
        except (KeyError, IndexError, ValueError):
            message = f"{self._copy}: the mutmut report is cut short at `{name}`. Run mutmut again."
            raise MutagateError(Code.INVALID_REPORT, message) from None
        mutant = Mutant(
            file=self._source.file,
            start=offset + change.start,
            end=offset + change.end,
            mutator=change.mutator,
            replacement=change.replacement,
            status=_STATUSES.get(exit_code, "crashed"),
            name=name,
        )
        if former := change.former:
            mutant.former = structs.replace(former, start=offset + former.start, end=offset + former.end)
        if mutant.status == "crashed":
            mutant.detail = f"the tests exited with {exit_code}"
        return mutant

    def _offset_in_source(self, text: str, scope: str) -> int:
        """Where the last definition of `scope` that has exactly this text starts."""
        source = self._source
        if not source.outline.parses and text in source.text:  # syntax that is newer than our grammar
            return source.text.rindex(text)
        for region in reversed(source.scopes.get(scope, [])):
            start = source.text.find("def", region.start)
            rest_of_definition = source.code[start + len(text) : region.end]
            if start >= 0 and source.text.startswith(text, start) and not rest_of_definition.strip():
                return start
        raise stale_report(self._copy, f"its source of `{scope}` differs from {source.file} on disk")

    def _function_text(self, generated: str, scope: str) -> str:
        """A generated function from its `def` on, under its real name."""
        first, last = self._spans[generated]
        text = "\n".join(self._lines[first - 1 : last])
        start = text.rindex("def", 0, text.index(generated))
        return text[start:].replace(generated, scope.rpartition(".")[2], 1).rstrip()
