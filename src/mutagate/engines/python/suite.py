"""A port's pytest tests, as the lab sees them."""

import contextlib
import threading

from mutagate.core.mutant import Mutant, TestId, replace_span
from mutagate.engines.python.coverage import Coverage
from mutagate.engines.python.launcher import Launcher
from mutagate.engines.python.listing.listed_mutant import ListedMutant
from mutagate.engines.python.node_ids import node_id
from mutagate.engines.python.server import AFTER_COLLECTION, AT_START, ForkServer, NeedsImport, StopPoint
from mutagate.engines.python.trace import trace_suite
from mutagate.lab.baseline import run_until_green
from mutagate.lab.trial import NO_MEMORY_CAP, Limits, Reach, Request, Tests, Trial
from mutagate.project.copies.workplace import Workplace
from mutagate.project.copies.workplaces import Workplaces
from mutagate.system.errors import BROKEN_SUITE, MutagateError, RedBaseline

_FORK_SECONDS = 0.005
_PROTOCOL_SECONDS = 0.0003  # what pytest spends on a test besides its phases


class PytestSuite:
    """Creating it traces the unmutated tests."""

    def __init__(self, launcher: Launcher, workplaces: Workplaces) -> None:
        self.name = launcher.job.port.name
        self.launcher = launcher
        self.workplaces = workplaces
        self.listed: dict[object, ListedMutant] = {}  # the mutants that the lab may ask about, by their edits
        self.flaky: list[TestId] = []
        self._reverse: list[Coverage | None] = []
        self._reverse_lock = threading.Lock()
        with workplaces.lend() as workplace:
            self.coverage = Coverage(trace_suite(launcher, workplace))
            trace = self.coverage.trace
            self.seconds = {test: traced.seconds + _PROTOCOL_SECONDS for test, traced in self.coverage.tests.items()}
            self.whole_seconds = trace.start_seconds + sum(test.seconds + test.fixture_seconds for test in trace.tests)
            self._fixture_seconds = max(test.fixture_seconds for test in trace.tests)
            self._add_fixture_times()
            if self.coverage.failed:
                self._require_green(workplace)

    def label(self, test: TestId) -> str:
        return node_id(test)

    def how_to_leave_out(self, test: TestId | None) -> str:
        return f"leave it out with `--deselect {node_id(test) if test else 'TEST'}` in the gate's `args`"

    def executor(self, workplace: Workplace) -> "ForkExecutor":
        return ForkExecutor(self, workplace)

    def reach(self, mutant: Mutant) -> Reach:
        coverage, listed = self.coverage, self.listed[mutant.edit_key]
        tests = list(coverage.counts_by_test(listed))
        runs_early = coverage.runs_before_the_tests(listed)
        # A test that failed under the tracer stopped early, so it may reach any line.
        is_covered = bool(tests or runs_early or coverage.failed or coverage.runs_after_the_tests(listed))
        needs_whole_suite = runs_early or coverage.is_read_before_the_tests(mutant.file) or (is_covered and not tests)
        if needs_whole_suite and not tests:
            tests = [test for test, traced in coverage.tests.items() if mutant.file in traced.seen.functions]
        start_seconds = _FORK_SECONDS + self._fixture_seconds
        if self.stop_point(listed) != AFTER_COLLECTION:
            start_seconds += coverage.trace.start_seconds
        tests = list(dict.fromkeys([*tests, *coverage.readers_of(mutant.file)]))
        return Reach(tests or list(self.seconds if runs_early else ()), start_seconds, is_covered, needs_whole_suite)

    def stop_point(self, listed: ListedMutant | None, *, needs_import: bool = False) -> StopPoint:
        """The latest point at which a server can stop for a mutant."""
        coverage = self.coverage
        if not coverage.trace.start_can_be_shared or (listed and coverage.is_read_before_the_tests(listed.mutant.file)):
            return AT_START
        if listed is None:
            return AFTER_COLLECTION
        # The functions below such a mutant would keep their old line numbers, which `inspect.getsource` goes by.
        misleads_readers = bool(coverage.readers_of(listed.mutant.file)) and self._moves_lines(listed.mutant)
        if needs_import or misleads_readers or coverage.runs_before_the_tests(listed):
            return StopPoint(before_file=listed.mutant.file)
        return AFTER_COLLECTION

    def further_tests(self, mutant: Mutant, workplace: Workplace) -> Tests:
        """The reversed trace shows two ways in which a test can notice a mutant whose lines it does not run.

        Cached or shared work is credited to the first test that needs it, and a test may check what an earlier one
        computed.
        """
        coverage, listed = self.coverage, self.listed[mutant.edit_key]
        if self.launcher.selection.is_provisional(mutant):
            return tuple(coverage.failed)
        if coverage.trace.has_session_hook or self.launcher.selection.only_tests:
            return None
        reverse = self._reverse_coverage(workplace)
        if reverse is None:
            return None
        counts, reverse_counts = coverage.counts_by_test(listed), reverse.counts_by_test(listed)
        stopped_early = {*coverage.failed, *reverse.failed}
        for test in (counts.keys() | reverse_counts.keys()) - stopped_early:
            if counts.get(test) != reverse_counts.get(test):
                return None
        return tuple(test for test in coverage.tests if test in stopped_early)

    def _reverse_coverage(self, workplace: Workplace) -> Coverage | None:
        """None if the tests cannot be run in reverse at all."""
        with self._reverse_lock:
            if not self._reverse:
                try:
                    self._reverse.append(Coverage(trace_suite(self.launcher, workplace, reverse=True)))
                except MutagateError as error:
                    if error.code not in BROKEN_SUITE:
                        raise
                    self._reverse.append(None)
            return self._reverse[0]

    def _add_fixture_times(self) -> None:
        """The slowest set-up counts once for each trial, since any test may be the first to need it."""
        for test, traced in self.coverage.tests.items():
            if traced.fixture_seconds < self._fixture_seconds:
                self.seconds[test] += traced.fixture_seconds

    def _require_green(self, workplace: Workplace) -> None:
        """For when tests failed under the tracer, which can upset one that measures time or recursion."""
        seconds = self.launcher.job.runner.timeout
        request = Request(None, None, Limits(seconds, seconds, NO_MEMORY_CAP), is_control=True)
        with contextlib.closing(self.executor(workplace)) as executor:

            def run() -> Trial:
                executor.settle()
                workplace.restore()
                return executor.run(request)

            trial, failed = run_until_green(run)
        if not trial.passed:
            raise RedBaseline(node_id(trial.culprit) if trial.culprit else "", self.coverage.trace.output)
        self.flaky = [test for test in failed if test in self.seconds and test]

    def _moves_lines(self, mutant: Mutant) -> bool:
        text = self.launcher.job.port.checkout[mutant.file].text
        return text.count("\n", mutant.start, mutant.end) != mutant.replacement.count("\n")


class ForkExecutor:
    """Has a server that stops after collection, and one that stops earlier. Each starts when it is first needed."""

    def __init__(self, suite: PytestSuite, workplace: Workplace) -> None:
        self._suite = suite
        self._workplace = workplace
        self._servers: dict[StopPoint, ForkServer] = {}
        self._current: ForkServer | None = None
        self._needing_import: set[object] = set()
        self._holds_files = False

    def run(self, request: Request) -> Trial:
        mutant = request.mutant
        listed = self._suite.listed[mutant.edit_key] if mutant else None
        server = self._server_at(self._stop_point(request, listed))
        if mutant and not request.is_control:
            text = self._suite.launcher.job.port.checkout[mutant.file].text
            self._workplace.write(mutant.file, replace_span(text, mutant).encode())
        else:
            self._workplace.undo_writes()
        try:
            return server.run(request, listed)
        except NeedsImport:
            assert mutant
            self._needing_import.add(mutant.edit_key)
            return self.run(request)

    def further_tests(self, mutant: Mutant) -> Tests:
        return self._suite.further_tests(mutant, self._workplace)

    def settle(self) -> None:
        if self._current:
            self._current.settle()

    def close(self) -> None:
        for point in list(self._servers):
            self._servers.pop(point).close()
        self._current = None
        self._workplace.release()

    def _stop_point(self, request: Request, listed: ListedMutant | None) -> StopPoint:
        if request.afresh or (request.tests is None and self._suite.coverage.trace.has_session_hook):
            return AT_START
        needs_import = listed is not None and listed.mutant.edit_key in self._needing_import
        return self._suite.stop_point(listed, needs_import=needs_import)

    def _server_at(self, point: StopPoint) -> ForkServer:
        if self._servers.get(point) is not self._current:
            self.settle()
        if point not in self._servers:
            self._make_way_for(point)
            self._workplace.restore()
            self._servers[point] = ForkServer(self._suite.launcher, self._suite.coverage, self._workplace, point)
            self._holds_files = self._workplace.hold()
        self._current = self._servers[point]
        return self._current

    def _make_way_for(self, point: StopPoint) -> None:
        """What one server has made as it started could trip the start of another."""
        if self._holds_files:
            self.close()
        if point.before_file:
            for other in [other for other in self._servers if other.before_file]:
                self._servers.pop(other).close()
