"""The settings of a gate that decide how its mutants and entries are judged."""

from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta

from mutagate.core.mutant import Kind
from mutagate.system.yaml_schema import StrictStruct

Count = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]

RuleKind = Literal["noise", "proof"]
RuleName = Literal[
    "cast-type",
    "codec-case",
    "false-to-none",
    "negative-count",
    "generated",
    "logging",
    "error-message",
    "warning-message",
    "help-text",
    "stacklevel",
    "metadata",
    "debug-text",
    "capacity",
    "type-alias",
]


class Limits(StrictStruct):
    """The thresholds beyond which a run's results are not trusted."""

    no_kill: Count = 20
    all_lost: Count = 1
    lost: Count = 5
    lost_share: Share = 0.25
    file_crashes: Count = 5
    file_crash_share: Share = 0.1


class Policy(StrictStruct):
    """What a team requires of its entries."""

    min_reason_length: Count = 0
    kinds: list[Kind] = msgspec.field(default_factory=lambda: ["equivalent", "unreachable", "debt"])
    require_approver: bool = False
    approvers: list[str] = []
    suppressions: Literal["allow", "fail"] = "allow"


class Verify(StrictStruct):
    """How much of a run goes into checking the tool's verdicts against the project's own tests."""

    share: Annotated[float, Meta(ge=0)] = 0.2  # of the time that the tool took
    survivors: Count = 5  # at least this many are checked, whatever the time
    kills: Count = 3


class IgnoreRule(StrictStruct, omit_defaults=True):
    """Mutants that are noise. All of the keys that a rule gives have to fit."""

    reason: str
    file: str | None = None
    scope: str | None = None
    mutator: str | None = None
    call: str | None = None
    error_message: bool = False


class JudgeRules(NamedTuple):
    """All that the judge needs besides the mutants and the entries."""

    today: str
    timeouts_fail: bool = False
    crashes_fail: bool = False
    unchecked_goes_stale: bool = False  # the mutants are all that the tool makes, so an entry for another is of no use
