"""`tool: report`: any command, or none, and a file in the mutation-testing-report-schema."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import cast

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN, Abilities, ToolSpec
from mutagate.adapters.elements import read_report
from mutagate.adapters.report_checks import require_report
from mutagate.core.mutant import ToolResult
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.project.gate_file import MutationGate, expand
from mutagate.project.job import Job
from mutagate.project.selection import Selection
from mutagate.project.source_rules import SourceRules
from mutagate.system.errors import Code, MutagateError


class ReportGate(MutationGate, kw_only=True):
    """A gate for `tool: report`."""

    report: str | None = None
    exit_codes: tuple[int, ...] = (0,)

    def report_file(self) -> str | None:
        return self.report


class GenericReport:
    """The adapter for a command that writes a report. It cannot narrow the run."""

    toolchain = UNKNOWN_TOOLCHAIN

    def __init__(self, job: Job) -> None:
        self._job = job
        self._gate = cast(ReportGate, job.port.gate)
        if self._gate.report is None:
            message = "the gate file names no `report`. Add that key, or use `mutagate check --report FILE`."
            raise MutagateError(Code.MISSING_KEY, message)
        self._report = job.port.workdir / expand(self._gate.report, job.port.root)

    def mutable_files(self) -> Collection[str]:
        return self._job.port.files.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        if self._gate.command:
            self._write_report()
        yield read_report(self._job.port, self._report)

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        return SuiteLauncher(default_command=[])

    def _write_report(self) -> None:
        job = self._job
        old_stamp = _stamp(self._report)
        job.progress("running the command")
        outcome = job.runner.run([*job.command(), *job.args], job.port.workdir)
        if outcome.exit_code not in self._gate.exit_codes:
            message = (
                f"the command exited with {outcome.exit_code}. If that only means survivors, add it to `exit_codes`"
            )
            raise job.runner.failure(Code.COMMAND_FAILED, message, outcome)
        if old_stamp and _stamp(self._report) == old_stamp:
            message = f"the command left the old report {self._report} in place. Check where it writes"
            raise job.runner.failure(Code.NO_REPORT, message, outcome)
        require_report(job, self._report, outcome, self._gate.exit_codes)


def _stamp(path: Path) -> tuple[int, int] | None:
    if not path.exists():
        return None
    return path.stat().st_ino, path.stat().st_ctime_ns


SPEC = ToolSpec(
    sources=SourceRules(suffixes=()),
    gate_type=ReportGate,
    open=GenericReport,
    abilities=lambda _: Abilities("nothing"),
    parse=read_report,
    suppression=r"Stryker\s+disable|@infection-ignore|stryker4s\.mutation",
    suppression_end="Stryker restore",
)
