"""What a package's tests do on unmutated code: which can be trusted, what each reaches, and how long they take."""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor

from mutagate.adapters.go.binary import TRACE, Binary, BinaryResult, BinaryRunner, Switch
from mutagate.adapters.go.hints import skip_hint
from mutagate.system.errors import Code, MutagateError, RedBaseline

_FLAKY = "fails only sometimes"
_BASELINE_TRIES = 3
_MOST_ROUNDS = 10
_ROUNDS_SECONDS = 0.25
_QUICK_SUITE_SECONDS = 0.1  # below this, one run of all tests costs less than choosing among them


def short_deadline(usual_seconds: float) -> float:
    return 0.5 + 3 * usual_seconds


def long_deadline(usual_seconds: float) -> float:
    return 4 + 10 * usual_seconds


class FailingTests(RedBaseline):
    """Tests of one package fail on unmutated code."""

    def __init__(self, tests: list[str], import_path: str, output: str) -> None:
        hint = f"If a test needs a service that is not there, {skip_hint(tests)}." if tests else ""
        super().__init__(f"{', '.join(tests) or 'the test binary'} of {import_path}", output, hint)
        self.tests = tests


class SuiteBaseline:
    """The results of one test binary on unmutated code. Creating it runs the tests."""

    def __init__(self, runner: BinaryRunner, binary: Binary, pool: Executor, set_aside: Sequence[str] = ()) -> None:
        self.runner = runner
        self.binary = binary
        # Why, for each test that earns no kill.
        self.unreliable = dict.fromkeys(set_aside, "fails when the code is instrumented")
        self.needs_company: set[str] = set()  # the tests that pass only in a run of the whole suite
        self.is_serial = False
        self._serial_lock = threading.Lock()
        self.tests = runner.list_tests(binary)
        self.whole = self._run_whole_suite()
        self.is_quick = self.whole.outcome.seconds < _QUICK_SUITE_SECONDS
        usable = [test for test in self.tests if test not in set_aside]
        self.alone = dict(zip(usable, pool.map(self._run_alone, usable), strict=True))
        self._tests_by_site: dict[int, list[str]] = defaultdict(list)
        for test in usable:
            if not self.alone[test].passed:
                self._find_out_why_it_failed(test)
            for site in self.alone[test].sites:
                self._tests_by_site[site].append(test)
        self._check_stability(pool)

    def run_lock(self) -> contextlib.AbstractContextManager[object]:
        """Held around each run: tests that share a file or a port would fail each other, and that is not a kill."""
        if self.is_serial:
            return self._serial_lock
        return contextlib.nullcontext()

    def reaches(self, site: int) -> bool:
        return site in self.whole.sites or site in self._tests_by_site

    def covering(self, site: int) -> list[str]:
        return self._tests_by_site.get(site, [])

    def seconds_of(self, tests: list[str]) -> float:
        """What these tests take together on unmutated code."""
        if self.is_quick or len(tests) + len(self.unreliable) >= len(self.tests):
            return self.whole.outcome.seconds
        return sum(self.alone[test].outcome.seconds for test in tests)

    def hit_limit(self, tests: list[str]) -> int:
        hits = self.whole.hits
        if not self.is_quick and self.needs_company.isdisjoint(tests):
            hits = min(hits, sum(self.alone[test].hits for test in tests))
        return 3_000_000 + 300 * hits

    @property
    def _deadline(self) -> float:
        return long_deadline(self.whole.outcome.seconds)

    def check_switch_works(self) -> None:
        fail_everywhere = Switch(site=-1, trace=True)
        forced = self.runner.run(self.binary, None, fail_everywhere, deadline=self._deadline)
        # A recover() may swallow the panic, and then the traced sites are the proof.
        if self.whole.sites and forced.passed and not forced.sites:
            raise MutagateError(
                Code.UNSOUND_TEST,
                f"the switch does not reach the tests of {self._import_path}, which pass although every mutant was "
                "told to fail. Set `isolate: true`.",
            )

    def check_still_green(self) -> None:
        """A mutant that leaves a file or a lock behind makes the tests fail for all mutants after it."""
        for _ in range(_BASELINE_TRIES):
            result = self.runner.run(self.binary, self._reliable_tests())
            if result.passed:
                return
        message = (
            f"{', '.join(result.failed_tests) or 'the test binary'} of {self._import_path} no longer passes on "
            "unmutated code, so a mutant left something behind. Remove that, and keep the tests' files in t.TempDir()"
        )
        raise self.runner.go.job.runner.failure(Code.UNSOUND_TEST, message, result.outcome)

    def check_flaky(self, test: str) -> None:
        """Runs a test that gave two different answers again and again, on unmutated code."""
        tests = self._reliable_tests() if test in self.needs_company else [test]
        for _ in range(_MOST_ROUNDS):
            with self.run_lock():
                if not self.runner.run(self.binary, tests, deadline=self._deadline).passed:
                    self.unreliable[test] = _FLAKY
                    return

    def notes(self) -> list[str]:
        notes = []
        for test, why in sorted(self.unreliable.items()):
            notes.append(f"{test} of {self._import_path} {why}, so it earns no kill.")
        for test in sorted(self.needs_company - self.unreliable.keys()):
            notes.append(f"{test} of {self._import_path} fails when run alone, so survivors met the whole suite.")
        if self.is_serial:
            notes.append(
                f"The tests of {self._import_path} fail beside a second copy of themselves, so one ran at a time."
            )
        return notes

    @property
    def _import_path(self) -> str:
        return self.runner.package.import_path

    def _reliable_tests(self) -> list[str] | None:
        """None if all are, which needs no pattern on the command line."""
        if not self.unreliable:
            return None
        return [test for test in self.tests if test not in self.unreliable]

    def _run_alone(self, test: str) -> BinaryResult:
        return self.runner.run(self.binary, [test], TRACE, deadline=self._deadline)

    def _run_whole_suite(self) -> BinaryResult:
        tests = self._reliable_tests()
        for _ in range(_BASELINE_TRIES):
            result = self.runner.run(self.binary, tests, TRACE)
            if result.passed:
                return result
            if result.ending != "failed":
                break
            self.unreliable |= dict.fromkeys(result.failed_tests, _FLAKY)
        raise self._red_baseline(result)

    def _find_out_why_it_failed(self, test: str) -> None:
        """For a test that failed when run alone, perhaps only because another ran beside it."""
        self.alone[test] = self._run_alone(test)
        if not self.alone[test].passed:
            self.needs_company.add(test)
            return
        self.check_flaky(test)
        if test not in self.unreliable:
            self.is_serial = True

    def _check_stability(self, pool: Executor) -> None:
        workers = self.runner.go.job.worker_count
        rounds = max(1, min(_MOST_ROUNDS, int(_ROUNDS_SECONDS / self.whole.outcome.seconds)))
        deadline = self._deadline * rounds

        def repeat(times: int) -> BinaryResult:
            return self.runner.run(
                self.binary, self._reliable_tests(), flags=[f"-test.count={times}"], deadline=deadline
            )

        def pass_side_by_side(times: int, processes: int) -> bool:
            results = list(pool.map(repeat, [times] * processes))
            return all(result.passed for result in results)

        if pass_side_by_side(rounds, workers):
            return
        # A test may be flaky, may fail in a second pass in one process, or may fail beside a copy of itself.
        for _ in range(max(rounds, _BASELINE_TRIES)):
            result = repeat(1)
            if not result.passed and not result.failed_tests:
                raise self._red_baseline(result)
            self.unreliable |= dict.fromkeys(result.failed_tests, _FLAKY)
        if workers > 1 and not pass_side_by_side(1, workers * rounds):
            self.is_serial = True

    def _red_baseline(self, result: BinaryResult) -> MutagateError:
        runner = self.runner.go.job.runner
        subject = f"{', '.join(result.failed_tests) or 'the test binary'} of {self._import_path}"
        if result.ending == "deadline":
            message = f"{subject} did not end in time on unmutated code. Raise `timeout`"
            return runner.failure(Code.COMMAND_TIMEOUT, message, result.outcome)
        if result.ending == "memory":
            message = f"{subject} used more than `memory_mb` on unmutated code. Raise it"
            return runner.failure(Code.RED_BASELINE, message, result.outcome)
        return FailingTests(result.failed_tests, self._import_path, runner.excerpt(result.outcome.output))
