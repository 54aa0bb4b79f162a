"""What all workers know of the port's tests, and learn as they go."""

import contextlib
import threading
from collections import Counter, defaultdict
from contextlib import AbstractContextManager

from mutagate.adapters.mutmut.listing.listed_mutant import ListedMutant
from mutagate.adapters.mutmut.runner.coverage import Coverage, Statement, file_of
from mutagate.adapters.mutmut.runner.launcher import Launcher
from mutagate.adapters.mutmut.runner.prerequisites import Passes, Prerequisites
from mutagate.adapters.mutmut.runner.trace import trace_suite
from mutagate.project.selection import Selection

_LIKELY_TESTS_FOR_AN_IMPORT = 40


class Suite:
    """Creating it traces the unmutated tests."""

    def __init__(self, launcher: Launcher, selection: Selection) -> None:
        self.launcher = launcher
        self.is_partial = bool(selection.only_tests)
        self._earlier = selection.earlier
        self.coverage = Coverage(trace_suite(launcher))
        self.prerequisites = Prerequisites(list(self.coverage.tests))
        self._reverse: Coverage | None = None
        self._reverse_lock = threading.Lock()
        self._shared_lock = threading.RLock()
        self._kills: dict[object, Counter[str]] = defaultdict(Counter)

    def statement_of(self, listed: ListedMutant) -> Statement:
        return Statement(self.launcher.real_path(listed.mutant.file), *listed.statement_lines)

    def may_reach(self, listed: ListedMutant) -> bool:
        """A test that failed under the tracer stopped early, so it may reach any line."""
        statement = self.statement_of(listed)
        is_traced = self.coverage.tests_reaching(statement) or self.coverage.runs_before_the_tests(statement)
        return bool(is_traced or self.coverage.failed)

    def needs_import(self, listed: ListedMutant) -> bool:
        """Whether the mutant needs a cold server. A fork does not inherit threads."""
        return self.coverage.trace.import_starts_threads or self.coverage.runs_before_the_tests(
            self.statement_of(listed)
        )

    def turn_for(self, tests: list[str] | None, *, imports: bool) -> AbstractContextManager[object]:
        """Runs that use anything outside their own process take turns."""
        if self.coverage.is_shared(tests) or (imports and self.coverage.trace.import_is_shared):
            return self._shared_lock
        return contextlib.nullcontext()

    def reverse_coverage(self) -> Coverage:
        with self._reverse_lock:
            if self._reverse is None:
                with self.turn_for(None, imports=True):
                    self._reverse = Coverage(trace_suite(self.launcher, reverse=True))
            return self._reverse

    def likeliest_killers(self, listed: ListedMutant) -> list[str]:
        """The tests to try first, in order."""
        statement = self.statement_of(listed)
        tests = self.coverage.tests_reaching(statement)
        if not self.coverage.runs_before_the_tests(statement):
            return self.prerequisites.added_to(self._by_likelihood(listed, tests))
        # Any test may notice such a mutant. Each test file has to be imported for it, so only one is tried first.
        if not tests:
            tests = [test.id for test in self.coverage.trace.tests if statement.path in test.lines]
        tests = self._by_likelihood(listed, [*self._last_killers(listed), *(tests or self.coverage.tests)])
        in_one_file = [test for test in tests if file_of(test) == file_of(tests[0])]
        return self.prerequisites.added_to(in_one_file[:_LIKELY_TESTS_FOR_AN_IMPORT])

    def remaining_tests(self, listed: ListedMutant, passes: Passes) -> list[str] | None:
        """What else must pass before a mutant that the likeliest killers miss survives. None is the whole suite.

        The reversed trace shows two ways in which a test can notice a mutant whose lines it does not run. Cached or
        shared work is credited to the first test that needs it, and a test may check what an earlier one computed.
        """
        statement = self.statement_of(listed)
        if self.coverage.runs_before_the_tests(statement) or self.coverage.failed or self.is_partial:
            return None
        reverse = self.reverse_coverage()
        counts, reverse_counts = self.coverage.counts_by_test(statement), reverse.counts_by_test(statement)
        for test in (counts.keys() | reverse_counts.keys()) - set(reverse.failed):
            if counts.get(test) != reverse_counts.get(test):
                return None
        dependent = [test for test in self.coverage.tests if test in reverse.failed]
        for test in dependent:
            self.prerequisites.find(test, passes)
        if self.prerequisites.need_the_whole_suite([*counts, *dependent]):
            return None
        unrun = []
        for test in dependent:
            if test not in counts or self.prerequisites.by_test[test] in counts:
                unrun.append(test)
        return self.prerequisites.added_to(unrun)

    def note_kill(self, listed: ListedMutant, test: str) -> None:
        for place in self._places(listed):
            self._kills[place][test] += 1

    def _by_likelihood(self, listed: ListedMutant, tests: list[str]) -> list[str]:
        in_statement, in_function, in_file = (self._kills[place] for place in self._places(listed))
        name = listed.function.name.strip("_").lower() if listed.function else ""
        last_killers = self._last_killers(listed)

        def rank(test: str) -> tuple[object, ...]:
            traced = self.coverage.tests[test]
            is_slow = traced.is_shared or traced.seconds > 0.05
            kills_nearby = -in_statement[test], is_slow, -in_function[test], name not in test.lower(), -in_file[test]
            return test not in last_killers, kills_nearby

        return sorted(tests, key=rank)

    def _last_killers(self, listed: ListedMutant) -> list[str]:
        return [test for test in self._earlier.likely_killers(listed.mutant) if test in self.coverage.tests]

    def _places(self, listed: ListedMutant) -> tuple[object, object, object]:
        file = listed.mutant.file
        return (file, listed.statement_lines), (file, listed.function and listed.function.first_line), file
