"""cargo-mutants 25 to 27."""

import re
import shutil
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from mutagate.adapters.base import Abilities, Toolchain, ToolSpec
from mutagate.adapters.detection import Detection, InstallStep, Search
from mutagate.adapters.report_checks import (
    age_notes,
    known_status,
    reported_source,
    require_green_baseline,
    require_report,
    stale_report,
)
from mutagate.core.elements_schema import Location
from mutagate.core.mutant import LeftOut, Mutant, Status, ToolResult, replace_span
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.project.source_rules import SourceRules
from mutagate.project.walk import GeneratedFolders
from mutagate.source.file import Source
from mutagate.source.outline import Span
from mutagate.source.positions import Positions
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError, RedBaseline
from mutagate.system.hashing import file_digest
from mutagate.system.versions import require_version

_INSTALL = "Run `cargo install --locked cargo-mutants --version 27.1.0`."
_FEATURE_FLAG = re.compile(r"--all-features|--no-default-features|--features=\S+")
_STATUSES: dict[str, Status] = {
    "CaughtMutant": "killed",
    "MissedMutant": "survived",
    "Timeout": "timeout",
    "Unviable": "invalid",
    "Failure": "crashed",
    "Success": "pending",  # built by --check, and never tested
}


_SOURCES = SourceRules(
    suffixes=(".rs",),
    tests=("**/tests", "**/@(tests|*_test|*_tests).rs"),
    not_sources=("**/@(benches|examples|target)", "**/build.rs"),
)


class _Function(Struct):
    """The function that a mutant is in."""

    function_name: str


class _Mutant(Struct):
    """A mutant in outcomes.json."""

    file: str
    span: Location
    replacement: str
    genre: str
    name: str = ""
    function: _Function | None = None


class _Scenario(Struct):
    """A test run with a mutant. The run without one is the text "Baseline"."""

    mutant: _Mutant = field(name="Mutant")


class _Outcome(Struct):
    """The result of one test run."""

    scenario: _Scenario | str
    summary: str


class _Outcomes(Struct):
    """The file outcomes.json."""

    outcomes: list[_Outcome]
    total_mutants: int
    end_time: str | None = "not recorded before 25.3"
    cargo_mutants_version: str | None = None


class CargoMutants:
    """The adapter for cargo-mutants. It narrows a run to files."""

    def __init__(self, job: Job) -> None:
        job.refuse_args(["--in-diff", "-D", "--shard", "--iterate", "--baseline"], "leaves tests or mutants unchecked")
        job.refuse_args(["-f", "--file"], "is set by the gate, from `mutate`")
        if not job.port.gate.sandbox:
            job.refuse_args(["--in-place"], "would rewrite your files unless the gate has `sandbox: true`")
        self._job = job
        self._command = job.command("cargo", "mutants")
        version_line = job.probe([*self._command, "--version"], _INSTALL)
        version = require_version("cargo-mutants", version_line, (25,), (28,), _INSTALL)
        compiler = job.probe(["rustc", "--version"], "Install Rust.")
        fingerprint = [version_line, compiler, _lock_digests(job.port), job.runner.env.get("RUSTFLAGS")]
        self.toolchain = Toolchain(version, fingerprint)

    def mutable_files(self) -> Collection[str]:
        return _SOURCES.files(self._job.port)

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        argv = [*self._command, "--output", str(job.scratch), "--colors", "never"]
        if config := job.config_path():
            argv += ["--config", str(config)]
        if job.workers:
            argv += ["--jobs", str(job.workers)]
        if job.port.gate.has_edition_2 and not self._names_packages:
            argv.append("--workspace")
        if not selection.is_everything:
            argv += _exclusions(job.port, selection)
            for pattern in self._config().get("exclude_globs", []):  # before 27, --exclude replaces these
                argv += ["--exclude", pattern]
        yield ToolResult(left_out=self._other_members())
        job.progress("running cargo-mutants")
        outcome = job.runner.run([*argv, *job.args], job.port.workdir, env={"TMPDIR": str(job.scratch)})
        plan = job.scratch / "mutants.out/mutants.json"
        if outcome.exit_code == 0 and plan.is_file() and plan.read_text().strip() == "[]":
            return
        report = plan.with_name("outcomes.json")
        require_green_baseline(job, outcome, "failed in an unmutated tree")
        require_report(job, report, outcome, good_exits=(0, 2, 3))
        yield _parse(job.port, report)

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        config = self._config()
        command = ["cargo", "test", "--workspace", *config.get("additional_cargo_args", [])]
        for flag in ("all_features", "no_default_features"):
            if config.get(flag):
                command.append(f"--{flag.replace('_', '-')}")
        for feature in config.get("features", []):
            command.append(f"--features={feature}")
        command += _FEATURE_FLAG.findall(" ".join(copy.args).replace("--features ", "--features="))
        command += config.get("additional_cargo_test_args", [])
        if "--" in copy.args:  # cargo-mutants hands what follows to `cargo test`
            command += copy.args[copy.args.index("--") + 1 :]
        return SuiteLauncher(command)

    @property
    def _names_packages(self) -> bool:
        return any(re.match(r"--workspace|--package|-p", word) for word in self._job.args)

    def _config(self) -> dict[str, Any]:
        return _read_toml(self._job.config_path() or self._job.port.workdir / ".cargo/mutants.toml")

    def _other_members(self) -> list[LeftOut]:
        """By itself cargo-mutants tests only the package at a workspace's root."""
        port = self._job.port
        manifest = _read_toml(port.workdir / "Cargo.toml")
        if port.gate.has_edition_2 or self._names_packages or not {"workspace", "package"} <= manifest.keys():
            return []
        reason = "it is in another member of the cargo workspace; set `edition: 2`, or `args: [--workspace]`"
        left_out = []
        for path, file in port.below_workdir().items():
            if any((port.workdir / folder / "Cargo.toml").is_file() for folder in Path(path).parents[:-1]):
                left_out.append(LeftOut(file, None, reason))
        return left_out


def _read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return tomllib.loads(files.read_document(path).removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise MutagateError(Code.INVALID_TOOL_CONFIG, f"{path}: not valid TOML: {error}. Fix it.") from None


def _lock_digests(port: Port) -> list[str]:
    locks = [folder / "Cargo.lock" for folder in (port.workdir, *port.workdir.parents)]
    return [file_digest(lock) for lock in locks if lock.is_file()]


def _exclusions(port: Port, selection: Selection) -> list[str]:
    """--file would add to the files that the user's config names; --exclude can only narrow them."""
    arguments = []
    for path, file in port.below_workdir().items():
        if path.endswith(".rs") and "/" in path and file not in selection.files:
            arguments += ["--exclude", re.sub(r"([\[\]{}*?])", r"[\1]", path)]
    return arguments


def _parse(port: Port, report: Path) -> ToolResult:
    if report.is_dir():
        report /= "outcomes.json"
    data = files.read_json(report, _Outcomes, "cargo-mutants report")
    _require_finished(data, report)
    mutants = []
    for outcome in data.outcomes:
        if isinstance(outcome.scenario, _Scenario):
            reported = outcome.scenario.mutant
            source = reported_source(port, _workspace_root(port, reported.file) / reported.file, report)
            status = known_status(_STATUSES, outcome.summary, report)
            start, end = _span(reported, source, report)
            mutants.append(Mutant(source.file, start, end, reported.genre, reported.replacement, status))
    return ToolResult(mutants, notes=age_notes(port, report, mutants), tool_version=data.cargo_mutants_version)


def _require_finished(data: _Outcomes, report: Path) -> None:
    tested = 0
    for outcome in data.outcomes:
        if isinstance(outcome.scenario, _Scenario):
            tested += 1
        elif outcome.scenario == "Baseline" and outcome.summary != "Success":
            raise RedBaseline(f"{report}: a test")
    planned = data.total_mutants
    plan = report.with_name("mutants.json")
    if plan.is_file():
        planned = len(files.read_json(plan, list[object], "cargo-mutants plan"))
    if data.end_time is None or tested < planned:
        message = f"{report}: the run stopped after {tested} mutants. Run cargo-mutants again."
        raise MutagateError(Code.INCOMPLETE_RUN, message)


def _workspace_root(port: Port, file: str) -> Path:
    """The folder that the report's paths start from."""
    for folder in (port.workdir, *port.workdir.parents):
        if folder.is_relative_to(port.root) and files.within(port.root, folder / file) and (folder / file).exists():
            return folder
    return port.workdir


def _span(mutant: _Mutant, source: Source, report: Path) -> Span:
    positions = Positions(source.text, "characters")
    first, last = mutant.span.start, mutant.span.end
    stale = stale_report(report, f"{source.file}:{first.line} does not hold what was mutated")
    try:
        start, end = positions.offset(first.line, first.column), positions.offset(last.line, last.column)
    except ValueError:
        raise stale from None
    operator = re.search(r": (?:replace|delete) (\S+)", mutant.name)
    if end < start or (mutant.genre.endswith("Operator") and operator and operator[1] != source.text[start:end]):
        raise stale
    if mutant.genre != "FnValue" or not mutant.function or not source.outline.parses:
        return start, end
    # The reported span starts at the first statement. The body starts at its brace, which keys it on the signature.
    name = mutant.function.function_name.rpartition("::")[2]
    for region in source.outline.regions:
        if region.name.rpartition(".")[2] == name and region.body[0] < start <= end < region.body[1]:
            return region.body
    raise stale


def _apply(text: str, mutant: Mutant) -> str:
    if mutant.mutator == "FnValue":
        return replace_span(text, mutant, f"{{ {mutant.replacement} }}")
    return replace_span(text, mutant)


def _detect(folder: Path, search: Search) -> list[Detection]:
    return [Detection()] if (folder / "Cargo.toml").is_file() else []


def _install_steps(job: Job) -> list[InstallStep]:
    if job.port.gate.command or shutil.which("cargo-mutants", path=job.runner.env.get("PATH")):
        return []
    return [InstallStep(["cargo", "install", "--locked", "cargo-mutants", "--version", "^27"], job.port.folder)]


SPEC = ToolSpec(
    sources=_SOURCES,
    generated=GeneratedFolders(names=("mutants.out",)),
    open=CargoMutants,
    abilities=lambda _: Abilities("files"),
    parse=_parse,
    apply=_apply,
    baseline_hint="cargo-mutants runs them in a copy of the workspace, without the files outside it.",
    configs={"mutants.toml": ""},
    suppression=r"mutants::(skip|exclude_re)",
    builds_its_mutants=True,
    language="rust",
    detect=_detect,
    install_steps=_install_steps,
)
