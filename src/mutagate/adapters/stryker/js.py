"""StrykerJS 9 and 10."""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN, Job, SourceRules, SuiteLauncher, Toolchain, ToolSpec
from mutagate.adapters.elements import read_report
from mutagate.adapters.report_checks import require_green_baseline, require_report, require_version
from mutagate.adapters.stryker.base import replace_node
from mutagate.adapters.stryker.js_config import JsConfig
from mutagate.adapters.stryker.js_tests import find_installed, runner_command
from mutagate.core.mutant import Mutant, ToolResult
from mutagate.project.port import Port
from mutagate.project.sandbox import CopyRules
from mutagate.project.selection import Selection
from mutagate.project.walk import GeneratedFolders
from mutagate.source.file import Source
from mutagate.source.outline import Span
from mutagate.source.positions import ECMASCRIPT_SUFFIXES, JAVASCRIPT_BREAKS, Positions
from mutagate.system import files
from mutagate.system.errors import Code, NotRun
from mutagate.system.hashing import file_digest
from mutagate.system.process.runner import Outcome

_GLOB_CHARACTER = re.compile(r"[\[\]{}()*?!]")
_NO_TESTS = "No tests were executed"
_RUN_UNRELATED_TESTS = (
    "vitest: { ...user.vitest, related: false }, jest: { ...user.jest, enableFindRelatedTests: false },"
)
_ANY_TEMP_DIR = ".stryker-tmp*"
_TEMP_DIR = ".stryker-tmp-mutagate"
_INSTALL_RECORDS = (".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml", "*/package.json", "@*/*/package.json")
_INSTALL = "Add `setup: [[npm, ci]]` to the gate file, or run `npm install --save-dev @stryker-mutator/core`."


class StrykerJs:
    """The adapter for StrykerJS. It narrows a run to ranges of a file."""

    def __init__(self, job: Job) -> None:
        job.refuse_args(["--incremental"], "reuses verdicts that may no longer be true")
        job.refuse_args(["--mutate", "-m"], "would replace the gate's own narrowing; the gate's `mutate` does that")
        self._job = job
        node_version = job.probe(["node", "--version"], "Install Node.js 20 or later.")
        manifest = find_installed(job.port.workdir, "@stryker-mutator/core/package.json")
        if manifest:
            self._command = job.command("node", str(manifest.with_name("bin") / "stryker.js"))
            fingerprint = [node_version, _installed_packages(job.port), job.runner.env.get("NODE_OPTIONS")]
            self.toolchain = Toolchain(_supported_version(manifest, node_version), fingerprint)
        elif job.port.gate.command:
            self._command = job.command()
            self.toolchain = UNKNOWN_TOOLCHAIN
        else:
            raise NotRun(Code.TOOL_MISSING, f"StrykerJS is not installed in {job.port.path}. {_INSTALL}")

    def mutable_files(self) -> Collection[str]:
        return self._config.mutated_files.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        report = job.scratch / "mutation.json"
        overrides = self._overrides(report)
        is_narrowed = not selection.is_everything
        if is_narrowed:
            overrides["mutate"] = self._mutate_patterns(selection)
            if not overrides["mutate"]:
                return
        outcome = self._start(self._config.write_wrapper(overrides))
        if is_narrowed and _found_no_tests(outcome):
            # No test imports the selected files. A full run would call their mutants not covered, and so must this.
            outcome = self._start(self._config.write_wrapper(overrides, _RUN_UNRELATED_TESTS))
        if _found_no_tests(outcome):
            raise job.runner.failure(Code.NO_TESTS, "StrykerJS found no test for the mutated files. Add one", outcome)
        require_green_baseline(job, outcome, "failed tests in the initial test run|Something went wrong in the initial")
        require_report(job, report, outcome)
        result = read_report(job.port, report)
        if is_narrowed and self._config.measures_coverage and b"coveredBy" not in report.read_bytes():
            # When nothing at all is covered, StrykerJS takes coverage to be unknown, and lets every mutant survive.
            for mutant in result.mutants:
                if mutant.status == "survived":
                    mutant.status = "no_coverage"
        yield result

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        command = runner_command(self._config.settings, copy.port.workdir)
        programs = [str(folder / "node_modules/.bin") for folder in (copy.port.workdir, *copy.port.workdir.parents)]
        return SuiteLauncher(command, env={"PATH": os.pathsep.join([*programs, copy.runner.env.get("PATH", "")])})

    @cached_property
    def _config(self) -> JsConfig:
        """Loaded on first use, since a run that reuses its results does not need it."""
        return JsConfig(self._job)

    def _overrides(self, report: Path) -> dict[str, object]:
        overrides: dict[str, object] = {
            "reporters": ["json", "progress-append-only"],
            "jsonReporter": {"fileName": str(report)},
            "incremental": False,
            "allowConsoleColors": False,
            "cleanTempDir": "always",
            "tempDirName": _TEMP_DIR,
            # The test runner would collect the old tests in a sandbox that an earlier run left behind.
            "ignorePatterns": [*self._config.settings.get("ignorePatterns", []), "/build/mutagate", _ANY_TEMP_DIR],
        }
        if self._job.workers:
            overrides["concurrency"] = self._job.workers
        return overrides

    def _start(self, config: Path) -> Outcome:
        job = self._job
        argv = list(self._command)
        if argv[-1] != "run":
            argv.append("run")
        job.progress("starting StrykerJS")
        try:
            with job.runner.removed_if_killed(job.port.workdir / _TEMP_DIR):
                return job.runner.run([*argv, str(config), *job.args], job.port.workdir, listener=self._report_progress)
        finally:
            # A sandbox that stays behind is collected by the project's own test runner.
            shutil.rmtree(job.port.workdir / _TEMP_DIR, ignore_errors=True)

    def _mutate_patterns(self, selection: Selection) -> list[str]:
        patterns = []
        for file in selection.files:
            path, user_ranges = self._config.mutated_files[file]
            if _GLOB_CHARACTER.search(path):  # such a name takes no range, and no escape works for all of them
                patterns.append(_GLOB_CHARACTER.sub("?", path))
                continue
            ranges = user_ranges
            if "" in user_ranges and not selection.has_whole_file(file):
                ranges = _ranges(self._job.port.checkout[file], selection.code_spans(file))
            for line_range in ranges:
                patterns.append(path + line_range)
        return patterns

    def _report_progress(self, output: str) -> None:
        if counts := re.findall(r"(\d+)/(\d+) tested", output):
            done, total = counts[-1]
            self._job.progress("testing mutants", int(done), int(total))
        elif total := re.search(r"with (\d+) mutant", output):
            self._job.progress("testing mutants", 0, int(total[1]))


def _apply(text: str, mutant: Mutant) -> str:
    """A mutant need not type-check, and StrykerJS turns type checks off in the same way."""
    mutated = replace_node(text, mutant)
    if not mutant.file.endswith((".ts", ".tsx", ".mts", ".cts")):
        return mutated
    return re.sub(r"\A(#!.*\n)?", r"\1// @ts-nocheck\n", mutated)


def _ignored_in_source(reason: str) -> bool:
    return not reason.startswith(("Ignored because of excluded mutation", "Static mutant"))


def _supported_version(manifest: Path, node_version: str) -> str:
    version = str(files.read_json(manifest, dict[str, Any], "package.json", Code.TOOL_MISSING).get("version"))
    require_version("StrykerJS", version, (9,), (11,), "Run `npm install --save-dev @stryker-mutator/core@9`.")
    if version.startswith("10."):
        remedy = "Install Node.js 22, or use StrykerJS 9."
        require_version("StrykerJS 10 on Node.js", node_version, (22,), (999,), remedy)
    return version


def _installed_packages(port: Port) -> dict[str, str]:
    digests = {}
    for depth, folder in enumerate((port.workdir, *port.workdir.parents)):
        for pattern in _INSTALL_RECORDS:
            for path in folder.glob(f"node_modules/{pattern}"):
                digests[f"{depth}/{path.relative_to(folder)}"] = file_digest(path)
    return digests


def _ranges(source: Source, spans: list[Span]) -> list[str]:
    """In a range, unlike in the report, columns count from 0."""
    positions = Positions(source.text, "utf-16-le", JAVASCRIPT_BREAKS, counts_bom=source.has_bom)
    ranges = []
    for start, end in spans:
        first_line, first_column = positions.position(start)
        last_line, last_column = positions.position(end)
        ranges.append(f":{first_line}:{first_column - 1}-{last_line}:{last_column - 1}")
    return ranges


def _found_no_tests(outcome: Outcome) -> bool:
    return outcome.exit_code != 0 and _NO_TESTS in outcome.output


def _detect(folder: Path) -> dict[str, object] | None:
    manifest = folder / "package.json"
    if not manifest.is_file() or not re.search(rb'"test"|stryker', manifest.read_bytes()):
        return None
    if (folder / "package-lock.json").is_file():
        return {"setup": [["npm", "ci"]]}
    return {}


SPEC = ToolSpec(
    sources=SourceRules(
        suffixes=ECMASCRIPT_SUFFIXES,
        tests=("**/*.@(spec|test).*", "**/@(test|tests|__tests__|__mocks__)"),
        not_sources=("**/*.@(conf|config|d).*", "**/*.html", "**/@(dist|coverage|reports)", "**/.*"),
    ),
    generated=GeneratedFolders(names=("node_modules", _ANY_TEMP_DIR)),
    open=StrykerJs,
    parse=read_report,
    apply=_apply,
    copy_rules=CopyRules(leftovers=GeneratedFolders(names=(_ANY_TEMP_DIR,)), installed=("node_modules",)),
    proven_timeout="Hit limit reached",
    baseline_hint="StrykerJS runs them in a copy of `workdir`. Check its `ignorePatterns` and its runner's settings.",
    ignored_in_source=_ignored_in_source,
    suppression=r"Stryker\s+disable",
    suppression_end="Stryker restore",
    language="typescript",
    detect=_detect,
)
