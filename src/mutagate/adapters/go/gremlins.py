"""gremlins 0.6, for teams that already use it. Its report names a token's place and no more."""

import re
from pathlib import Path

from msgspec import Struct

from mutagate.adapters.base import (
    Adapter,
    Toolchain,
    age_notes,
    default_workers,
    known_status,
    reported_file,
    require_version,
)
from mutagate.adapters.go import GoEngine
from mutagate.adapters.go.toolchain import fingerprint, go_settings
from mutagate.core.mutant import Mutant, Status, ToolResult
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.source.positions import Positions
from mutagate.system import files
from mutagate.system.errors import MutagateError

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
    type: str
    status: str
    line: int
    column: int


class _File(Struct):
    file_name: str
    mutations: list[_Mutation]


class _Report(Struct):
    files: list[_File]


class Gremlins(Adapter[MutationGate]):
    suffixes = GoEngine.suffixes
    tests = GoEngine.tests
    not_sources = GoEngine.not_sources

    def prepare(self) -> Toolchain:
        self.refuse_args(["--test-cpu"], "makes gremlins call every mutant killed")
        self.refuse_args(["-D", "--diff", "-d", "--dry-run"], "leaves mutants untested")
        said = self.probe([*self.command("gremlins"), "--version"], INSTALL)
        # A build from source calls itself `dev`.
        version = "dev" if re.search(r"\bdev\b", said) else require_version("gremlins", said, (0, 6), (0, 7), INSTALL)
        settings = {name: value for name, value in self.runner.env.items() if name.startswith("GREMLINS_")}
        return Toolchain(
            version, None if version == "dev" else [said, settings, fingerprint(self, go_settings(self, ["go"]))]
        )

    def run(self, selection: Selection | None) -> ToolResult:
        report = self.job.scratch / "gremlins.json"
        argv = [
            *self.command("gremlins"),
            "unleash",
            "-o",
            str(report),
            "--workers",
            str(self.job.workers or default_workers()),
        ]
        # Its deadline is a multiple of the coverage pass, which Go's test cache would shorten to nothing.
        argv += ["--timeout-coefficient", "20", *(["--config", str(self.config_path)] if self.config_path else [])]
        for path, file in self.port.below_workdir().items() if selection else ():
            if selection and path.endswith(".go") and not path.endswith("_test.go") and file not in selection.parts:
                argv += ["-E", "^" + re.sub(r"([^\w/ ])", r"\\\1", path, flags=re.ASCII if path.isascii() else 0) + "$"]
        env = {"GOFLAGS": f"{self.runner.env.get('GOFLAGS', '')} -count=1".strip(), "TMPDIR": str(self.job.scratch)}
        self.job.progress("running gremlins")
        outcome = self.runner.run([*argv, *self.args], self.port.workdir, env=env)
        if selection and outcome.exit_code == 0 and "No results to report" in outcome.output:
            return ToolResult()
        return self.fresh_report(report, outcome, good_exits=(0, 10, 11))

    @classmethod
    def parse(cls, port: Port, report: Path) -> ToolResult:
        findings = ToolResult(notes=["gremlins reports a mutant that does not compile as killed; `tool: go` does not."])
        for reported in files.read_json(report, _Report, "gremlins report").files:
            source = port.checkout[reported_file(port, port.workdir / reported.file_name.replace("\\", "/"), report)]
            if "testdata" in Path(reported.file_name).parts:
                continue
            where = Positions(source.text, "utf-8", counts_bom=source.has_bom)
            for mutation in reported.mutations:
                status = known_status(_STATUSES, mutation.status, report)
                if mutation.type not in OPERATORS:
                    raise MutagateError(f"{report}: unknown mutator `{mutation.type}`. Use gremlins 0.6.")
                mutator, swaps = OPERATORS[mutation.type]
                try:
                    token = _TOKEN.match(source.text, where.offset(mutation.line, mutation.column))
                except ValueError:
                    token = None
                if token is None or token[0] not in swaps:
                    raise MutagateError(
                        f"{report}: {source.file}:{mutation.line}:{mutation.column} holds no token for "
                        f"{mutation.type}, "
                        "so the report is old. Run gremlins again."
                    )
                if token[0] in "+-" and _BEFORE_OPERAND.search(source.code[: token.start()][-200:].rstrip()):
                    mutator = "UnarySign"
                if swaps[token[0]] != token[0]:
                    findings.mutants.append(Mutant(source.file, *token.span(), mutator, swaps[token[0]], status))
        findings.notes += age_notes(port, report, (mutant.file for mutant in findings.mutants))
        return findings
