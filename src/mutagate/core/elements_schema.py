"""The mutation-testing-report-schema, as leniently as the tools that write it need and no more."""

from msgspec import Struct

from mutagate.core.mutant import Status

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


class Position(Struct, gc=False):
    """A line and a column, both from 1."""

    line: int
    column: int


class Location(Struct, gc=False):
    """A span of source text. Its end is exclusive."""

    start: Position
    end: Position


class ReportedMutant(Struct, rename="camel", gc=False):
    """A mutant in a report."""

    mutator_name: str
    location: Location
    status: str
    replacement: str | None = None
    description: str | None = None
    status_reason: str | None = None
    covered_by: list[str | int] | None = None
    killed_by: list[str | int] | None = None


class ReportedFile(Struct):
    """A source file in a report, with its text."""

    source: str
    mutants: list[ReportedMutant]
    language: str = ""


class ReportedTest(Struct):
    """The name behind an id in `coveredBy` and `killedBy`."""

    id: str | int
    name: str


class ReportedTestFile(Struct):
    """A test file in a report."""

    tests: list[ReportedTest] = []
    source: str | None = None


class Framework(Struct):
    """The tool that wrote a report."""

    version: str | None = None


class ToolConfig(Struct):
    """The settings that the tool ran with."""

    incremental: bool | None = None


class Report(Struct, rename="camel"):
    """A whole report."""

    files: dict[str, ReportedFile]
    schema_version: str | int | float = "1"
    project_root: str | None = None
    test_files: dict[str, ReportedTestFile] | None = None
    framework: Framework | None = None
    config: ToolConfig | None = None
