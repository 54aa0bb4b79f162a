"""What every adapter's output is turned into."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Status = Literal["killed", "timeout", "survived", "no_coverage", "crashed", "invalid", "ignored", "pending"]
Verdict = Literal["detected", "excused", "debt", "unexcused", "uncounted"]
Kind = Literal["equivalent", "unreachable", "debt"]
State = Literal["used", "ambiguous", "expired", "stale", "unchecked"]

WORST_FIRST: tuple[Status, ...] = (
    "pending",
    "survived",
    "no_coverage",
    "crashed",
    "timeout",
    "killed",
    "invalid",
    "ignored",
)


DETECTED: frozenset[Status] = frozenset({"killed", "timeout"})
UNDETECTED: frozenset[Status] = frozenset({"survived", "no_coverage"})
TESTED: frozenset[Status] = frozenset({"killed", "survived", "timeout", "crashed"})
UNDETECTED_VERDICTS: frozenset[Verdict] = frozenset({"unexcused", "excused", "debt"})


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


class LeftOut(Struct):
    """A file, or a function of it, that lies in the perimeter and has no mutant."""

    file: str
    scope: str | None
    reason: str


class ToolResult(Struct):
    """The mutants that a tool tested, with what it says about the code that it did not mutate."""

    mutants: list[Mutant] = []
    left_out: list[LeftOut] = []
    notes: list[str] = []
    tool_version: str | None = None


def join_results(results: Iterable[ToolResult]) -> ToolResult:
    """One result from those for different parts of a port."""
    joined = ToolResult()
    for result in results:
        joined.mutants += result.mutants
        joined.left_out += result.left_out
        joined.notes += result.notes
        joined.tool_version = joined.tool_version or result.tool_version
    return joined


def severity(mutant: Mutant) -> int:
    """A sort key that puts the worst status first."""
    return WORST_FIRST.index(mutant.status)
