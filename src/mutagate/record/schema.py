"""The run record, report.json. Programs read it and users keep it, so a field is only ever added."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from mutagate.core.mutant import Kind, LeftOut, State, Status, Verdict
from mutagate.project.selection import Parts
from mutagate.system.git import GitState
from mutagate.system.process.runner import Command

VERSION = 1

Ordinal = Annotated[int, Meta(ge=1, le=2**31)]
GateStatus = Literal["passed", "failed", "error", "not_run", "unsupported", "skipped"]
CellStatus = Literal["passed", "failed", "error", "not_run", "unsupported"]


class Sibling(Struct):
    """The same mutation in another port."""

    gate: str
    id: str
    file: str
    line: int
    status: Status
    summary: str


class MutantRecord(Struct, omit_defaults=True, gc=False):
    id: str
    file: str
    line: Ordinal
    column: Ordinal
    end_line: Ordinal
    end_column: Ordinal
    scope: str
    mutator: str
    original: str
    replacement: str
    status: Status
    verdict: Verdict
    detail: str = ""
    covered_by: tuple[str, ...] = ()
    killed_by: tuple[str, ...] = ()
    name: str = ""
    rank: int | None = None
    detected_in: tuple[int, int] | None = None
    # The rest only for mutants that no test detected.
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    pattern: str = ""
    siblings: tuple[Sibling, ...] = ()

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class MoveRecord(Struct):
    cause: str
    file: str
    line: int
    mutant: str | None
    exact: bool


class EntryRecord(Struct, kw_only=True, gc=False):
    file: str
    scope: str | None
    line: str
    mutator: str
    original: str | None
    replacement: str
    kind: Kind
    reason: str
    approved_by: str | None
    approved_on: str | None
    expires: str | None
    state: State
    allowlist_line: int
    mutant: str | None = None
    message: str = ""
    recheck: bool = False
    move: MoveRecord | None = None
    sibling_killed: bool = False


class Violation(Struct):
    """A breach of the gate's policy."""

    file: str
    line: int
    message: str


class Partial(Struct):
    """What a run that was not a full one was asked to test."""

    since: str | None = None  # the merge base
    only: list[str] = []
    shard: tuple[int, int] | None = None
    parts: Parts | None = None


class Difference(Struct):
    path: str
    expected: str  # as JSON, or "absent"
    actual: str
    source: str  # what expected it


class Cell(Struct, kw_only=True):
    scenario: str
    file: str
    kind: str
    port: str  # the client, in a live scenario
    server: str | None = None
    status: CellStatus = "passed"
    reason: str = ""
    differences: list[Difference] = []
    evidence: str = ""
    passes: int = 0
    runs: int = 0
    should_passed: int = 0
    should_total: int = 0
    informational: bool = False
    optional: bool = False

    @property
    def label(self) -> str:
        return f"{self.port} → {self.server}" if self.server else self.port


class GateRecord(Struct, kw_only=True):
    name: str
    tool: str | None = None
    tool_version: str | None = None
    status: GateStatus = "error"
    reason: str | None = None
    informational: bool = False
    path: str | None = None
    gate_file: str = ""
    allowlist: str | None = None
    seconds: float = 0
    partial: Partial | None = None
    reused: bool = False
    complete: bool = False  # the tool finished, so `mutants` is all that is in scope
    counts: dict[str, int] = {}
    notes: list[str] = []
    commands: list[Command] = []
    mutants: list[MutantRecord] = []
    entries: list[EntryRecord] = []
    violations: list[Violation] = []
    left_out: list[LeftOut] = []
    cells: list[Cell] = []
    code_digest: str | None = None  # of the gate file, and the port's sources and tests
    sources: dict[str, str] = {}  # the digest of each file that has mutants

    @property
    def has_verdict(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def survivors(self) -> list[MutantRecord]:
        return [mutant for mutant in self.mutants if mutant.verdict == "unexcused"]


class RunRecord(Struct, kw_only=True):
    version: int
    run_id: str
    started: str
    finished: str = ""
    status: Literal["passed", "failed", "error"] = "error"
    git: GitState | None = None
    git_prefix: str = ""  # the way from the top of the git repository to the folder that holds gates/
    platform: str = ""
    mutagate_version: str = ""
    gates: list[GateRecord]

    @property
    def exit_code(self) -> int:
        return {"passed": 0, "failed": 1, "error": 2}[self.status]


def overall_status(gates: list[GateRecord]) -> Literal["passed", "failed", "error"]:
    statuses = {gate.status for gate in gates if not gate.informational}
    if statuses - {"passed", "failed", "skipped"}:
        return "error"
    return "failed" if "failed" in statuses else "passed"
