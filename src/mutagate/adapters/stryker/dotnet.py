"""Stryker.NET 4.16 and 5."""

import itertools
import json
import os
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN, Toolchain, ToolSpec
from mutagate.adapters.elements import read_report
from mutagate.adapters.report_checks import require_report
from mutagate.adapters.stryker import dotnet_config, dotnet_detect, dotnet_reasons
from mutagate.adapters.stryker.base import replace_node
from mutagate.adapters.stryker.dotnet_branches import unmutated_branches
from mutagate.adapters.stryker.dotnet_projects import CSharpProject, is_linked, project_of, read_projects
from mutagate.core.mutant import Mutant, ToolResult
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.project.copies.tree import CopyRules
from mutagate.project.gate_file import MutationGate
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.project.source_rules import SourceRules
from mutagate.project.walk import GeneratedFolders
from mutagate.source.outline import Span
from mutagate.source.positions import width
from mutagate.source.text import decode_raw
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError, NotRun, RedBaseline
from mutagate.system.process.runner import Outcome
from mutagate.system.progress import Progress
from mutagate.system.versions import require_version

_INSTALL = "Run `dotnet tool install --global dotnet-stryker`, or `dotnet tool restore` where a manifest lists it."
_SAFE_MODE = re.compile(r"remove all mutations in (.+?)(?: and mark them|\.?$)", re.MULTILINE)
_OPTIONS = ("-r", "json", "-r", "dots", "--skip-version-check", "--break-on-initial-test-failure", "--break-at", "0")


_PHASES = {
    "Analysis starting": "analysing the projects",
    "Building": "building",
    "Initial test run started": "running the tests without mutants",
    "mutants created": "compiling the mutants",
    "Capture mutant coverage": "measuring which tests reach each mutant",
}


class DotnetGate(MutationGate, kw_only=True):
    """A gate for `tool: stryker-net`."""

    framework: str | None = None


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
        self._job = job
        self._framework = cast(DotnetGate, job.port.gate).framework
        self._projects = read_projects(job.port)
        self.toolchain = _toolchain(job, self._projects)

    def mutable_files(self) -> Collection[str]:
        return self._user_spans.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        config = self._user_config | {"since": {"enabled": False}}
        config.pop("baseline", None)
        if self._framework:
            config["target-framework"] = self._framework
        if not selection.is_everything:
            patterns = self._mutate_patterns(selection)
            if not patterns:
                return
            config["mutate"] = patterns + [text for text in config.get("mutate", []) if text.startswith("!")]
        config_file = job.scratch / "stryker-config.json"
        config_file.write_text(json.dumps({"stryker-config": config}))
        output = job.scratch / "output"
        argv = [*job.command("dotnet", "stryker"), "-O", str(output), *_OPTIONS, "-f", str(config_file)]
        if job.workers:
            argv += ["-c", str(job.workers)]
        job.progress("starting Stryker.NET")
        outcome = job.runner.run([*argv, *job.args], job.port.workdir, listener=_DotCounter(job.progress).read)
        _check_log(job, outcome)
        self._check_analysis(outcome, selection)
        report = output / "reports" / f"{config.get('report-file-name') or 'mutation-report'}.json"
        require_report(job, report, outcome)
        result = _parse(job.port, report)
        self.toolchain = _toolchain(job, self._projects)  # the build may have restored packages
        if version := re.search(r"^Version: (\S+)", outcome.output, re.MULTILINE):
            result.tool_version = _supported(version[1])
        for name in dict.fromkeys(_SAFE_MODE.findall(outcome.output)):
            result.notes.append(f"Stryker.NET's safe mode dropped every mutant of {name}.")
        yield result

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        options = []
        if framework := self._framework or self._user_config.get("target-framework"):
            options += ["--framework", str(framework)]
        if test_filter := self._user_config.get("test-case-filter"):
            options += ["--filter", str(test_filter)]
        commands = []
        for project in self._test_projects():
            path = os.path.relpath(self._job.port.root / project.path, self._job.port.workdir)
            # Such a test project is a program, and `dotnet test` takes it only with a setting in global.json.
            start = ["run", "--project", path] if project.needs_mtp else ["test", path]
            commands.append(["dotnet", *start, *options])
        if len(commands) > 1:
            return SuiteLauncher(["sh", "-c", " && ".join(map(shlex.join, commands))])
        return SuiteLauncher(commands[0] if commands else ["dotnet", "test", *options])

    def _test_projects(self) -> list[CSharpProject]:
        """Those that the tool is told to use. None if it starts from a solution."""
        port = self._job.port
        named = [path for flag, path in itertools.pairwise(self._job.args) if flag in ("-tp", "--test-project")]
        paths = {(port.workdir / path).resolve() for path in named}
        if paths:
            return [project for project in self._projects if port.root / project.path in paths]
        return [item for item in self._projects if item.is_test and (port.root / item.path).parent == port.workdir]

    def _check_analysis(self, outcome: Outcome, selection: Selection) -> None:
        """A project whose analysis fails is missing from the report, and only the log says so."""
        failed = set()
        for name, result in re.findall(r"Analysis of project (.+?\.csproj) (failed|succeeded)", outcome.output):
            path = (self._job.port.workdir / name.replace("\\", "/")).resolve()
            if result == "failed":
                failed.add(path)
            else:
                failed.discard(path)
        for file in selection.files:
            project = project_of(file, self._projects)
            if project and self._job.port.root / project.path in failed:
                raise MutagateError(
                    Code.FILE_SKIPPED,
                    f"Stryker.NET could not analyse {project.path}, so it did not mutate {file}. Run `dotnet stryker "
                    "--diag` to see why the design-time build fails, or `exclude` the project.",
                )

    @cached_property
    def _user_config(self) -> dict[str, Any]:
        return dotnet_config.read_config(self._job)

    @cached_property
    def _user_spans(self) -> dict[str, str]:
        return dotnet_config.mutated_files(self._job.port, self._user_config, self._projects)

    def _mutate_patterns(self, selection: Selection) -> list[str]:
        port = self._job.port
        patterns = []
        for file in selection.files:
            path = re.sub(r"[\[\]{}*]", "?", str(port.root / file))  # a path from the solution matches nothing
            if is_linked(file, self._projects):  # the tool knows it by a path with `..` in it
                path = f"**/{Path(path).name}"
            if selection.has_whole_file(file) or self._user_spans[file]:
                patterns.append(path + self._user_spans[file])
            elif spans := selection.code_spans(file):
                patterns.append(path + _spelt_spans(port, file, spans))
        return patterns


class _DotCounter:
    """Reports progress from the tool's output, which names each phase, and has one character for each tested mutant."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._done = 0
        self._total = 0

    def read(self, output: str) -> None:
        for text in re.findall("|".join(_PHASES), output):
            self._progress(_PHASES[text])
        if total := re.search(r"(\d+) +total mutants will be tested", output):
            self._total = int(total[1])
            output = output[total.end() :]
        if self._total:
            self._done += sum(map(len, re.findall(r"^[.ST]+$", output, re.MULTILINE)))
            self._progress("testing mutants", min(self._done, self._total), self._total)


def _spelt_spans(port: Port, file: str, spans: list[Span]) -> str:
    """The tool's offsets count UTF-16 units and every CR, but no BOM."""
    source = port.checkout[file]
    line_ends = re.findall(r"\r\n|\r|\n", decode_raw((port.root / file).read_bytes()))

    def units(offset: int) -> int:
        return width(source.text[:offset], "utf-16-le") + line_ends[: source.line_of(offset)].count("\r\n")

    return "".join(f"{{{units(start)}..{units(end)}}}" for start, end in spans)


def _parse(port: Port, report: Path) -> ToolResult:
    result = read_report(port, report)
    by_file: dict[str, list[Mutant]] = defaultdict(list)
    for mutant in result.mutants:
        by_file[mutant.file].append(mutant)
    for file, mutants in by_file.items():
        result.left_out += unmutated_branches(port.checkout[file], mutants)
    return result


def _toolchain(job: Job, projects: list[CSharpProject]) -> Toolchain:
    if job.port.gate.command:
        return UNKNOWN_TOOLCHAIN
    if not shutil.which("dotnet", path=job.runner.env.get("PATH")):
        raise NotRun(Code.TOOL_MISSING, f"`dotnet` was not found. Install the .NET 10 SDK. {_INSTALL}")
    version = _installed_version(job)
    if version is None:  # an SDK that cannot list its tools as JSON; the run itself will tell
        return UNKNOWN_TOOLCHAIN
    sdk = job.runner.capture(["dotnet", "--version"], job.port.workdir).stdout
    return Toolchain(_supported(version), [version, sdk, _restored_packages(job.port, projects)])


def _installed_version(job: Job) -> str | None:
    all_listed = True
    for scope in ([], ["-g"]):
        listing = job.runner.capture(["dotnet", "tool", "list", *scope, "--format", "json"], job.port.workdir)
        if tool := re.search(r'\{[^{}]*"dotnet-stryker"[^{}]*\}', listing.stdout):
            version = re.search(r'"version":\s*"([^"]+)"', tool[0])
            return version[1] if version else None
        if listing.exit_code or '"data"' not in listing.stdout:
            all_listed = False
    if all_listed:
        raise NotRun(Code.TOOL_MISSING, f"Stryker.NET is not installed. {_INSTALL}")
    return None


def _restored_packages(port: Port, projects: list[CSharpProject]) -> dict[str, list[str]]:
    packages = {}
    for project in projects:
        assets = port.root / project.path.parent / "obj/project.assets.json"
        if assets.is_file():
            data = files.read_json(assets, dict[str, Any], "NuGet record", Code.INVALID_TOOL_CONFIG)
            packages[str(project.path)] = sorted(data.get("libraries", ()))
    return packages


def _check_log(job: Job, outcome: Outcome) -> None:
    log = " ".join(outcome.output.split())  # errors come wrapped at 80 columns
    if outcome.exit_code and 'Run "dotnet tool restore"' in log:
        message = f"Stryker.NET is in the manifest, but not restored. Run `dotnet tool restore` in {job.port.path}."
        raise NotRun(Code.TOOL_MISSING, message)
    if outcome.exit_code and re.search("specified command or file was not found|No .NET SDKs were found", log):
        raise NotRun(Code.TOOL_MISSING, f"Stryker.NET is not installed. {_INSTALL}")
    if failing := re.search(r"Initial testrun has failing tests\.(?: (\S+))?|\d+ tests are failing", log):
        raise RedBaseline(failing[1] or "", job.runner.excerpt(outcome.output))
    if outcome.exit_code and "Test discovery failed" in log and "testhost" in log:
        raise MutagateError(
            Code.NO_TESTS,
            "Stryker.NET's default runner found no test host. A project on MSTest.Sdk, TUnit or xUnit v3 needs "
            "`-t mtp`: set `args: [-t, mtp]` in the gate file.",
        )


def _dry_run(job: Job) -> None:
    """A manifest's tool is listed even when it is not restored, so it has to be started."""
    outcome = job.runner.run([*job.command("dotnet", "stryker"), "--help"], job.port.workdir)
    _check_log(job, outcome)
    if outcome.exit_code:
        raise job.runner.failure(Code.TOOL_MISSING, "Stryker.NET does not start. Fix the error below", outcome)


def _supported(version: str) -> str:
    remedy = "Run `dotnet tool update dotnet-stryker --version 5.1.0`."
    return require_version("Stryker.NET", version, (4, 16), (6,), remedy)


_BUILT = GeneratedFolders(beside=(("bin", ".csproj"), ("obj", ".csproj")))

SPEC = ToolSpec(
    sources=SourceRules(
        suffixes=(".cs",),
        tests=("**/@(test|tests|Test|Tests|*.Test|*.Tests|*.UnitTests)", "**/*Tests.cs"),
        not_sources=("**/*.@(designer|Designer|g).cs",),
    ),
    generated=GeneratedFolders(names=("StrykerOutput",)).plus(_BUILT),
    open=StrykerNet,
    parse=_parse,
    apply=replace_node,
    copy_rules=CopyRules(leftovers=GeneratedFolders(names=("StrykerOutput",)), built=_BUILT),
    configs={"stryker-config.*": ""},
    suppression=r"(?i:Stryker\s+disable)|\bExcludeFromCodeCoverage(?:Attribute)?\b",
    suppression_end=r"(?i:Stryker\s+restore)",
    ignored_in_source=dotnet_reasons.ignored_in_source,
    no_kill_hint="With xUnit v3 the default runner kills nothing: pass `-t mtp`, with `args: [-t, mtp]`.",
    language="csharp",
    gate_type=DotnetGate,
    detect=dotnet_detect.detect,
    install_steps=dotnet_detect.install_steps,
    dry_run=_dry_run,
)
