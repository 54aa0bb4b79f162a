"""All that the search and a language know of each other."""

import contextlib
import itertools
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec import Struct

from mutagate.core.mutant import Mutant
from mutagate.search.scripts import Function, RecordedCall, Script

ERROR = "error"
"""The probe of the fact that says which error ended the last call. Its value is empty if none did."""


class Fact(Struct, frozen=True):
    """Something that a test can assert after the last call."""

    probe: str  # an expression
    value: str  # as source code
    compared: str = ""  # the value in a spelling that is the same for all which an assertion takes as equal
    type: str = ""
    is_wording: bool = False


class Outcome(Struct):
    """What running a script showed."""

    facts: list[Fact] = []  # those that make the best assertions come first
    reached: frozenset[int] = frozenset()  # the points of the unmutated code
    work: int = 0  # about microseconds, counted so that it is the same on every machine
    problem: str = ""  # why the script is of no use
    is_unsafe: bool = False
    is_stopped: bool = False


class Location(NamedTuple):
    """Where a mutant is, in the points that an outcome has."""

    own: frozenset[int]  # empty if it runs when the code is loaded
    around: frozenset[int]  # those of its function


class Test(NamedTuple):
    """A script, and what to assert of it."""

    script: Script
    facts: list[Fact]


class TestFile(NamedTuple):
    """A file that does not exist yet."""

    file: str  # from the repository root
    text: str
    names: list[str]  # of its tests, in their order


RunScripts = Callable[[list[Script]], list[Outcome]]
"""Runs them in one fresh process."""


class Caller(Protocol):
    """Calls the code of one package in a private copy."""

    functions: dict[str, Function]
    recorded: list[RecordedCall]
    notes: list[str]

    def location(self, mutant: Mutant) -> Location: ...

    def run_original(self, scripts: list[Script]) -> list[Outcome]: ...

    def mutated(self, mutant: Mutant) -> contextlib.AbstractContextManager[RunScripts]: ...

    def shown(self, test: Test) -> str:
        """Its calls, as source code."""

    def test_file(self, tests: list[Test]) -> TestFile: ...

    def failing_tests(self, file: TestFile, times: int) -> Collection[str]:
        """The names of those that do not pass every time on the original."""

    def fails_with(self, file: TestFile, name: str, mutant: Mutant) -> bool:
        """Whether the project's test runner fails the test once the edit is made in the file."""

    def is_found_by_the_test_command(self, file: TestFile) -> bool: ...


Callers = Iterator[tuple[list[Mutant], Callable[[], contextlib.AbstractContextManager[Caller]]]]
"""For each package, those of the mutants that are in it, and a way to open it."""


class CannotCall(Exception):
    """A package or a mutant cannot be run. The message says why, and the search goes on with the others."""


def unused_name(root: Path, pattern: str) -> str:
    """For a file of tests. `pattern` has a `*` in the file's name."""
    start, _, ending = pattern.rpartition("*")
    start += "_" if start[-1:].isalnum() else ""
    names = (f"{start}suggested{'' if number == 1 else f'_{number}'}{ending}" for number in itertools.count(1))
    return next(name for name in names if not (root / name).exists() and not (root / name).is_symlink())
