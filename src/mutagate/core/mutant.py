"""What every adapter's output is turned into."""

from typing import Literal, Protocol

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
    """All that a tool found."""

    mutants: list[Mutant] = []
    left_out: list[LeftOut] = []
    notes: list[str] = []
    tool_version: str | None = None


class Progress(Protocol):
    """How long work tells whoever waits for it what it is doing."""

    def __call__(self, activity: str, done: int | None = None, total: int | None = None) -> None: ...
