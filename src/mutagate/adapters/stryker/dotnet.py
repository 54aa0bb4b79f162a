"""Stryker.NET 4.16 and 5."""

import json
import re
import shutil
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN, Job, SourceRules, Toolchain, ToolSpec
from mutagate.adapters.elements import read_report
from mutagate.adapters.report_checks import require_report, require_version
from mutagate.adapters.stryker import dotnet_config
from mutagate.adapters.stryker.base import splice_node
from mutagate.core.mutant import ToolResult
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.project.walk import GeneratedFolders
from mutagate.source.outline import Span
from mutagate.source.positions import width
from mutagate.system import files
from mutagate.system.errors import Code, NotRun
from mutagate.system.process.runner import Outcome
from mutagate.system.progress import Progress

_INSTALL = "Run `dotnet tool install --global dotnet-stryker`, or `dotnet tool restore` where a manifest lists it."
_OPTIONS = ("-r", "json", "-r", "dots", "--skip-version-check", "--break-on-initial-test-failure", "--break-at", "0")


class StrykerNet:
    """The adapter for Stryker.NET. It narrows a run to spans of a file."""

    def __init__(self, job: Job) -> None:
        job.refuse_args(
            ["--since", "--with-baseline"], "reuses or skips verdicts; `mutagate run --since` narrows safely"
        )
        job.refuse_args(
            ["-m", "--mutate", "-f", "--config-file", "-O"], "is set by the gate, from `mutate` and `config`"
        )
        self._job = job
        self.toolchain = _toolchain(job)

    def mutable_files(self) -> Collection[str]:
        return self._user_spans.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        config = self._user_config | {"since": {"enabled": False}}
        config.pop("baseline", None)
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
        job.progress("building")
        outcome = job.runner.run([*argv, *job.args], job.port.workdir, listener=_DotCounter(job.progress).read)
        _check_log(job, outcome)
        # The user's `report-file-name` may have renamed it.
        report = next((output / "reports").glob("*.json"), output / "missing")
        require_report(job, report, outcome)
        result = read_report(job.port, report)
        if version := re.search(r"^Version: (\S+)", outcome.output, re.MULTILINE):
            result.tool_version = _supported(version[1])
        for name in dict.fromkeys(re.findall(r"remove all mutations in (\S+)", outcome.output)):
            result.notes.append(f"Stryker.NET's safe mode dropped every mutant of {name}.")
        yield result

    @cached_property
    def _user_config(self) -> dict[str, Any]:
        return dotnet_config.read_config(self._job)

    @cached_property
    def _user_spans(self) -> dict[str, str]:
        return dotnet_config.mutated_files(self._job.port, self._user_config)

    def _mutate_patterns(self, selection: Selection) -> list[str]:
        port = self._job.port
        patterns = []
        for file in selection.files:
            path = re.sub(r"[\[\]{}*]", "?", str(port.root / file))  # only an absolute path is sure to match
            if selection.has_whole_file(file) or self._user_spans[file]:
                patterns.append(path + self._user_spans[file])
            elif spans := selection.code_spans(file):
                patterns.append(path + _spelt_spans(port, file, spans))
        return patterns


class _DotCounter:
    """Reports progress from the tool's output, which has one character for each tested mutant."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._done = 0
        self._total = 0

    def read(self, output: str) -> None:
        if total := re.search(r"(\d+) +total mutants will be tested", output):
            self._total = int(total[1])
            output = output[total.end() :]
        if self._total:
            self._done += sum(map(len, re.findall(r"^[.ST]+$", output, re.MULTILINE)))
            self._progress("testing mutants", min(self._done, self._total), self._total)


def _spelt_spans(port: Port, file: str, spans: list[Span]) -> str:
    """The tool's offsets count UTF-16 units and every CR, but no BOM."""
    source = port.checkout[file]
    line_ends = re.findall(rb"\r\n|\r|\n", (port.root / file).read_bytes())

    def units(offset: int) -> int:
        return width(source.text[:offset], "utf-16-le") + line_ends[: source.line_of(offset)].count(b"\r\n")

    return "".join(f"{{{units(start)}..{units(end)}}}" for start, end in spans)


def _toolchain(job: Job) -> Toolchain:
    if job.port.gate.command:
        return UNKNOWN_TOOLCHAIN
    if not shutil.which("dotnet", path=job.runner.env.get("PATH")):
        raise NotRun(Code.TOOL_MISSING, f"`dotnet` was not found. Install the .NET 10 SDK. {_INSTALL}")
    version = _installed_version(job)
    if version is None:  # an SDK that cannot list its tools as JSON; the run itself will tell
        return UNKNOWN_TOOLCHAIN
    sdk = job.runner.capture(["dotnet", "--version"], job.port.workdir).stdout
    return Toolchain(_supported(version), [version, sdk, _restored_packages(job.port)])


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


def _restored_packages(port: Port) -> dict[str, list[str]]:
    packages = {}
    for project in dotnet_config.project_files(port):
        assets = port.root / project.parent / "obj/project.assets.json"
        if assets.is_file():
            data = files.read_json(assets, dict[str, Any], "NuGet record", Code.INVALID_TOOL_CONFIG)
            packages[str(project)] = sorted(data.get("libraries", ()))
    return packages


def _check_log(job: Job, outcome: Outcome) -> None:
    log = " ".join(outcome.output.split())  # errors come wrapped at 80 columns
    if outcome.exit_code and 'Run "dotnet tool restore"' in log:
        message = f"Stryker.NET is in the manifest, but not restored. Run `dotnet tool restore` in {job.port.path}."
        raise NotRun(Code.TOOL_MISSING, message)
    if outcome.exit_code and re.search("specified command or file was not found|No .NET SDKs were found", log):
        raise NotRun(Code.TOOL_MISSING, f"Stryker.NET is not installed. {_INSTALL}")
    if failing := re.search(r"Initial testrun has failing tests\.(?: (\S+))?|\d+ tests are failing", log):
        message = f"{failing[1] or 'a test'} fails on unmutated code. Make the tests pass first"
        raise job.runner.failure(Code.RED_BASELINE, message, outcome)


def _supported(version: str) -> str:
    remedy = "Run `dotnet tool update dotnet-stryker --version 5.1.0`."
    return require_version("Stryker.NET", version, (4, 16), (6,), remedy)


def _detect(folder: Path) -> dict[str, object] | None:
    if not any(folder.glob("*.sln*")):
        return None
    if (folder / ".config/dotnet-tools.json").is_file() or (folder / "dotnet-tools.json").is_file():
        return {"setup": [["dotnet", "tool", "restore"]]}
    return {}


SPEC = ToolSpec(
    sources=SourceRules(
        suffixes=(".cs",),
        tests=("**/@(test|tests|Test|Tests|*.Test|*.Tests|*.UnitTests)", "**/*Tests.cs"),
        not_sources=("**/*.@(designer|Designer|g).cs",),
    ),
    generated=GeneratedFolders(names=("StrykerOutput",), beside=(("bin", ".csproj"), ("obj", ".csproj"))),
    open=StrykerNet,
    parse=read_report,
    splice=splice_node,
    suppression=r"Stryker\s+disable|\[ExcludeFromCodeCoverage",
    suppression_end="Stryker restore",
    no_kill_hint="With xUnit v3 the default runner kills nothing: pass `-t mtp`, with `args: [-t, mtp]`.",
    language="csharp",
    detect=_detect,
)
