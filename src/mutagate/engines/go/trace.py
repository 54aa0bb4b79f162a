"""What a package's tests do on unmutated code: which sites each reaches, and how long it takes."""

from collections.abc import Sequence
from concurrent.futures import Executor

from mutagate.core.mutant import TestId
from mutagate.engines.go.binary import TRACE, BinaryResult, Switch, TestBinary
from mutagate.engines.go.hints import skip_hint
from mutagate.engines.go.patterns import passed_subtests, skipped_tests
from mutagate.lab.baseline import run_until_green
from mutagate.lab.limits import LimitRule
from mutagate.lab.trial import Trial
from mutagate.project.copies.workplace import Workplace
from mutagate.project.copies.workplaces import Workplaces
from mutagate.system.errors import Code, MutagateError, RedBaseline

_MOST_SECONDS_TO_SKIP = 1  # a test may look for a service before it gives up
_LEAST_SECONDS_TO_SPLIT = 0.05
_MOST_SHARE_FOR_SPLITTING = 0.25  # of the time that the mutants would spend in the test as a whole


class FailingTests(RedBaseline):
    """Tests of one package fail on unmutated code."""

    def __init__(self, tests: list[TestId], import_path: str, output: str) -> None:
        self.tests = [test for test in tests if not test.case]
        names = [test.name for test in self.tests]
        hint = f"If a test needs a service that is not there, {skip_hint(names)}." if names else ""
        super().__init__(f"{', '.join(names) or 'the test binary'} of {import_path}", output, hint)


class SuiteTrace:
    """Creating it runs the tests together, and then each by itself."""

    def __init__(
        self, binary: TestBinary, workplaces: Workplaces, pool: Executor, set_aside: Sequence[TestId] = ()
    ) -> None:
        self.binary = binary
        self.workplaces = workplaces
        self.set_aside = set_aside
        self._pool = pool
        with workplaces.lend() as workplace:
            listed, self.start_seconds = binary.list_tests(workplace)
            self.top_level = [test for test in listed if test not in set_aside]
            self.whole, self.flaky = self._run_whole_suite(workplace)
            binary.is_tied_to_its_workplace = self.whole.seen.uses_absolute_paths
            self._limits = LimitRule(0).for_control(self.whole.outcome.seconds)
            self._check_that_the_switch_works(workplace)
        self.alone = self._run_each(self.top_level)
        self.start_seconds = min([self.start_seconds, *(result.outcome.seconds for result in self.alone.values())])

    def split_slow_tests(self, sites: Sequence[int]) -> None:
        """Puts its subtests in the place of each test on which the mutants at these sites would spend much time."""
        for test, result in list(self.alone.items()):
            seconds = result.outcome.seconds
            if result.passed and not test.case and seconds > _LEAST_SECONDS_TO_SPLIT and not self.binary.users_subtests:
                budget = _MOST_SHARE_FOR_SPLITTING * seconds * sum(site in result.seen.sites for site in sites)
                if budget > 4 * seconds and (subtests := self._subtests_of(test, budget)):
                    items = list(self.alone.items())
                    index = items.index((test, result))
                    self.alone = dict([*items[:index], *subtests.items(), *items[index + 1 :]])

    def skipped(self) -> dict[TestId, str]:
        """With the reason for each. Only the quick tests that reach nothing are asked."""
        idle = [test for test, result in self.alone.items() if not result.seen.sites and not test.case]
        quick = [test for test in idle if self.alone[test].outcome.seconds < self.start_seconds + _MOST_SECONDS_TO_SKIP]
        if not quick:
            return {}
        with self.workplaces.lend() as workplace:
            verbose = self.binary.run(workplace, quick, limits=self._limits, flags=["-test.v"])
        return skipped_tests(self.binary.package.import_path, verbose.outcome.stdout)

    def _subtests_of(self, test: TestId, budget_seconds: float) -> dict[TestId, BinaryResult]:
        """Empty unless each passes by itself, and together they reach all that the test does."""
        with self.workplaces.lend() as workplace:
            verbose = self.binary.run(workplace, [test], limits=self._limits, flags=["-test.v"])
        subtests = passed_subtests(test, verbose.outcome.stdout)
        if len(subtests) < 2:
            return {}
        results = self._run_each(subtests[:2])
        cost_of_one = min(result.outcome.seconds for result in results.values())
        if cost_of_one > verbose.outcome.seconds * 0.6 or cost_of_one * len(subtests) > budget_seconds:
            return {}
        results |= self._run_each(subtests[2:])
        reached = frozenset().union(*(result.seen.sites for result in results.values()))
        is_sound = all(result.passed for result in results.values()) and reached >= self.alone[test].seen.sites
        return results if is_sound else {}

    def _run_each(self, tests: list[TestId]) -> dict[TestId, BinaryResult]:
        results = {}
        waiting = iter(tests)

        def work(_: int) -> None:
            with self.workplaces.lend() as workplace:
                for test in waiting:
                    workplace.restore()
                    results[test] = self.binary.run(workplace, [test], TRACE, self._limits)

        list(self._pool.map(work, range(min(self.workplaces.count, len(tests)))))
        if self.workplaces.count > 1:  # a test may have failed only because another ran beside it
            waiting = iter([test for test in tests if not results[test].passed])
            work(0)
        return {test: results[test] for test in tests}

    def _run_whole_suite(self, workplace: Workplace) -> tuple[BinaryResult, list[TestId]]:
        """With the tests that failed before it passed."""
        results = []

        def run() -> Trial:
            workplace.restore()
            results.append(self.binary.run(workplace, self.top_level if self.set_aside else None, TRACE))
            return Trial(results[-1].ending)

        if not run_until_green(run)[0].passed:
            raise self._red_baseline(results[-1])
        return results[-1], [test for result in results for test in result.failed_tests if not test.case]

    def _check_that_the_switch_works(self, workplace: Workplace) -> None:
        if not self.whole.seen.sites:
            return
        workplace.restore()
        forced = self.binary.run(workplace, None, Switch(site=-1, trace=True), self._limits)
        if forced.passed and not forced.seen.sites:  # a recover() may swallow the panic, and then those are the proof
            raise MutagateError(
                Code.UNSOUND_TEST,
                f"the switch does not reach the tests of {self.binary.package.import_path}, which pass although every "
                "mutant was told to fail. Set `isolate: true`.",
            )

    def _red_baseline(self, result: BinaryResult) -> MutagateError:
        runner, import_path = self.binary.go.job.runner, self.binary.package.import_path
        if result.ending == "deadline":
            message = f"the tests of {import_path} did not end in time on unmutated code. Raise `timeout`"
            return runner.failure(Code.COMMAND_TIMEOUT, message, result.outcome)
        return FailingTests(result.failed_tests, import_path, runner.excerpt(result.outcome.output))
