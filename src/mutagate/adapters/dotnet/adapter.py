"""Stryker.NET 4.16 and 5. It runs in a private copy, from a solution that holds only what the gate needs."""

import json
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from mutagate.adapters.base import Abilities, ToolSpec
from mutagate.adapters.dotnet import detect, edits, gaps, reasons, tool
from mutagate.adapters.dotnet.config import mutated_files
from mutagate.adapters.dotnet.msbuild import QUIET, Project, sdk_version
from mutagate.adapters.dotnet.settings import DotnetGate, Settings, read_settings
from mutagate.adapters.dotnet.solution import Solution
from mutagate.adapters.dotnet.steps import TestSteps
from mutagate.adapters.elements import OwnRun, read_report
from mutagate.adapters.report_checks import require_report
from mutagate.core.mutant import LeftOut, ToolResult
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.project.copies.tree import CopyRules
from mutagate.project.copies.workplace import Workplace
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.project.source_rules import SourceRules
from mutagate.project.walk import GeneratedFolders
from mutagate.source.outline import Span
from mutagate.source.positions import width
from mutagate.source.text import decode_raw
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.runner import Outcome

_SAFE_MODE = re.compile(r"remove all mutations in (.+?)(?: and mark them|\.?$)", re.MULTILINE)
_OPTIONS = ("-r", "json", "-r", "dots", "--skip-version-check", "--break-on-initial-test-failure", "--break-at", "0")
_BACKUP = ".stryker-unchanged"
# For a `test` command of the user's. A project's own settings win over these.
_LENIENT = {"RunAnalyzers": "false", "TreatWarningsAsErrors": "false"}


class StrykerNet:
    """The adapter for Stryker.NET. It narrows a run to spans of a file."""

    def __init__(self, job: Job) -> None:
        job.refuse_args(
            ["--since", "--with-baseline"], "reuses or skips verdicts; `mutagate run --since` narrows safely"
        )
        job.refuse_args(
            ["-m", "--mutate", "-f", "--config-file", "-O"], "is set by the gate, from `mutate` and `config`"
        )
        job.refuse_args(["--output", "-b", "--break-at"], "is set by the gate")
        job.refuse_args(["-V", "--verbosity"], "could hide a warning that the gate has to read")
        self._job = job
        self._sdk = sdk_version(job.runner, job.port.workdir)
        self.toolchain = tool.toolchain(job, self._sdk)

    def mutable_files(self) -> Collection[str]:
        return self._user_spans.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job, solution = self._job, self._solution
        libraries = solution.libraries if selection.is_everything else solution.libraries_compiling(selection.files)
        with job.copies.lend() as workplace:
            config = self._config_for(selection, workplace)
            if config is None:
                return
            outcome, folder = self._start(config, libraries, workplace)
        tool.check_log(job, outcome)
        self._check_analysis(outcome, folder, workplace, solution.libraries_compiling(selection.files))
        report = job.scratch / "output/reports" / f"{config.get('report-file-name') or 'mutation-report'}.json"
        require_report(job, report, outcome)
        with_spans = {file for file in selection.files if not selection.has_whole_file(file)}
        result = read_report(job.port, report, OwnRun(workplace.root, with_spans))
        # Outside the selection, a missing mutant was filtered out by us. Inside, only the user's spans can do that.
        patterns = " ".join(map(str, self._settings.config.get("mutate", [])))
        analysed = [file for file in result.analysed_files if file in selection.files]
        result.left_out = _with_nothing_to_change(job.port, [] if "{" in patterns else analysed) + self._not_compiled()
        if version := re.search(r"^Version: (\S+)", outcome.output, re.MULTILINE):
            result.tool_version = tool.supported(version[1])
        dropped = list(dict.fromkeys(_SAFE_MODE.findall(outcome.output)))
        gaps.mark_safe_mode(job.port, result.mutants, dropped)
        result.notes += [f"Stryker.NET's safe mode dropped every mutant of {name}." for name in dropped]
        result.notes += self._notes_on_what_is_not_mutated()
        yield result

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        steps = None if copy.port.gate.test else self._steps
        return SuiteLauncher([], env=QUIET | _LENIENT, default_steps=steps)

    @cached_property
    def _settings(self) -> Settings:
        return read_settings(self._job)

    @cached_property
    def _solution(self) -> Solution:
        """A run that reuses all its verdicts never asks for it."""
        return Solution(self._job, self._settings, self._sdk)

    @cached_property
    def _steps(self) -> TestSteps:
        return TestSteps(self._job, self._settings, self._solution)

    @cached_property
    def _user_spans(self) -> dict[str, str]:
        return mutated_files(self._job.port, self._settings.config, self._solution.libraries)

    def _config_for(self, selection: Selection, workplace: Workplace) -> dict[str, Any] | None:
        """None if the selection holds no code."""
        config = self._settings.config | {"since": {"enabled": False}}
        for key in ("baseline", "verbosity"):  # a quiet log would not say that a project's analysis failed
            config.pop(key, None)
        users_patterns = [workplace.mapped(str(text)) for text in config.get("mutate", [])]
        if selection.is_everything:
            return config | ({"mutate": users_patterns} if users_patterns else {})
        patterns = self._mutate_patterns(selection, workplace.root)
        exclusions = [text for text in users_patterns if text.startswith("!")]
        return config | {"mutate": patterns + exclusions} if patterns else None

    def _start(self, config: dict[str, Any], libraries: list[Project], workplace: Workplace) -> tuple[Outcome, Path]:
        """With the folder that the tool was started in."""
        job, solution = self._job, self._solution
        tests = solution.tests_reaching(libraries, solution.tests) or solution.tests
        solution_file = solution.restored_in(workplace, tests)
        self._bring_the_manifest_to(solution_file.parent, workplace)
        config_file = job.scratch / "stryker-config.json"
        config_file.write_text(json.dumps({"stryker-config": config}))
        argv = [*map(workplace.mapped, job.command("dotnet", "stryker")), "-O", str(job.scratch / "output"), *_OPTIONS]
        argv += ["-f", str(config_file), "-s", solution_file.name]
        if len(libraries) == 1:
            argv += ["-p", PurePosixPath(libraries[0].path).name]
        if job.workers and {"-c", "--concurrency"}.isdisjoint(self._settings.args):
            argv += ["-c", str(job.workers)]
        argv += map(workplace.mapped, self._settings.args)
        job.progress("starting Stryker.NET")
        _remove_mutated_assemblies(workplace, tests)
        try:
            listener = tool.DotCounter(job.progress).read
            env = workplace.env(job.runner.env)
            return job.runner.run(argv, solution_file.parent, env=env, listener=listener), solution_file.parent
        finally:
            _remove_mutated_assemblies(workplace, tests)

    def _bring_the_manifest_to(self, folder: Path, workplace: Workplace) -> None:
        """`dotnet` looks for a local tool only upwards, and the gate's `workdir` may lie below the solution."""
        manifest = tool.find_manifest(workplace.root, workplace.path_of(self._job.port.workdir))
        if manifest and manifest != tool.find_manifest(workplace.root, folder):
            target = folder / tool.MANIFEST_NAMES[0]
            target.parent.mkdir(exist_ok=True)
            target.unlink(missing_ok=True)
            target.write_bytes(manifest.read_bytes())

    def _check_analysis(self, outcome: Outcome, folder: Path, workplace: Workplace, libraries: list[Project]) -> None:
        """A project whose analysis fails is missing from the report, and only the log says so."""
        results = {}
        for name, result in re.findall(r"Analysis of project (.+?\.csproj) (failed|succeeded)", outcome.output):
            results[(folder / name.replace("\\", "/")).resolve()] = result
        for library in libraries:
            if results.get(workplace.root / library.path) == "failed":
                raise MutagateError(
                    Code.FILE_SKIPPED,
                    f"Stryker.NET could not analyse {library.path}, so it did not mutate its files. Run `dotnet "
                    "stryker --diag` to see why the design-time build fails, or `exclude` the project.",
                )

    def _mutate_patterns(self, selection: Selection, root: Path) -> list[str]:
        port = self._job.port
        patterns = []
        for file in selection.files:
            path = re.sub(r"[\[\]{}*]", "?", str(root / file))  # a path from the solution matches nothing
            folders = [Path(library.path).parent for library in self._solution.libraries_compiling([file])]
            if not all(map(Path(file).is_relative_to, folders)):  # the tool knows it by a path with `..` in it
                path = f"**/{Path(path).name}"
            if selection.has_whole_file(file) or self._user_spans[file]:
                patterns.append(path + self._user_spans[file])
            elif spans := selection.code_spans(file):
                patterns.append(path + _spelt_spans(port, file, spans))
        return patterns

    def _not_compiled(self) -> list[LeftOut]:
        """The sources of the perimeter that no library compiles. One of a project that no test reaches is a gap."""
        port, solution = self._job.port, self._solution
        compiled = {file for project in solution.projects.by_path.values() for file in project.compiled}
        mutated = {file for library in solution.libraries for file in library.compiled}
        folders = {Path(file).parent for file in port.files if file.endswith(".csproj")}
        own_folders = {Path(library.path).parent for library in solution.libraries}
        left_out = []
        for file in set(filter(port.covers, SOURCES.files(port))) - mutated:
            project_folder = next(filter(folders.__contains__, Path(file).parents), None)
            if project_folder in own_folders and file not in compiled:
                left_out.append(LeftOut(file, None, "its project does not compile it", needs_no_mutant=True))
            else:
                left_out.append(LeftOut(file, None, "it is in no project that the gate's tests reach"))
        return sorted(left_out, key=lambda item: item.file)

    def _notes_on_what_is_not_mutated(self) -> list[str]:
        port, libraries = self._job.port, self._solution.libraries
        notes = gaps.razor_notes(port.root, port.files, libraries)
        if self._settings.mutation_level.lower() == "basic":
            notes.append("`mutation-level` is Basic, which makes fewer mutants than the tool's default.")
        for library in libraries if self._settings.project_file else ():
            outside = [file for file in library.compiled if not port.covers(file) and not port.excludes(file)]
            if outside := [file for file in outside if (port.root / file).is_file() and "/obj/" not in f"/{file}"]:
                notes.append(f"{library.path} also compiles {outside[0]}, which `mutate` leaves out of the perimeter.")
        return notes


def _remove_mutated_assemblies(workplace: Workplace, tests: list[Project]) -> None:
    """The tool leaves its own in place of one that it backs up, and a later run would bring that old backup back."""
    for test in tests:
        for backup in (workplace.root / test.assembly).parent.glob(f"*{_BACKUP}"):
            backup.with_name(backup.name.removesuffix(_BACKUP)).unlink(missing_ok=True)
            backup.unlink()


def _spelt_spans(port: Port, file: str, spans: list[Span]) -> str:
    """The tool's offsets count UTF-16 units and every CR, but no BOM."""
    source = port.checkout[file]
    line_ends = re.findall(r"\r\n|\r|\n", decode_raw((port.root / file).read_bytes()))

    def units(offset: int) -> int:
        return width(source.text[:offset], "utf-16-le") + line_ends[: source.line_of(offset)].count("\r\n")

    return "".join(f"{{{units(start)}..{units(end)}}}" for start, end in spans)


def _parse(port: Port, report: Path) -> ToolResult:
    result = read_report(port, report)
    is_narrowed = b"by mutate filter" in report.read_bytes()
    result.left_out += _with_nothing_to_change(port, [] if is_narrowed else result.analysed_files)
    return result


def _with_nothing_to_change(port: Port, analysed: list[str]) -> list[LeftOut]:
    """The reason for whatever has no mutant in the files that the tool has looked at."""
    is_harmless = port.gate.has_edition_3
    return [
        LeftOut(file, None, gaps.NOTHING_TO_CHANGE, needs_no_mutant=is_harmless) for file in dict.fromkeys(analysed)
    ]


_BUILT = GeneratedFolders(beside=(("bin", ".csproj"), ("obj", ".csproj")))

SOURCES = SourceRules(
    suffixes=(".cs",),
    tests=("**/@(test|tests|Test|Tests|*.Test|*.Tests|*.UnitTests)", "**/*Tests.cs"),
    not_sources=("**/*.@(designer|Designer|g).cs",),
)

SPEC = ToolSpec(
    sources=SOURCES,
    generated=GeneratedFolders(names=("StrykerOutput",)).plus(_BUILT),
    open=StrykerNet,
    parse=_parse,
    apply=edits.apply,
    copy_rules=CopyRules(leftovers=GeneratedFolders(names=("StrykerOutput",)), built=_BUILT),
    abilities=lambda _: Abilities(needs_a_copy=True),
    builds_its_mutants=True,
    doubtful_invalid=gaps.doubtful_invalid,
    least_start_seconds=18,
    explain_gaps=gaps.explain_gaps,
    configs={"stryker-config.*": ""},
    suppression=r"(?i:Stryker\s+disable)|\bExcludeFromCodeCoverage(?:Attribute)?\b",
    suppression_end=r"(?i:Stryker\s+restore)",
    ignored_in_source=reasons.bypasses_review,
    no_kill_hint="With xUnit v3 the default runner kills nothing: pass `-t mtp`, with `args: [-t, mtp]`.",
    how_to_skip=lambda _gate, _tests: 'set "test-case-filter": "FullyQualifiedName!~Name" in the Stryker.NET config',
    language="csharp",
    gate_type=DotnetGate,
    detect=detect.detect,
    install_steps=detect.install_steps,
    dry_run=tool.dry_run,
)
