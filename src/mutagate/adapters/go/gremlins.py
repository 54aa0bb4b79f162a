"""gremlins 0.6, for teams that already use it. Its report names a token's place and no more."""

import contextlib
import itertools
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from mutagate.adapters.base import Abilities, Toolchain, ToolSpec
from mutagate.adapters.report_checks import (
    age_notes,
    known_status,
    reported_source,
    require_green_baseline,
    require_report,
    stale_report,
)
from mutagate.core.mutant import Mutant, Status, ToolResult
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.engines.go.settings import GO_SOURCES, GO_TEST, enclosing_module, go_fingerprint, go_settings
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.source.file import Source
from mutagate.source.positions import Positions
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import Code, MutagateError, Unsupported
from mutagate.system.versions import require_version

# gremlins' name: ours for the same edit, and what each token becomes.
OPERATORS = {
    "CONDITIONALS_BOUNDARY": ("ConditionalBoundary", {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}),
    "CONDITIONALS_NEGATION": (
        "ConditionalNegation",
        {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"},
    ),
    "ARITHMETIC_BASE": ("Arithmetic", {"+": "-", "-": "+", "*": "/", "/": "*", "%": "*"}),
    "INVERT_NEGATIVES": ("Arithmetic", {"-": "+"}),
    "INCREMENT_DECREMENT": ("IncrementDecrement", {"++": "--", "--": "++"}),
    "INVERT_LOGICAL": ("Logical", {"&&": "||", "||": "&&"}),
    "INVERT_LOOPCTRL": ("LoopControl", {"break": "continue", "continue": "break"}),
    "INVERT_ASSIGNMENTS": ("Assignment", {"+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "%=": "%="}),
    "INVERT_BITWISE": ("Bitwise", {"&": "|", "|": "&", "^": "&", "&^": "&", "<<": ">>", ">>": "<<"}),
    "INVERT_BWASSIGN": (
        "BitwiseAssignment",
        {"&=": "|=", "|=": "&=", "^=": "&=", "&^=": "&=", "<<=": ">>=", ">>=": "<<="},
    ),
    "REMOVE_SELF_ASSIGNMENTS": (
        "SelfAssignment",
        dict.fromkeys(("+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "&^=", "<<=", ">>="), "="),
    ),
}
INSTALL = "Run `go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0`."

_STATUSES: dict[str, Status] = {
    "KILLED": "killed",
    "LIVED": "survived",
    "NOT COVERED": "no_coverage",
    "TIMED OUT": "timeout",
    "NOT VIABLE": "invalid",
    "SKIPPED": "pending",
    "RUNNABLE": "pending",
}
_TOKEN = re.compile(r"break|continue|&&|\|\||\+\+|--|<-|(?:<<|>>|&\^|[-+*/%&|^<>=!])=?")
_BEFORE_OPERAND = re.compile(r"""(?:[^\w)\]}"'`.]|\b(?:return|case|if|for|switch|range))$""")


class _Mutation(Struct):
    """A mutant in gremlins' report. Its column counts bytes."""

    type: str
    status: str
    line: int
    column: int


class _File(Struct):
    """A source file in gremlins' report."""

    file_name: str
    mutations: list[_Mutation]


class _Report(Struct):
    """gremlins' report."""

    files: list[_File]


class Gremlins:
    """The adapter for gremlins. It narrows a run to files."""

    def __init__(self, job: Job) -> None:
        job.refuse_args(["--test-cpu"], "makes gremlins call every mutant killed")
        job.refuse_args(["-D", "--diff", "-d", "--dry-run"], "leaves mutants untested")
        self._job = job
        self._config = _read_config(job)
        if job.runner.env.get("GREMLINS_UNLEASH_TEST_CPU", self._config.get("test-cpu", "0")) != "0":
            message = "`test-cpu` makes gremlins call every mutant killed. Remove it from gremlins' config."
            raise Unsupported(Code.UNSUPPORTED_OPTION, message)
        version_line = job.probe([*job.command("gremlins"), "--version"], INSTALL)
        if re.search(r"\bdev\b", version_line):  # a build from source
            self.toolchain = Toolchain("dev", fingerprint=None)
            return
        version = require_version("gremlins", version_line, (0, 6), (0, 7), INSTALL)
        settings = {name: value for name, value in job.runner.env.items() if name.startswith("GREMLINS_")}
        self.toolchain = Toolchain(
            version, [version_line, settings, go_fingerprint(job.port, go_settings(job, ["go"]))]
        )

    def mutable_files(self) -> Collection[str]:
        return GO_SOURCES.files(self._job.port)

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        report = job.scratch / "gremlins.json"
        argv = [*job.command("gremlins"), "unleash", "-o", str(report), "--workers", str(job.worker_count)]
        # Its deadline is a multiple of the coverage pass, which Go's test cache would shorten to nothing.
        argv += ["--timeout-coefficient", "20"]
        env = {"GOFLAGS": f"{job.runner.env.get('GOFLAGS', '')} -count=1".strip(), "TMPDIR": str(job.scratch)}
        if config := job.config_path():
            argv += ["--config", str(config)]
        if not selection.is_everything:
            argv += _exclusions(job.port, selection)
            for pattern in self._config.get("exclude-files", []):  # -E replaces these
                argv += ["-E", pattern]
        job.progress("running gremlins")
        outcome = job.runner.run([*argv, *job.args], job.port.workdir, env=env)
        if not selection.is_everything and outcome.exit_code == 0 and "No results to report" in outcome.output:
            return
        require_green_baseline(job, outcome, "failed to gather coverage")
        require_report(job, report, outcome, good_exits=(0, 10, 11))
        yield _parse(job.port, report)

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        given = re.search(r"(?:^| )(?:-t|--tags)[ =](\S+)", " ".join(copy.args))
        tags = given[1] if given else self._config.get("tags", "")
        return SuiteLauncher(["go", *GO_TEST, f"-tags={tags}", "./..."])


def _read_config(job: Job) -> dict[str, Any]:
    """The `unleash` settings of the first config file that gremlins would find."""
    workdir = job.port.workdir
    user_config = Path(job.runner.env.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    folders = [Path("/etc/gremlins"), user_config / "gremlins/gremlins", Path.home() / ".gremlins"]
    folders += [enclosing_module(workdir) or workdir, workdir]
    usual = [folder / name for folder, name in itertools.product(folders, (".gremlins.yaml", ".gremlins.yml"))]
    path = job.config_path() or next(filter(Path.is_file, usual), None)
    if path is None:
        return {}
    settings = yaml_nodes.parse(files.read_document(path), path).as_text().get("unleash", {})
    if isinstance(settings.get("exclude-files"), str):
        settings["exclude-files"] = settings["exclude-files"].split()
    return dict(settings)


def _exclusions(port: Port, selection: Selection) -> list[str]:
    arguments = []
    for path, file in port.below_workdir().items():
        if path.endswith(".go") and not path.endswith("_test.go") and file not in selection.files:
            escaped = re.sub(r"([^\w/ ])", r"\\\1", path)
            arguments += ["-E", f"^{escaped}$"]
    return arguments


def _parse(port: Port, report: Path) -> ToolResult:
    mutants = []
    for reported in files.read_json(report, _Report, "gremlins report").files:
        source = reported_source(port, port.workdir / reported.file_name.replace("\\", "/"), report)
        if "testdata" in Path(reported.file_name).parts:
            continue
        positions = Positions(source.text, "utf-8", counts_bom=source.has_bom)
        for mutation in reported.mutations:
            mutant = _mutant(mutation, source, positions, report)
            if mutant.replacement != source.text[mutant.start : mutant.end]:
                mutants.append(mutant)
    note = "gremlins reports a mutant that does not compile as killed; `tool: go` does not."
    return ToolResult(mutants, notes=[note, *age_notes(port, report, mutants)])


def _mutant(mutation: _Mutation, source: Source, positions: Positions, report: Path) -> Mutant:
    status = known_status(_STATUSES, mutation.status, report)
    if mutation.type not in OPERATORS:
        raise MutagateError(Code.UNSUPPORTED_VERSION, f"{report}: unknown mutator `{mutation.type}`. Use gremlins 0.6.")
    mutator, swaps = OPERATORS[mutation.type]
    token = None
    with contextlib.suppress(ValueError):
        token = _TOKEN.match(source.text, positions.offset(mutation.line, mutation.column))
    if token is None or token[0] not in swaps:
        raise stale_report(
            report, f"{source.file}:{mutation.line}:{mutation.column} holds no token for {mutation.type}"
        )
    if token[0] in "+-" and _BEFORE_OPERAND.search(source.code[: token.start()][-200:].rstrip()):
        mutator = "UnarySign"
    return Mutant(source.file, token.start(), token.end(), mutator, swaps[token[0]], status)


SPEC = ToolSpec(
    sources=GO_SOURCES,
    open=Gremlins,
    abilities=lambda _: Abilities("files"),
    parse=_parse,
    configs={".gremlins.y*ml": ""},
    mutator_aliases={theirs: ours for theirs, (ours, _) in OPERATORS.items()},
)
