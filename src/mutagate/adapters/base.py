"""What an adapter is given, and what it must do. It never judges, prints or reads an allowlist."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Generic, NamedTuple, TypeVar, cast

from mutagate.core.mutant import Progress, Status, ToolResult
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port, matcher
from mutagate.project.selection import Selection
from mutagate.system import files
from mutagate.system.errors import MutagateError, NotRun, Unsupported
from mutagate.system.process.runner import Outcome, Runner

G = TypeVar("G", bound=MutationGate)
K = TypeVar("K")


class Job(NamedTuple):
    port: Port
    runner: Runner
    scratch: Path  # an empty folder outside the repository, removed afterwards
    workers: int | None  # None leaves it to the tool
    progress: Progress


class Toolchain(NamedTuple):
    version: str | None
    fingerprint: object  # changes with all that is installed and may change a verdict; None turns the cache off


class Adapter(ABC, Generic[G]):
    gate_type: ClassVar[type[MutationGate]] = MutationGate
    language: ClassVar[str] = ""
    """What `init` names the gate."""
    suffixes: ClassVar[tuple[str, ...]]
    """Of the files that the tool can mutate."""
    tests: ClassVar[tuple[str, ...]] = ()
    """Globs for the files that hold tests and their helpers."""
    not_sources: ClassVar[tuple[str, ...]] = ()
    """Globs for other files with those suffixes that nobody expects to be mutated."""
    suppression: ClassVar[str | None] = None
    """A regular expression for the way in which source code turns mutants off."""
    no_kill_hint: ClassVar[str] = "Check that the tests run the mutated code."
    unmutated_hint: ClassVar[str] = "the tool made no mutant of it"
    applies_as_text: ClassVar[bool] = True
    """Whether a mutant's replacement is code that can be put in place of its span."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.port = job.port
        self.runner = job.runner
        self.gate = cast(G, job.port.gate)

    @abstractmethod
    def prepare(self) -> Toolchain:
        """Checks the prerequisites, cheaply. Raises NotRun with the command that mends a gap."""

    def install(self) -> None:
        """Builds what the adapter itself provides. Runs after the gate's `setup`, and never when results are reused."""

    def mutable(self) -> Collection[str]:
        """The files that the tool's own configuration would mutate, whatever the perimeter."""
        return self.source_files(self.port)

    @abstractmethod
    def run(self, selection: Selection | None) -> ToolResult:
        """Tests at least the selection, which holds only `mutable` files; None for all of those."""

    @classmethod
    @abstractmethod
    def parse(cls, port: Port, report: Path) -> ToolResult:
        """All mutants in a report that the tool wrote."""

    @classmethod
    def detect(cls, folder: Path) -> dict[str, object] | None:
        """For `init`: the gate's further keys, if `folder` is the root of a project for this tool."""
        return None

    @classmethod
    def starter_files(cls, folder: Path) -> dict[str, str]:
        """For `init`: files of the tool's own that the project lacks, by name."""
        return {}

    @classmethod
    def spliced(cls, mutator: str, replacement: str) -> str:
        """The text that, put in place of the span, makes the mutant."""
        return replacement

    @classmethod
    def source_files(cls, port: Port) -> list[str]:
        """What looks like source for this tool, judging by names alone."""
        other = matcher((*cls.tests, *cls.not_sources))
        return [
            file
            for file, aliases in port.files.items()
            if file.endswith(cls.suffixes) and not all(map(other, aliases)) and file == files.well_formed(file)
        ]

    def command(self, *default: str) -> list[str]:
        return self.port.argv(self.gate.command or default)

    @property
    def args(self) -> list[str]:
        return self.port.argv(self.gate.args)

    @property
    def config_path(self) -> Path | None:
        if self.gate.config and not (self.port.workdir / self.gate.config).is_file():
            raise MutagateError(
                f"{self.port.workdir / self.gate.config}: no such file. Give `config` relative to `workdir`."
            )
        return self.port.workdir / self.gate.config if self.gate.config else None

    def probe(self, argv: Sequence[str], remedy: str) -> str:
        """The output of a quick command that fails only where something is not installed."""
        try:
            outcome = self.runner.capture(argv, self.port.workdir)
        except NotRun:
            raise NotRun(f"`{argv[0]}` was not found. {remedy}") from None
        if outcome.stopped:
            raise MutagateError(f"`{' '.join(argv[:3])}` was stopped after {self.runner.timeout:g} s. Raise `timeout`.")
        if outcome.exit_code:
            said = self.runner.tail(outcome.output)
            raise NotRun(f"`{' '.join(argv[:3])}` exited with {outcome.exit_code}. {remedy}\n{said}".strip())
        return outcome.stdout or outcome.stderr

    def refuse_args(self, flags: Iterable[str], why: str) -> None:
        for word in (*self.gate.command[1:], *self.gate.args):
            if (flag := re.split("[=:]", word)[0]) in flags:
                raise Unsupported(f"`{flag}` {why}. Remove it from the gate file.")

    def fresh_report(self, report: Path, outcome: Outcome, good_exits: Collection[int] = (0,)) -> ToolResult:
        """Parses the report of a run that has just ended, and that was told to write to a path not used before."""
        if outcome.exit_code not in good_exits:
            raise self.runner.failure(
                f"{self.gate.tool} exited with {outcome.exit_code}. Check that the port builds and its tests pass",
                outcome,
            )
        if not report.exists():
            raise self.runner.failure(f"{self.gate.tool} wrote no report. Check that it finds code and tests", outcome)
        return self.parse(self.port, report)


def require_version(tool: str, text: str, least: tuple[int, ...], below: tuple[int, ...], remedy: str) -> str:
    """The first version number in `text`, if it is one that the adapter was written for."""
    found = re.search(r"\d+(?:\.\d+)+", text)
    if not found or not least <= tuple(map(int, found[0].split("."))) < below:
        raise Unsupported(f"{tool} {found[0] if found else 'of unknown version'} is not supported. {remedy}")
    return found[0]


def known_status(statuses: Mapping[K, Status], status: K, report: Path) -> Status:
    if status not in statuses:
        raise MutagateError(
            f"{report}: unknown status `{status}`, which cannot be judged. Use a supported tool version."
        )
    return statuses[status]


def reported_file(port: Port, path: Path, report: Path) -> str:
    file = files.within(port.root, path)
    if file is None or port.checkout.find(file) is None:
        raise MutagateError(f"{report}: `{path}` is no file of the repository. Check `path`, or run the tool again.")
    return file


def age_notes(port: Port, report: Path, sources: Iterable[str]) -> list[str]:
    """For a report that embeds no source, the clock is all there is to go by, and a checkout resets it."""
    written = report.stat().st_mtime
    newer = sorted(file for file in set(sources) if (port.root / file).stat().st_mtime > written)
    return [f"{newer[0]} is newer than the report, which holds no source to compare it with."] if newer else []


def default_workers() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
