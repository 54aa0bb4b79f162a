"""The run record, report.json. Programs read it and users keep it, so a field is only ever added."""

from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta, Struct, structs

from mutagate.core.mutant import CheckResult, FormerEdit, Kind, LeftOut, State, Status, Verdict
from mutagate.core.rules import IgnoreRule, RuleKind
from mutagate.core.witness import Witness
from mutagate.system.errors import MutagateError, explain
from mutagate.system.process.log import Command
from mutagate.system.text import well_formed

VERSION = 1

Ordinal = Annotated[int, Meta(ge=1, le=2**31)]
GateStatus = Literal["passed", "failed", "error", "not_run", "unsupported", "skipped"]
CellStatus = Literal["passed", "failed", "error", "not_run", "unsupported"]


RunStatus = Literal["passed", "failed", "error"]

Parts = dict[str, list[str] | None]
"""For each file the names of its tested parts, or null for all of it."""


class GitState(Struct):
    """The state of the git repository when a run started."""

    revision: str | None  # None before the first commit
    dirty: bool


class Counts(TypedDict, total=False):
    """A gate's totals. A mutation gate has all but the last six, a parity gate only those, and a broken run none."""

    total: int
    killed: int
    timeout: int
    survived: int
    no_coverage: int
    crashed: int
    invalid: int
    ignored: int
    detected: int
    excused: int
    debt: int
    unexcused: int
    uncounted: int
    used: int
    ambiguous: int
    expired: int
    stale: int
    unchecked: int
    recheck: int
    refuted: int
    ignored_by_rule: int  # among `ignored`
    noise: int  # among `ignored`, by the built-in rules for noise
    proven_equivalent: int  # among `ignored`, by the built-in proofs
    findings: int  # of the unexcused survivors
    stale_rules: int
    left_out: int
    unmutated: int
    confirmed: int
    overturned: int
    not_checked: int
    statements: int
    unmutated_statements: int
    inherited: int
    tested: int  # these three only for `run`
    reused: int
    audited: int  # among the reused, those that were tested again as a sample
    cells: int
    passed: int
    failed: int
    error: int
    unsupported: int
    not_run: int


class Sibling(Struct):
    """The same mutation in another port."""

    gate: str
    id: str
    file: str
    line: int
    status: Status
    summary: str
    code: str = ""  # its lines, once they are mutated
    reason: str = ""  # of its entry, unless that is debt


class MutantRecord(Struct, omit_defaults=True, gc=False):
    """A mutant and its verdict. `file` is from the repository root. Lines and columns count characters from 1."""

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
    check: CheckResult | None = None  # what the project's own tests made of the tool's status
    tool_status: Status | None = None  # the tool's status, where `status` differs from it
    former: FormerEdit | None = None
    rule: str = ""  # the built-in rule that ignores it
    # The rest only for mutants that no test detected.
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    pattern: str = ""
    finding: str = ""  # the id of the most telling of the survivors that have the same cause and verdict
    siblings: tuple[Sibling, ...] = ()
    witness: Witness | None = None

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class MoveRecord(Struct):
    """A proposal for where an entry's mutant is now."""

    cause: str
    file: str
    line: int
    mutant: str | None
    exact: bool


class EntryRecord(Struct, kw_only=True, gc=False):
    """An allowlist entry and its state in this run. `file` is as the allowlist has it."""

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
    allowlist_file: str | None = None  # from the repository root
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


class RuleRecord(Struct):
    """One of a gate's `ignore` rules. It is stale if it leaves out nothing in a full run."""

    rule: IgnoreRule
    mutants: int
    stale: bool


class BuiltInRuleRecord(Struct):
    """A built-in rule that ignores some mutants of the run."""

    name: str
    kind: RuleKind
    reason: str
    mutants: int


class FindingRecord(Struct):
    """The cause of the survivors that name this id as their `finding`."""

    id: str
    cause: str
    message: str


class Weakening(Struct, frozen=True):
    """A change since the merge base that may let the gate pass with less tested. `file` is from the repository root."""

    gate: str
    kind: Literal["entry", "gate file", "tool config", "suppression", "generated code", "left out", "case"]
    file: str
    line: int
    message: str
    code: tuple[str, ...] = ()  # as lines of a diff


class Partial(Struct):
    """What a run that was not a full one was asked to test."""

    since: str | None = None  # the merge base
    only: list[str] = []
    shard: tuple[int, int] | None = None
    parts: Parts | None = None
    split: Parts | None = None  # for a shard, what all shards together were to test
    mutants: list[
        tuple[str, str, str]
    ] = []  # the file, part and id of each that was tested without the rest of its part
    spans: list[tuple[str, str, int, int]] = []  # the same for single statements, with their offsets
    left_at_risk: int = 0  # about how many more mutants the branch may have taken a kill from


class Difference(Struct):
    """A field in which an observation is not what was expected."""

    path: str
    expected: str  # as JSON, or "absent"
    actual: str
    source: str  # what expected it
    input: str = ""  # as JSON, if it was generated


class Cell(Struct, kw_only=True):
    """The result of one parity scenario for one port, or for one client with one server."""

    scenario: str
    file: str
    kind: str
    port: str  # the client, in a live scenario
    server: str | None = None
    status: CellStatus = "passed"
    reason: str = ""
    error_code: str | None = None
    differences: list[Difference] = []
    differences_cut: int = 0  # how many more there were
    evidence: str = ""
    passes: int = 0
    runs: int = 0
    should_passed: int = 0
    should_total: int = 0
    informational: bool = False
    optional: bool = False

    @property
    def label(self) -> str:
        if self.server:
            return f"{self.port} → {self.server}"
        return self.port

    @property
    def blocks_the_gate(self) -> bool:
        return self.status in ("failed", "error") and not self.informational


class GateRecord(Struct, kw_only=True):
    """The result of one gate. If it reached no verdict, `error_code` names a section of docs/errors.md."""

    name: str
    tool: str | None = None
    tool_version: str | None = None
    status: GateStatus = "error"
    reason: str | None = None
    error_code: str | None = None
    informational: bool = False
    path: str | None = None
    gate_file: str = ""
    allowlist: str | None = None
    seconds: float = 0
    phases: dict[str, float] = {}  # the seconds that each activity took
    partial: Partial | None = None
    reused: bool = False  # no tool was started
    why_tested: dict[str, int] = {}  # how many mutants were tested for each reason
    store: dict[str, Any] | None = None  # for `merge`, a shard's stored verdicts. Its form is private
    complete: bool = False  # the tool finished, so `mutants` is all that is in scope
    counts: Counts = {}
    notes: list[str] = []
    advice: list[str] = []  # unlike the notes, it follows from the rest of the record
    commands: list[Command] = []
    mutants: list[MutantRecord] = []
    entries: list[EntryRecord] = []
    violations: list[Violation] = []
    left_out: list[LeftOut] = []
    ignore_rules: list[RuleRecord] = []
    built_in_rules: list[BuiltInRuleRecord] = []
    findings: list[FindingRecord] = []  # the likeliest gaps first, and those in changed code before all others
    cells: list[Cell] = []
    code_digest: str | None = None  # of the gate file, and the port's sources and tests
    sources: dict[str, str] = {}  # the digest of each file that has mutants

    @property
    def has_verdict(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def is_broken(self) -> bool:
        return not self.has_verdict and self.status != "skipped"

    @property
    def used_entries(self) -> dict[str, EntryRecord]:
        """By the id of the mutant that each excuses."""
        return {entry.mutant: entry for entry in self.entries if entry.mutant and entry.state == "used"}

    def is_only_paid_debt(self, entry: EntryRecord) -> bool:
        """Whoever paid it, that is nothing to warn the author of a branch about."""
        is_for_a_branch = self.partial is not None and self.partial.since is not None
        return is_for_a_branch and entry.kind == "debt" and entry.state == "stale" and entry.move is None

    def with_error(self, error: MutagateError) -> "GateRecord":
        reason = well_formed(explain(error))
        return structs.replace(self, status=error.status, reason=reason, error_code=error.code.value)

    @property
    def survivors(self) -> list[MutantRecord]:
        return [mutant for mutant in self.mutants if mutant.verdict == "unexcused"]


class RunRecord(Struct, kw_only=True):
    """The result of one run of one or more gates."""

    version: int
    run_id: str
    started: str
    finished: str = ""
    status: RunStatus = "error"
    git: GitState | None = None
    git_prefix: str = ""  # the way from the top of the git repository to the folder that holds gates/
    platform: str = ""
    mutagate_version: str = ""
    weakenings: list[Weakening] = []  # only with --since
    gates: list[GateRecord]

    @property
    def exit_code(self) -> int:
        return {"passed": 0, "failed": 1, "error": 2}[self.status]


def overall_status(gates: list[GateRecord]) -> RunStatus:
    gating = [gate for gate in gates if not gate.informational]
    if any(gate.is_broken for gate in gating):
        return "error"
    if any(gate.status == "failed" for gate in gating):
        return "failed"
    return "passed"
