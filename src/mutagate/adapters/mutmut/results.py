"""Reading a `mutants/` folder in bulk."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from mutagate.adapters.base import reported_file
from mutagate.adapters.mutmut.diff import change_between
from mutagate.core.mutant import Mutant, Status, ToolResult
from mutagate.project.port import Port
from mutagate.source.file import Source
from mutagate.source.text import decode
from mutagate.system import files
from mutagate.system.errors import MutagateError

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
    exit_code_by_key: dict[str, int | None]


class _Spans(Struct):
    spans: dict[str, tuple[int, int]]


class _Stats(Struct):
    tests_by_mangled_function_name: dict[str, list[str]] = {}


def read_results(port: Port, folder: Path, killers: Mapping[str, str]) -> ToolResult:
    if not (folder / STATS).is_file():
        raise MutagateError(
            f"{folder}: no mutmut report, as {STATS} is missing. Name the `mutants` folder of a full run."
        )
    tests = files.read_json(folder / STATS, _Stats, "mutmut report").tests_by_mangled_function_name
    findings = ToolResult()
    for meta in sorted(folder.rglob("*.py.meta")):
        exit_codes = files.read_json(meta, _Meta, "mutmut report").exit_code_by_key
        if not exit_codes:
            continue
        copy = meta.with_suffix("")
        source = port.checkout[reported_file(port, port.workdir / copy.relative_to(folder), meta)]
        functions = _Functions(copy, source)
        for name, exit_code in exit_codes.items():
            mutant = functions.mutant(name, _STATUSES.get(exit_code, "crashed"))
            if mutant is None:
                continue
            mutant.killed_by = (killers[name],) if name in killers and mutant.status == "killed" else ()
            if mutant.status == "crashed":
                mutant.detail = f"the tests exited with {exit_code}"
            if mutant.status != "killed":
                mutant.covered_by = tuple(sorted(tests.get(name.partition("__mutmut_")[0], ())))
            findings.mutants.append(mutant)
        findings.notes += [
            f"{source.file}: `{scope}` is defined more than once, and mutmut tests only the last definition."
            for scope in functions.redefined
        ]
    return findings


class _Functions:
    """The functions of one instrumented file, traced back to its source."""

    def __init__(self, copy: Path, source: Source) -> None:
        self._copy = copy
        self._source = source
        self._lines = decode(files.read_bytes(copy, files.MAX_REPORT_BYTES)).split("\n")
        self._spans = files.read_json(copy.with_name(f"{copy.name}.spans"), _Spans, "mutmut report").spans
        self._originals: dict[str, tuple[str, int]] = {}
        self.redefined: dict[str, None] = {}

    def mutant(self, name: str, status: Status) -> Mutant | None:
        generated = name.rpartition(".")[2]
        mangled = generated.rpartition("__mutmut_")[0]
        scope = mangled[2:].replace("ǁ", ".")
        try:
            if self._spans[generated] < self._spans[f"{mangled}__mutmut_orig"]:
                self.redefined[scope] = None
                return None
            if mangled not in self._originals:
                self._originals[mangled] = self._original(mangled, scope)
            original, offset = self._originals[mangled]
            change = change_between(original, self._text(generated, scope))
        except (KeyError, IndexError, ValueError):
            raise MutagateError(
                f"{self._copy}: the mutmut report is cut short at `{name}`. Run mutmut again."
            ) from None
        start, end = offset + change.start, offset + change.end
        return Mutant(self._source.file, start, end, change.mutator, change.replacement, status, name=name)

    def _original(self, mangled: str, scope: str) -> tuple[str, int]:
        text = self._text(f"{mangled}__mutmut_orig", scope)
        source = self._source
        regions = source.scopes.get(scope, [])
        starts = [start for region in regions if (start := source.text.find("def", region.start)) >= 0]
        ends = dict(zip(starts, (region.end for region in regions), strict=False))
        if not source.outline.parses:  # syntax that is newer than our grammar
            ends |= {found.start(): 0 for found in re.finditer(re.escape(text), source.text)}
        same = [
            at
            for at, end in ends.items()
            if source.text.startswith(text, at) and not source.code[at + len(text) : end].strip()
        ]
        if not same:
            raise MutagateError(
                f"{self._copy}: its source of `{scope}` differs from {source.file} on disk, so the report is old. "
                "Run mutmut again."
            )
        return text, same[-1]

    def _text(self, generated: str, scope: str) -> str:
        """A generated function from its `def` on, under its real name."""
        first, last = self._spans[generated]
        text = "\n".join(self._lines[first - 1 : last])
        start = text.rindex("def", 0, text.index(generated))
        return text[start:].replace(generated, scope.rpartition(".")[2], 1).rstrip()
