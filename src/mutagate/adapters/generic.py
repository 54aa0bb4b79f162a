"""`tool: report`: any command, or none, and a file in the mutation-testing-report-schema."""

from collections.abc import Collection
from pathlib import Path

from mutagate.adapters import elements
from mutagate.adapters.base import Adapter, Toolchain
from mutagate.core.mutant import ToolResult
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.system.errors import MutagateError


class ReportGate(MutationGate, kw_only=True):
    report: str | None = None
    exit_codes: tuple[int, ...] = (0,)


class GenericReport(Adapter[ReportGate]):
    gate_type = ReportGate
    suffixes = ()
    suppression = r"Stryker\s+disable|@infection-ignore|stryker4s\.mutation"

    def prepare(self) -> Toolchain:
        if self.gate.report is None:
            raise MutagateError("the gate file names no `report`. Add that key, or use `mutagate check --report FILE`.")
        return Toolchain(None, None)

    def mutable(self) -> Collection[str]:
        return self.port.files.keys()

    def run(self, selection: Selection | None) -> ToolResult:
        report = self.port.workdir / self.port.argv([self.gate.report or ""])[0]
        if not self.gate.command:
            return self.parse(self.port, report)
        before = _stamp(report)
        self.job.progress("running the command")
        outcome = self.runner.run([*self.command(), *self.args], self.port.workdir)
        if outcome.exit_code not in self.gate.exit_codes:
            raise self.runner.failure(
                f"the command exited with {outcome.exit_code}. If that only means survivors, add it to `exit_codes`",
                outcome,
            )
        if before and _stamp(report) == before:
            raise self.runner.failure(
                f"the command left the old report {report} in place. Check where it writes", outcome
            )
        return self.fresh_report(report, outcome, self.gate.exit_codes)

    @classmethod
    def parse(cls, port: Port, report: Path) -> ToolResult:
        return elements.read_report(port, report)

    @classmethod
    def source_files(cls, port: Port) -> list[str]:
        """Only `mutate` can tell an unknown tool's sources from its tests."""
        return [file for file in port.files if port.covers(file)] if port.patterns else []


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_ctime_ns) if path.exists() else None
