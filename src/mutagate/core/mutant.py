"""What every adapter's output is turned into."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

Status = Literal[
    "killed", "timeout", "survived", "no_coverage", "crashed", "invalid", "ignored", "pending", "unmutated"
]
CheckResult = Literal["confirmed", "overturned"]
Verdict = Literal["detected", "excused", "debt", "unexcused", "inherited", "uncounted"]
Kind = Literal["equivalent", "unreachable", "debt"]
State = Literal["used", "ambiguous", "expired", "stale", "unchecked", "refuted"]

BY_RULE = "ignore rule: "  # how the detail of a mutant starts that one of the gate's rules leaves out

WORST_FIRST: tuple[Status, ...] = (
    "pending",
    "survived",
    "no_coverage",
    "unmutated",
    "crashed",
    "timeout",
    "killed",
    "invalid",
    "ignored",
)


DETECTED: frozenset[Status] = frozenset({"killed", "timeout"})
UNDETECTED: frozenset[Status] = frozenset({"survived", "no_coverage", "unmutated"})
CHECKABLE: frozenset[Status] = frozenset({"killed", "timeout", "survived", "no_coverage", "crashed"})
TESTED: frozenset[Status] = frozenset({"killed", "survived", "timeout", "crashed"})
UNDETECTED_VERDICTS: frozenset[Verdict] = frozenset({"unexcused", "inherited", "excused", "debt"})


class TestId(Struct, frozen=True, order=True, array_like=True, cache_hash=True, gc=False):
    """One test, as an engine can run it by itself."""

    __test__ = False  # pytest would take the class for a test

    suite: str  # a Python test's file, or a Go test's package
    name: str  # the function, with its class
    case: str = ""  # the parameters of a Python test, or the name of a Go subtest


class FormerEdit(Struct, frozen=True):
    """How an earlier release described a mutant. The entries that it wrote have this form."""

    start: int
    end: int
    mutator: str
    replacement: str


class Mutant(Struct, omit_defaults=True, gc=False):
    """One edit and what the tests made of it. `start` and `end` are offsets into `Source.text`."""

    file: str  # the real path, relative to the repository root
    start: int
    end: int
    mutator: str
    replacement: str
    status: Status
    detail: str = ""
    covered_by: tuple[str, ...] = ()
    killed_by: tuple[str, ...] = ()
    name: str = ""  # the tool's own name for it, where that is of use to people
    rank: int | None = None  # among equal mutants on the line, where the tool gives no true span
    detected_in: tuple[int, int] | None = None  # k of N runs, where they disagreed
    check: CheckResult | None = None  # what the project's own tests made of the tool's status
    tool_status: Status | None = None  # the tool's status, where `status` now differs from it
    former: FormerEdit | None = None
    proof: tuple[TestId, ...] = ()  # the tests that are enough to detect it, where the lab found fewer than all
    is_inherited: bool = False  # it survives, and the branch that is judged did not bring that about
    marked_as: str = ""  # the built-in rule that it falls under by its types, which only an engine can see
    rule: str = ""  # the built-in rule that ignores it

    @property
    def edit_key(self) -> tuple[object, ...]:
        """Equal for the same mutant in two runs of the same code."""
        return self.file, self.start, self.end, self.mutator, self.replacement, self.rank

    @property
    def is_ignored_by_rule(self) -> bool:
        return self.status == "ignored" and self.detail.startswith(BY_RULE)


class LeftOut(Struct, omit_defaults=True):
    """A file, a function, or some lines of one, that lie in the perimeter and have no mutant."""

    file: str
    scope: str | None
    reason: str
    lines: tuple[int, int] | None = None  # the first and the last, if it is not the whole scope
    needs_no_mutant: bool = False  # the code is not compiled, or the tool has no operator for it


class Visit(NamedTuple):
    """Tests that ran the code at one place, or read that file."""

    file: str
    offset: int
    tests: tuple[str, ...]


class ToolResult(Struct):
    """The mutants that a tool tested, with what it says about the code that it did not mutate."""

    mutants: list[Mutant] = []
    left_out: list[LeftOut] = []
    notes: list[str] = []
    tool_version: str | None = None
    visits: list[Visit] = []  # what is known of coverage beyond the mutants' `covered_by`
    skipped_files: list[str] = []  # those that the tool says it did not look at
    filtered_files: list[str] = []  # those in which it says that every mutant was outside what it was asked for
    analysed_files: list[str] = []  # those that it says it looked at, whether or not it found a mutant


def join_results(results: Iterable[ToolResult]) -> ToolResult:
    """One result from those for different parts of a port."""
    joined = ToolResult()
    for result in results:
        joined.mutants += result.mutants
        joined.left_out += result.left_out
        joined.notes += result.notes
        joined.visits += result.visits
        joined.skipped_files += result.skipped_files
        joined.filtered_files += result.filtered_files
        joined.analysed_files += result.analysed_files
        joined.tool_version = joined.tool_version or result.tool_version
    return joined


def replace_span(text: str, mutant: Mutant, replacement: str | None = None) -> str:
    if replacement is None:
        replacement = mutant.replacement
    return text[: mutant.start] + replacement + text[mutant.end :]


def severity(mutant: Mutant) -> int:
    """A sort key that puts the worst status first."""
    return WORST_FIRST.index(mutant.status)
