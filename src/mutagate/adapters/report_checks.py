"""The checks that every adapter makes before it trusts a tool and its report."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeVar

from mutagate.core.mutant import Mutant, Status
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.source.file import Source
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError, RedBaseline
from mutagate.system.process.runner import Outcome

K = TypeVar("K")


def require_report(job: Job, report: Path, outcome: Outcome, good_exits: Collection[int] = (0,)) -> None:
    """For a run that has just ended, and that was told to write to a path not used before."""
    tool = job.port.gate.tool
    if outcome.exit_code not in good_exits:
        message = f"{tool} exited with {outcome.exit_code}. Fix the errors below"
        raise job.runner.failure(Code.COMMAND_FAILED, message, outcome)
    if not report.exists():
        raise job.runner.failure(Code.NO_REPORT, f"{tool} wrote no report. Check that it finds code and tests", outcome)


def require_green_baseline(job: Job, outcome: Outcome, red_baseline_output: str) -> None:
    """`red_baseline_output` is a regular expression for what the tool prints when tests fail on unmutated code."""
    if outcome.exit_code and re.search(red_baseline_output, outcome.output):
        raise RedBaseline("", job.runner.excerpt(outcome.output))


def known_status(statuses: Mapping[K, Status], status: K, report: Path) -> Status:
    if status not in statuses:
        message = f"{report}: unknown status `{status}`, which cannot be judged. Use a supported tool version."
        raise MutagateError(Code.UNKNOWN_STATUS, message)
    return statuses[status]


def reported_source(port: Port, path: Path, report: Path) -> Source:
    file = files.within(port.root, path)
    if file is None or port.checkout.find(file) is None:
        message = f"{report}: `{path}` is not a file of the repository. Check `path`, or run the tool again."
        raise MutagateError(Code.UNKNOWN_SOURCE, message)
    return port.checkout[file]


def stale_report(report: Path, evidence: str) -> MutagateError:
    return MutagateError(Code.STALE_REPORT, f"{report}: {evidence}, so the report is out of date. Run the tool again.")


def age_notes(port: Port, report: Path, mutants: list[Mutant]) -> list[str]:
    """For a report that embeds no source, the clock is all there is to go by, and a checkout resets it."""
    written = report.stat().st_mtime
    for file in sorted({mutant.file for mutant in mutants}):
        if (port.root / file).stat().st_mtime > written:
            return [f"{file} is newer than the report, which holds no source to compare it with."]
    return []
