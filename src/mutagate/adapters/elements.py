"""Reading the mutation-testing-report-schema, as leniently as its emitters need and no more."""

import re
from collections import Counter
from pathlib import Path, PurePosixPath

from msgspec import Struct

from mutagate.adapters.base import known_status
from mutagate.core.mutant import LeftOut, Mutant, Status, ToolResult
from mutagate.project.port import Port
from mutagate.source import positions
from mutagate.source.text import normalize, shared_length
from mutagate.system import files
from mutagate.system.errors import MutagateError

STATUSES: dict[str, Status] = {
    "Killed": "killed",
    "Timeout": "timeout",
    "Survived": "survived",
    "NoCoverage": "no_coverage",
    "RuntimeError": "crashed",
    "CompileError": "invalid",
    "Ignored": "ignored",
    "Pending": "pending",
}
ECMASCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".html")

_FILTERED = "Removed by mutate filter"
_UNCHANGED = ("Removed by since filter", "Mutant not changed compared to target commit")
_NEVER_TESTED = "Only covered by already failing tests"


class Position(Struct, gc=False):
    line: int
    column: int


class Location(Struct, gc=False):
    start: Position
    end: Position


class ReportedMutant(Struct, rename="camel", gc=False):
    mutator_name: str
    location: Location
    status: str
    replacement: str | None = None
    description: str | None = None
    status_reason: str | None = None
    covered_by: list[str | int] | None = None
    killed_by: list[str | int] | None = None


class ReportedFile(Struct):
    source: str
    mutants: list[ReportedMutant]
    language: str = ""


class Test(Struct):
    id: str | int
    name: str


class TestFile(Struct):
    tests: list[Test] = []
    source: str | None = None


class Framework(Struct):
    version: str | None = None


class Config(Struct):
    incremental: bool | None = None


class Report(Struct, rename="camel"):
    files: dict[str, ReportedFile]
    schema_version: str | int | float = "1"
    project_root: str | None = None
    test_files: dict[str, TestFile] | None = None
    framework: Framework | None = None
    config: Config | None = None


def read_report(port: Port, path: Path) -> ToolResult:
    report = files.read_json(path, Report, "mutation report")
    if str(report.schema_version).partition(".")[0] not in ("1", "2"):
        raise MutagateError(f"{path}: schemaVersion {report.schema_version} is unknown. Upgrade mutagate.")
    for status in dict.fromkeys(mutant.status for file in report.files.values() for mutant in file.mutants):
        known_status(STATUSES, status, path)
    locator = _Locator(port, report.project_root or "", path)
    test_names: dict[str, str] = {}
    for key, test_file in (report.test_files or {}).items():
        test_names |= {str(test.id): files.well_formed(test.name) for test in test_file.tests}
        if test_file.source:
            locator.find(key, test_file.source)
    findings = ToolResult(tool_version=report.framework.version if report.framework else None)
    for key, reported in report.files.items():
        if reported.mutants:
            file = locator.find(key, reported.source)
            if file is None:
                raise MutagateError(f"{path}: `{key}` is no file of {port.path}. Check `path`, or run the tool again.")
            _add_file(findings, file, reported, test_names, path)
    if report.config and report.config.incremental:
        findings.notes.append("The report comes from an incremental run, whose verdicts may be older than the tests.")
    return findings


def line_breaks(file: str) -> str:
    if file.endswith(ECMASCRIPT_SUFFIXES):
        return positions.JAVASCRIPT_BREAKS
    return positions.CSHARP_BREAKS if file.endswith(".cs") else positions.LF


def _add_file(findings: ToolResult, file: str, reported: ReportedFile, test_names: dict[str, str], path: Path) -> None:
    text = normalize(files.well_formed(reported.source))
    where = positions.Positions(text, "utf-16-le", line_breaks(file), counts_bom=reported.source.startswith("\ufeff"))
    in_scope = _in_scope(reported.mutants, text, path)
    if not in_scope:
        findings.left_out.append(LeftOut(file, None, "outside the tool's own `mutate` setting"))
    ranks: Counter[tuple[int, str, str]] = Counter()
    for mutant in in_scope:
        first, last = mutant.location.start, mutant.location.end
        try:
            start, end = where.offset(first.line, first.column), where.offset(last.line, last.column)
            if end < start:
                raise ValueError(f"a mutant on line {first.line} ends before it starts")
        except ValueError as error:
            raise MutagateError(
                f"{path}: {file}: {error}. Run the tool again; `#line` directives can cause this."
            ) from None
        replacement, rank = mutant.replacement, None
        if replacement is None:  # then the span is no true one either, as with PIT
            replacement = mutant.description or ""
            ranks[first.line, mutant.mutator_name, replacement] += 1
            rank = ranks[first.line, mutant.mutator_name, replacement]
        reason = mutant.status_reason or ""
        status = (
            "pending" if reason.startswith(_NEVER_TESTED) and mutant.status == "Survived" else STATUSES[mutant.status]
        )
        covered_by = mutant.covered_by if status != "killed" else None
        findings.mutants.append(
            Mutant(
                file,
                start,
                end,
                files.well_formed(mutant.mutator_name),
                normalize(files.well_formed(replacement)),
                status,
                detail=files.well_formed(reason.partition("\n")[0][:200]),
                covered_by=_names(covered_by, test_names),
                killed_by=_names(mutant.killed_by, test_names),
                rank=rank,
            )
        )


def _in_scope(mutants: list[ReportedMutant], text: str, path: Path) -> list[ReportedMutant]:
    """Stryker.NET lists the mutants that it was told to pass over, too."""
    # A suppression comment's reason is free text, and can imitate a filter's.
    reasons = {mutant.status_reason for mutant in mutants if mutant.status == "Ignored"}
    if any(reason in reasons and reason not in text for reason in _UNCHANGED):
        raise MutagateError(
            f"{path}: the `since` filter left mutants untested, so this is no full run. "
            "Turn `since` and `baseline` off."
        )
    if _FILTERED not in reasons or _FILTERED in text:
        return mutants
    kept = [mutant for mutant in mutants if (mutant.status, mutant.status_reason) != ("Ignored", _FILTERED)]
    return kept if any(mutant.status not in ("CompileError", "Ignored") for mutant in kept) else []


def _names(ids: list[str | int] | None, test_names: dict[str, str]) -> tuple[str, ...]:
    return tuple(test_names[test] for test in map(str, ids) if test in test_names) if ids else ()


class _Locator:
    """Finds the port's file for a path that was written on any machine, and checks that it is unchanged."""

    def __init__(self, port: Port, project_root: str, report: Path) -> None:
        self._port = port
        self._project_root = project_root.replace("\\", "/")
        self._report = report
        self._by_name: dict[str, list[tuple[tuple[str, ...], str]]] = {}
        for file in port.files:
            for name in port.names(file):
                self._by_name.setdefault(PurePosixPath(name).name, []).append((PurePosixPath(name).parts, file))

    def find(self, key: str, embedded: str) -> str | None:
        candidates = self._candidates(key.replace("\\", "/"))
        text = normalize(files.well_formed(embedded))
        same = [file for file in candidates if self._port.checkout[file].text == text]
        if len(same) > 1:
            raise MutagateError(f"{self._report}: `{key}` could be {same[0]} or {same[1]}. Narrow the gate's `path`.")
        if candidates and not same:
            raise MutagateError(
                f"{self._report}: its source of {candidates[0]} differs from the file on disk, so the report is old. "
                "Run the tool again."
            )
        return same[0] if same else None

    def _candidates(self, key: str) -> list[str]:
        is_absolute = bool(re.match(r"/|[A-Za-z]:/", key))
        full = PurePosixPath(key) if is_absolute else PurePosixPath(self._project_root, key)
        exact = files.within(self._port.root, self._port.workdir / full)
        if exact and self._port.checkout.find(exact):
            return [exact]
        if exact and full.is_absolute():
            return []
        scored = []
        for parts, file in self._by_name.get(full.name, ()):
            shared = shared_length(parts[::-1], full.parts[::-1])
            # One of the two paths has to be used up, or `a/Lease.cs` would pass for `b/Lease.cs`.
            if shared == len(parts) or (not is_absolute and shared >= len(PurePosixPath(key).parts)):
                scored.append(((shared, shared == len(parts)), file))
        best = max((score for score, _ in scored), default=None)
        return sorted({file for score, file in scored if score == best})
