"""cargo-mutants 25 to 27."""

import re
from pathlib import Path

from msgspec import Struct, field

from mutagate.adapters.base import Adapter, Toolchain, age_notes, known_status, reported_file, require_version
from mutagate.adapters.elements import Location
from mutagate.core.mutant import Mutant, Status, ToolResult
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.source.file import Source
from mutagate.source.positions import Positions
from mutagate.system import files
from mutagate.system.errors import MutagateError

_INSTALL = "Run `cargo install --locked cargo-mutants --version 27.1.0`."
_STATUSES: dict[str, Status] = {
    "CaughtMutant": "killed",
    "MissedMutant": "survived",
    "Timeout": "timeout",
    "Unviable": "invalid",
    "Failure": "crashed",
    "Success": "pending",  # built by --check, and never tested
}


class _Function(Struct):
    function_name: str


class _Mutant(Struct):
    file: str
    span: Location
    replacement: str
    genre: str
    name: str = ""
    function: _Function | None = None


class _Scenario(Struct):
    mutant: _Mutant = field(name="Mutant")


class _Outcome(Struct):
    scenario: _Scenario | str
    summary: str


class _Outcomes(Struct):
    outcomes: list[_Outcome]
    total_mutants: int
    end_time: str | None = "not recorded before 25.3"
    cargo_mutants_version: str | None = None


class CargoMutants(Adapter[MutationGate]):
    language = "rust"
    suffixes = (".rs",)
    tests = ("**/tests", "**/@(tests|*_test|*_tests).rs")
    not_sources = ("**/@(benches|examples|target)", "**/build.rs")
    suppression = r"mutants::(skip|exclude_re)"

    def prepare(self) -> Toolchain:
        self.refuse_args(["--in-diff", "-D", "--shard", "--iterate", "--baseline"], "leaves tests or mutants unchecked")
        self.refuse_args(["-f", "--file"], "is set by the gate, from `mutate`")
        if not self.gate.sandbox:
            self.refuse_args(["--in-place"], "would rewrite your files unless the gate has `sandbox: true`")
        said = self.probe([*self._command, "--version"], _INSTALL)
        version = require_version("cargo-mutants", said, (25,), (28,), _INSTALL)
        compiler = self.probe(["rustc", "--version"], "Install Rust.")
        locks = [
            path
            for folder in (self.port.workdir, *self.port.workdir.parents)
            if (path := folder / "Cargo.lock").is_file()
        ]
        return Toolchain(
            version, [said, compiler, list(map(files.file_digest, locks)), self.runner.env.get("RUSTFLAGS")]
        )

    def run(self, selection: Selection | None) -> ToolResult:
        argv = [*self._command, "--output", str(self.job.scratch), "--colors", "never"]
        argv += ["--config", str(self.config_path)] if self.config_path else []
        argv += ["--jobs", str(self.job.workers)] if self.job.workers else []
        # --file would add to the files that the user's config names; --exclude can only narrow them.
        for path, file in self.port.below_workdir().items():
            if selection and path.endswith(".rs") and "/" in path and file not in selection.parts:
                argv += ["--exclude", re.sub(r"([\[\]{}*?])", r"[\1]", path)]
        self.job.progress("running cargo-mutants")
        outcome = self.runner.run([*argv, *self.args], self.port.workdir, env={"TMPDIR": str(self.job.scratch)})
        planned = self.job.scratch / "mutants.out/mutants.json"
        if outcome.exit_code == 0 and planned.is_file() and planned.read_text().strip() == "[]":
            return ToolResult()
        return self.fresh_report(planned.with_name("outcomes.json"), outcome, good_exits=(0, 2, 3))

    @classmethod
    def parse(cls, port: Port, report: Path) -> ToolResult:
        report = report / "outcomes.json" if report.is_dir() else report
        data = files.read_json(report, _Outcomes, "cargo-mutants report")
        if any(outcome.scenario == "Baseline" and outcome.summary != "Success" for outcome in data.outcomes):
            raise MutagateError(f"{report}: the tests fail with no mutant on. Make them pass first.")
        tried = [(item.scenario.mutant, item.summary) for item in data.outcomes if isinstance(item.scenario, _Scenario)]
        plan = report.with_name("mutants.json")
        planned = (
            len(files.read_json(plan, list[object], "cargo-mutants plan")) if plan.is_file() else data.total_mutants
        )
        if data.end_time is None or len(tried) < planned:
            raise MutagateError(f"{report}: the run stopped after {len(tried)} mutants. Run cargo-mutants again.")
        findings = ToolResult(tool_version=data.cargo_mutants_version)
        for mutant, summary in tried:
            source = port.checkout[reported_file(port, _workspace_root(port, mutant.file) / mutant.file, report)]
            status = known_status(_STATUSES, summary, report)
            findings.mutants.append(
                Mutant(source.file, *_span(mutant, source, report), mutant.genre, mutant.replacement, status)
            )
        findings.notes += age_notes(port, report, (mutant.file for mutant in findings.mutants))
        return findings

    @classmethod
    def spliced(cls, mutator: str, replacement: str) -> str:
        return f"{{ {replacement} }}" if mutator == "FnValue" else replacement

    @classmethod
    def detect(cls, folder: Path) -> dict[str, object] | None:
        return {} if (folder / "Cargo.toml").is_file() else None

    @property
    def _command(self) -> list[str]:
        return self.command("cargo", "mutants")


def _workspace_root(port: Port, file: str) -> Path:
    inside = (folder for folder in (port.workdir, *port.workdir.parents) if folder.is_relative_to(port.root))
    return next(
        (folder for folder in inside if files.within(port.root, folder / file) and (folder / file).exists()),
        port.workdir,
    )


def _span(mutant: _Mutant, source: Source, report: Path) -> tuple[int, int]:
    where, first, last = Positions(source.text, "characters"), mutant.span.start, mutant.span.end
    old = MutagateError(
        f"{report}: {source.file}:{first.line} does not hold what was mutated, so the report is old. "
        "Run cargo-mutants again."
    )
    try:
        start, end = where.offset(first.line, first.column), where.offset(last.line, last.column)
    except ValueError:
        raise old from None
    operator = re.search(r": (?:replace|delete) (\S+)", mutant.name) if mutant.genre.endswith("Operator") else None
    if end < start or (operator and operator[1] != source.text[start:end]):
        raise old
    if mutant.genre != "FnValue" or not mutant.function or not source.outline.parses:
        return start, end
    # The reported span starts at the first statement. The body starts at its brace, which keys it on the signature.
    name = mutant.function.function_name.rpartition("::")[2]
    for region in source.outline.regions:
        if region.name.rpartition(".")[2] == name and region.body[0] < start <= end < region.body[1]:
            return region.body
    raise old
