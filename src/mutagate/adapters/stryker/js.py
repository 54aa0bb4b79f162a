"""StrykerJS 9 and 10."""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN, Abilities, Toolchain, ToolSpec
from mutagate.adapters.elements import read_report
from mutagate.adapters.report_checks import require_green_baseline, require_report
from mutagate.adapters.stryker.js_config import SOURCES, JsConfig, config_names
from mutagate.adapters.stryker.js_project.detect import CORE, detect, install_steps, node_version_problem
from mutagate.adapters.stryker.js_project.package import Package
from mutagate.adapters.stryker.js_tests import find_installed, runner_command
from mutagate.adapters.stryker.printed_trees import replace_node
from mutagate.core.mutant import Mutant, ToolResult
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.project.copies.tree import CopyRules
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.project.walk import GeneratedFolders
from mutagate.project.workspace import ignore_in_git
from mutagate.source.file import Source
from mutagate.source.outline import Span
from mutagate.source.positions import JAVASCRIPT_BREAKS, Positions
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError, NotRun
from mutagate.system.hashing import file_digest
from mutagate.system.process.runner import Outcome
from mutagate.system.versions import require_version

_GLOB_CHARACTER = re.compile(r"[\[\]{}()*?!]")
_NO_TESTS = "No tests were executed"
_RUN_UNRELATED_TESTS = (
    "vitest: { ...user.vitest, related: false }, jest: { ...user.jest, enableFindRelatedTests: false },"
)
_ANY_TEMP_DIR = ".stryker-tmp*"
_TEMP_DIR = ".stryker-tmp-mutagate"
_INSTALL_RECORDS = (".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml", "*/package.json", "@*/*/package.json")


class StrykerJs:
    """The adapter for StrykerJS. It narrows a run to ranges of a file."""

    def __init__(self, job: Job) -> None:
        job.refuse_args(["--incremental"], "reuses verdicts that may no longer be true")
        job.refuse_args(["--mutate", "-m"], "would replace the gate's own narrowing; the gate's `mutate` does that")
        self._job = job
        self._node_version = node_version = job.probe(["node", "--version"], "Install Node.js 20 or later.")
        manifest = find_installed(job.port.workdir, "@stryker-mutator/core/package.json")
        if manifest:
            # pnpm's shim sets the search path that Jest needs to find its own packages.
            shim = find_installed(job.port.workdir, ".bin/stryker")
            default = [str(shim)] if shim else ["node", str(manifest.with_name("bin") / "stryker.js")]
            self._command = job.command(*default)
            fingerprint = [node_version, _installed_packages(job.port), job.runner.env.get("NODE_OPTIONS")]
            self.toolchain = Toolchain(_supported_version(manifest, node_version), fingerprint)
        elif job.port.gate.command:
            self._command = job.command()
            self.toolchain = UNKNOWN_TOOLCHAIN
        else:
            raise NotRun(Code.TOOL_MISSING, f"StrykerJS is not installed in {job.port.path}. {_how_to_install(job)}")

    def mutable_files(self) -> Collection[str]:
        return self._config.mutated_files.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        if job.port.gate.has_edition_2:
            self._require_named_runner()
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
        self._check_initial_run(outcome)
        require_report(job, report, outcome)
        result = read_report(job.port, report)
        if is_narrowed and self._config.measures_coverage and b"coveredBy" not in report.read_bytes():
            # When nothing at all is covered, StrykerJS takes coverage to be unknown, and lets every mutant survive.
            for mutant in result.mutants:
                if mutant.status == "survived":
                    mutant.status = "no_coverage"
        if self._config.falls_back_to_npm_test:
            result.notes.append(f"{_NPM_TEST[0].upper()}{_NPM_TEST[1:]} {_NAME_A_RUNNER}")
        yield result

    def dry_run(self) -> None:
        self._require_named_runner()
        overrides = self._overrides(self._job.scratch / "mutation.json") | {"dryRunOnly": True}
        outcome = self._start(self._config.write_wrapper(overrides))
        self._check_initial_run(outcome)
        if outcome.exit_code:
            raise self._job.runner.failure(
                Code.COMMAND_FAILED, "StrykerJS does not start. Fix the error below", outcome
            )

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        command = runner_command(self._config.settings, copy.port.workdir)
        return SuiteLauncher(command, env=_with_package_programs(copy), hint_for_output=self._hint_for_output)

    def _hint_for_output(self, output: str) -> str:
        package = Package(self._job.port.workdir, self._job.port.root)
        missing = re.search(r"""Cannot find (?:module|package) ['"]((?:@[\w.-]+/)?\w[\w.-]*)""", output)
        if missing and missing[1] not in package.available_dependencies:
            return f"The package `{missing[1]}` is not installed. Declare it in package.json."
        if missing:
            return f"`{missing[1]}` is declared, but cannot be loaded. If it has to be built, add that to `setup`."
        return node_version_problem(package, self._node_version)

    def _require_named_runner(self) -> None:
        if self._config.falls_back_to_npm_test:
            raise MutagateError(Code.INVALID_TOOL_CONFIG, f"{_NPM_TEST} {_NAME_A_RUNNER}")

    def _check_initial_run(self, outcome: Outcome) -> None:
        job = self._job
        if outcome.exit_code and (plugin := re.search(r'Cannot find TestRunner plugin "([\w-]+)"', outcome.output)):
            name = f"@stryker-mutator/{plugin[1]}-runner"
            remedy = "Run `mutagate init --install`"
            if find_installed(job.port.workdir, f"{name}/package.json"):
                is_listed = name in self._config.settings.get("plugins", [])
                remedy = "Check that it fits the test runner's version" if is_listed else "List it under `plugins`"
            message = f"StrykerJS cannot load {name}. {remedy}"
            raise job.runner.failure(Code.TOOL_MISSING, message, outcome)
        if _found_no_tests(outcome):
            raise job.runner.failure(Code.NO_TESTS, "StrykerJS found no test for the mutated files. Add one", outcome)
        require_green_baseline(job, outcome, "failed tests in the initial test run|Something went wrong in the initial")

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
        if not _has_typescript_api(self._job.port.workdir):
            overrides["tsconfigFile"] = "no-tsconfig"  # StrykerJS would load TypeScript to adjust its paths, and crash
        if self._job.workers:
            overrides["concurrency"] = self._job.workers
        return overrides

    def _start(self, config: Path) -> Outcome:
        job = self._job
        argv = list(self._command)
        if argv[-1] != "run":
            argv.append("run")
        job.progress("starting StrykerJS")
        argv += [str(config), *job.args]
        env = _with_package_programs(job)
        try:
            with job.runner.removed_if_killed(job.port.workdir / _TEMP_DIR):
                (job.port.workdir / _TEMP_DIR).mkdir(exist_ok=True)
                ignore_in_git(job.port.workdir / _TEMP_DIR)
                return job.runner.run(argv, job.port.workdir, env=env, listener=self._report_progress)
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


def _has_typescript_api(folder: Path) -> bool:
    """TypeScript 7 is a native program."""
    manifest = find_installed(folder, "typescript/package.json")
    version = manifest and files.read_json(manifest, dict[str, Any], "package.json", Code.TOOL_MISSING).get("version")
    return bool(re.match(r"[1-6]\.", str(version)))


def _with_package_programs(job: Job) -> dict[str, str]:
    """The PATH that a package manager gives to a script."""
    programs = [str(folder / "node_modules/.bin") for folder in (job.port.workdir, *job.port.workdir.parents)]
    return {"PATH": os.pathsep.join([*programs, job.runner.env.get("PATH", "")])}


def _how_to_install(job: Job) -> str:
    package = Package(job.port.workdir, job.port.root)
    if CORE in package.available_dependencies:
        in_setup = "" if job.port.gate.setup else ", or add that to the gate's `setup`"
        return f"Run `{shlex.join(package.manager.install)}` there{in_setup}."
    return f"Run `mutagate init --install`, which adds {CORE} with {package.manager.name}."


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


_NPM_TEST = (
    "the StrykerJS config names no test runner, so each mutant would run `npm test`, where a linter can kill it."
)
_NAME_A_RUNNER = "Set `testRunner` or `commandRunner.command` in stryker.config.json."


SPEC = ToolSpec(
    sources=SOURCES,
    generated=GeneratedFolders(names=("node_modules", _ANY_TEMP_DIR)),
    open=StrykerJs,
    abilities=lambda _: Abilities("ranges"),
    parse=read_report,
    apply=_apply,
    copy_rules=CopyRules(
        leftovers=GeneratedFolders(names=(_ANY_TEMP_DIR,)), built=GeneratedFolders(names=("node_modules",))
    ),
    builds_its_mutants=True,
    is_proven_timeout=lambda mutant: mutant.detail.startswith("Hit limit reached"),
    baseline_hint="StrykerJS runs them in a copy of `workdir`. Check its `ignorePatterns` and its runner's settings.",
    ignored_in_source=_ignored_in_source,
    configs=dict.fromkeys(config_names(), ""),
    suppression=r"Stryker\s+disable",
    suppression_end="Stryker restore",
    how_to_skip=lambda _gate, _tests: "name a config of the test runner that excludes it, in the Stryker config",
    language="typescript",
    detect=detect,
    install_steps=install_steps,
    dry_run=lambda job: StrykerJs(job).dry_run(),
)
