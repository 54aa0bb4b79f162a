"""Which tests can notice a mutant, going by the lines that they run."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mutagate.adapters.mutmut.runner.trace import LineCounts, SessionFixture, Trace

_SLOW_FIXTURE_SECONDS = 0.02


class Statement(NamedTuple):
    """The lines of the statement that holds a mutant."""

    path: str
    first_line: int
    last_line: int

    @property
    def lines(self) -> range:
        return range(self.first_line, self.last_line + 1)

    def is_in(self, counts: LineCounts) -> bool:
        return not counts.get(self.path, {}).keys().isdisjoint(self.lines)


class Coverage:
    """One traced run, indexed by line."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.tests = {test.id: test for test in trace.tests}
        self.failed = [test.id for test in trace.tests if test.failed]
        self.preloaded_fixtures: list[SessionFixture] = []
        if any(fixture.seconds > _SLOW_FIXTURE_SECONDS for fixture in trace.fixtures):
            self.preloaded_fixtures = trace.fixtures
        self._position = {test: index for index, test in enumerate(self.tests)}
        self._counts: dict[tuple[str, int], dict[str, int]] = defaultdict(dict)
        for test in trace.tests:
            for path, counts in test.lines.items():
                for line, count in counts.items():
                    self._counts[path, line][test.id] = count

    def runs_before_the_tests(self, statement: Statement) -> bool:
        """Then a warm server has already run it, unmutated."""
        in_fixture = any(statement.is_in(fixture.lines) for fixture in self.preloaded_fixtures)
        return in_fixture or statement.is_in(self.trace.import_lines)

    def counts_by_test(self, statement: Statement) -> dict[str, int]:
        totals: dict[str, int] = defaultdict(int)
        for line in statement.lines:
            for test, count in self._counts.get((statement.path, line), {}).items():
                totals[test] += count
        return totals

    def tests_reaching(self, statement: Statement) -> list[str]:
        return sorted(self.counts_by_test(statement), key=self._position.__getitem__)

    def tests_by_line(self) -> Iterator[tuple[tuple[str, int], tuple[str, ...]]]:
        for place, counts in self._counts.items():
            yield place, tuple(counts)

    def is_shared(self, tests: list[str] | None) -> bool:
        """None is the whole suite."""
        if tests is None:
            tests = list(self.tests)
        return any(test not in self.tests or self.tests[test].is_shared for test in tests)

    def seconds_by_test(self) -> dict[str, float]:
        """A test that runs alone pays for the fixtures that it shares. The empty name stands for the start-up."""
        slowest_fixtures = max(test.fixture_seconds for test in self.trace.tests)
        seconds = {test.id: test.seconds + slowest_fixtures for test in self.trace.tests}
        seconds[""] = max(self.trace.import_seconds, *seconds.values())
        return seconds


def file_of(test: str) -> str:
    return test.partition("::")[0]
