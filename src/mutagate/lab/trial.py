"""What the lab asks of an engine, and what an engine answers."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from mutagate.core.mutant import Mutant, TestId
from mutagate.project.copies.workplace import Workplace

Tests = tuple[TestId, ...] | None
"""None is the whole suite, in its own order. With no tests, the mutant is only compiled."""

Ending = Literal[
    "passed",
    "failed",  # a crash too
    "deadline",
    "memory",
    "endless",  # the engine counted far more steps than the tests take without the mutant
    "invalid",  # the mutant does not compile
    "missing",  # a test that was asked for does not exist in this process
]


NO_MEMORY_CAP = 2**62


class Limits(NamedTuple):
    """When a trial is to be stopped."""

    wall_seconds: float
    cpu_seconds: float  # an engine that can count it finds an endless loop sooner
    memory_bytes: int


class Request(NamedTuple):
    """One run of some tests, which ends at the first failure."""

    mutant: Mutant | None
    tests: Tests
    limits: Limits
    is_control: bool = False  # the mutant is off, but the tests are to be started just as they would be for it
    continues: bool = False  # nothing is put back since the last trial, and the engine may use the same process
    afresh: bool = False  # the engine is to share nothing with earlier trials
    skipped: frozenset[TestId] = frozenset()  # are left out of the whole suite


class Trial(NamedTuple):
    """How a request ended."""

    ending: Ending
    culprit: TestId | None = None  # the test that failed or did not end, if the engine can tell
    seconds: float = 0
    peak_bytes: int = 0
    output: str = ""  # for people: what was printed about a failure, or the compiler's message

    @property
    def passed(self) -> bool:
        return self.ending == "passed"

    @property
    def hit_a_limit(self) -> bool:
        return self.ending in ("deadline", "memory", "endless")

    @property
    def is_failure(self) -> bool:
        return self.ending == "failed" or self.hit_a_limit


class Reach(NamedTuple):
    """The tests that were seen to come near a mutant."""

    tests: Sequence[TestId]
    start_seconds: float  # what a trial of this mutant costs before its first test
    is_covered: bool = True  # False if no test runs it, though some may read its file
    needs_whole_suite: bool = False  # any other test may notice it as well


class Executor(Protocol):
    """Runs trials in one workplace."""

    def run(self, request: Request) -> Trial: ...

    def further_tests(self, mutant: Mutant) -> Tests:
        """What else has to pass before a mutant survives, once the tests that reach it have passed."""

    def settle(self) -> None:
        """Ends all that the last trial has left running."""

    def close(self) -> None: ...


class Suite(Protocol):
    """Tests that an engine has seen pass on unmutated code."""

    name: str  # for messages
    seconds: dict[TestId, float]  # of each test that can be run by itself, in the suite's own order
    whole_seconds: float

    def label(self, test: TestId) -> str:
        """The test's name as its runner prints it."""

    def how_to_leave_out(self, test: TestId | None) -> str:
        """The end of a sentence, such as "add `--deselect` to the gate's `args`"."""

    def reach(self, mutant: Mutant) -> Reach: ...

    def executor(self, workplace: Workplace) -> Executor: ...
