"""Reading a report in the mutation-testing-report-schema."""

import contextlib
from collections import Counter
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from mutagate.adapters.dotnet import reasons as dotnet_reasons
from mutagate.adapters.file_locator import FileLocator
from mutagate.adapters.report_checks import known_status
from mutagate.core.elements_schema import STATUSES, Location, Report, ReportedFile, ReportedMutant
from mutagate.core.mutant import LeftOut, Mutant, ToolResult, Visit, join_results
from mutagate.project.port import Port
from mutagate.source.languages import LANGUAGES
from mutagate.source.line_directives import lines_by_number
from mutagate.source.outline import Span
from mutagate.source.positions import Positions, line_breaks
from mutagate.source.text import normalize
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import well_formed


class OwnRun(NamedTuple):
    """What we know of a run that we started ourselves, and that its report does not say."""

    root: Path | None = None  # of the copy in which the tool ran
    files_with_spans: Container[str] = ()  # the tool was asked for a part of each


def read_report(port: Port, path: Path, run: OwnRun = OwnRun()) -> ToolResult:  # noqa: B008 (it cannot change)
    report = _load(path)
    locator = FileLocator(port, report.project_root or "", path, run.root)
    test_names = {}
    for key, test_file in (report.test_files or {}).items():
        for test in test_file.tests:
            test_names[str(test.id)] = well_formed(test.name)
        if test_file.source and not dotnet_reasons.is_from_a_package(key):
            locator.find(key, test_file.source)  # raises if the tests have changed since
    result = join_results(_read_file(locator, key, file, test_names, path, run) for key, file in report.files.items())
    for file in (*result.skipped_files, *result.filtered_files):
        result.left_out.append(LeftOut(file, None, "outside the tool's own `mutate` setting"))
    if report.framework:
        result.tool_version = report.framework.version
    if report.config and report.config.incremental:
        result.notes.append("The report comes from an incremental run, whose verdicts may be older than the tests.")
    return result


def _read_file(
    locator: FileLocator, key: str, reported: ReportedFile, test_names: dict[str, str], path: Path, run: OwnRun
) -> ToolResult:
    if dotnet_reasons.is_stub(reported):
        return ToolResult(skipped_files=locator.candidates(key))
    if dotnet_reasons.is_from_a_package(key):
        return ToolResult()
    if not reported.mutants:
        return ToolResult(analysed_files=locator.candidates(key)[:1])
    file = locator.require(key, reported.source)
    reader = _FileReader(file, reported, test_names, path)
    mutants = reader.mutants()
    # Stryker.NET lists what does not compile even in a file that it was told to leave out.
    is_tested = any(mutant.status not in ("invalid", "ignored") for mutant in mutants)
    if mutants and (is_tested or len(mutants) == len(reported.mutants) or file in run.files_with_spans):
        return ToolResult(mutants, visits=reader.visits, analysed_files=[file])
    return ToolResult(filtered_files=[file], analysed_files=[file])


def _load(path: Path) -> Report:
    report = files.read_json(path, Report, "mutation report")
    if str(report.schema_version).partition(".")[0] not in ("1", "2"):
        message = f"{path}: schemaVersion {report.schema_version} is not supported. Upgrade mutagate."
        raise MutagateError(Code.NEWER_FORMAT, message)
    for file in report.files.values():
        for mutant in file.mutants:
            known_status(STATUSES, mutant.status, path)
    return report


class _FileReader:
    """Converts the mutants of one reported file."""

    def __init__(self, file: str, reported: ReportedFile, test_names: dict[str, str], path: Path) -> None:
        self._file = file
        self._reported = reported
        self._test_names = test_names
        self._path = path
        self._text = normalize(well_formed(reported.source))
        has_bom = reported.source.startswith("\ufeff")
        self._positions = Positions(self._text, "utf-16-le", line_breaks(file), counts_bom=has_bom)
        self._renumbered = lines_by_number(self._text.split("\n")) if file.endswith(".cs") else {}
        self._ranks: Counter[tuple[int, str, str]] = Counter()
        self.visits: list[Visit] = []

    def mutants(self) -> list[Mutant]:
        # Any report may come from Stryker.NET, also that of `tool: report`.
        in_scope = dotnet_reasons.mutants_in_scope(self._reported.mutants, self._text, self._path)
        return list(map(self._convert, in_scope))

    def _convert(self, reported: ReportedMutant) -> Mutant:
        start, end = self._renumbered_span(reported) if self._renumbered else self._span(reported.location)
        replacement = reported.replacement
        rank = None
        if replacement is None:  # then the span is not a true one either, as with PIT
            replacement = reported.description or ""
            key = (reported.location.start.line, reported.mutator_name, replacement)
            self._ranks[key] += 1
            rank = self._ranks[key]
        mutant = Mutant(
            file=self._file,
            start=start,
            end=end,
            mutator=well_formed(reported.mutator_name),
            replacement=normalize(well_formed(replacement)),
            status=STATUSES[reported.status],
            killed_by=self._names(reported.killed_by),
            rank=rank,
        )
        if reported.status_reason:
            mutant.detail = well_formed(reported.status_reason.partition("\n")[0][:200])
            if dotnet_reasons.was_never_tested(reported):
                mutant.status = "pending"
        if mutant.status != "killed":
            mutant.covered_by = self._names(reported.covered_by)
        elif reported.covered_by != reported.killed_by:
            self.visits.append(Visit(self._file, start, self._names(reported.covered_by)))
        return mutant

    def _renumbered_span(self, reported: ReportedMutant) -> Span:
        """Under `#line`, several lines may go by one number. The mutant is at the one where it spans a node."""
        location = reported.location
        spans = []
        for first in self._renumbered.get(location.start.line, ()):
            last = min((line for line in self._renumbered.get(location.end.line, ()) if line >= first), default=first)
            with contextlib.suppress(MutagateError):
                spans.append(self._span(location, first, last))
        if len(spans) > 1:
            root = LANGUAGES[".cs"].parse(self._text)
            spans = [span for span in spans if getattr(root.descendant_for_byte_range(*span), "byte_range", ()) == span]
        if len(spans) != 1:
            place = f"{self._path}: {self._file}: its `#line` directives leave line {location.start.line} in doubt"
            raise MutagateError(Code.INVALID_REPORT, f"{place}. Give them other numbers, or `exclude` the file.")
        return spans[0]

    def _span(self, location: Location, first_line: int = 0, last_line: int = 0) -> Span:
        try:
            start = self._positions.offset(first_line or location.start.line, location.start.column)
            end = self._positions.offset(last_line or location.end.line, location.end.column)
            if end < start:
                raise ValueError(f"a mutant on line {location.start.line} ends before it starts")
        except ValueError as error:
            message = f"{self._path}: {self._file}: {error}. Run the tool again."
            raise MutagateError(Code.INVALID_REPORT, message) from None
        return start, end

    def _names(self, ids: list[str | int] | None) -> tuple[str, ...]:
        if not ids:
            return ()
        return tuple(self._test_names[test] for test in map(str, ids) if test in self._test_names)
