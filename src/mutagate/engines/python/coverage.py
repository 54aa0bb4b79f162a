"""Which tests can notice a mutant, going by the lines that they run and the files that they read."""

from collections import defaultdict

from mutagate.core.mutant import TestId
from mutagate.engines.python.listing.listed_mutant import ListedMutant
from mutagate.engines.python.node_ids import parse_node_id
from mutagate.engines.python.trace import Observation, SessionFixture, Trace

_SLOW_FIXTURE_SECONDS = 0.02


class Coverage:
    """One traced run, indexed by line."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.tests = {parse_node_id(test.id): test for test in trace.tests}
        self.failed = [test for test, traced in self.tests.items() if traced.failed]
        self.preloaded_fixtures: list[SessionFixture] = []
        if any(fixture.seconds > _SLOW_FIXTURE_SECONDS for fixture in trace.fixtures):
            self.preloaded_fixtures = trace.fixtures
        self._counts: dict[tuple[str, int], dict[TestId, int]] = defaultdict(dict)
        self._readers: dict[str, list[TestId]] = defaultdict(list)
        for test, traced in self.tests.items():
            for file, counts in traced.seen.lines.items():
                for line, count in counts.items():
                    self._counts[file, line][test] = count
            for file in traced.seen.read:
                self._readers[file].append(test)

    def runs_before_the_tests(self, listed: ListedMutant) -> bool:
        """Then a server that stops after collection has already run it, unmutated."""
        return any(_runs(seen, listed) for seen in self._before_the_tests)

    def runs_after_the_tests(self, listed: ListedMutant) -> bool:
        return _runs(self.trace.end, listed)

    def is_read_before_the_tests(self, file: str) -> bool:
        return any(file in seen.read for seen in self._before_the_tests)

    def readers_of(self, file: str) -> list[TestId]:
        return self._readers.get(file, [])

    def counts_by_test(self, listed: ListedMutant) -> dict[TestId, int]:
        totals: dict[TestId, int] = defaultdict(int)
        for line in _lines_of(listed):
            for test, count in self._counts.get((listed.mutant.file, line), {}).items():
                totals[test] += count
        return totals

    @property
    def _before_the_tests(self) -> list[Observation]:
        return [self.trace.start, *(fixture.seen for fixture in self.preloaded_fixtures)]


def _lines_of(listed: ListedMutant) -> range:
    first, last = listed.statement_lines
    return range(first, last + 1)


def _runs(seen: Observation, listed: ListedMutant) -> bool:
    return not seen.lines.get(listed.mutant.file, {}).keys().isdisjoint(_lines_of(listed))
