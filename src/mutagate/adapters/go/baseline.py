"""What a package's tests do with no mutant on: which can be trusted, what each reaches, and how long they take."""

import contextlib
import threading
from collections import Counter
from concurrent.futures import Executor

from mutagate.adapters.go.binary import Binary, BinaryRunner, Result, Switch
from mutagate.system.errors import MutagateError

SOMETIMES = "fails only sometimes"

_BASELINE_TRIES = 3
_MOST_ROUNDS = 10
_ROUNDS_SECONDS = 0.25


class RedBaseline(MutagateError):
    """The tests fail with no mutant on."""


class SuiteBaseline:
    def __init__(self, suite: BinaryRunner, binary: Binary, pool: Executor, workers: int) -> None:
        self.suite = suite
        self.binary = binary
        self.unreliable: dict[str, str] = {}
        self.confirmed_kills: Counter[str] = Counter()
        self.runs_alone = False
        self._one_at_a_time = threading.Lock()
        self.tests = suite.list_tests(binary)
        self.whole = self._baseline()
        self.alone = dict(zip(self.tests, pool.map(self._run_alone, self.tests), strict=True))
        for test, result in self.alone.items():
            if not result.passed:  # perhaps only because another ran beside it
                self.alone[test] = self._run_alone(test)
                if not self.alone[test].passed:
                    self.unreliable.setdefault(test, "fails when run alone")
                else:
                    self.investigate(test)
                    self.runs_alone |= test not in self.unreliable
        self._check_stability(pool, workers)

    @property
    def reliable(self) -> list[str]:
        return [test for test in self.tests if test not in self.unreliable]

    @property
    def everything(self) -> list[str] | None:
        return self.reliable if self.unreliable else None

    def turn(self) -> contextlib.AbstractContextManager[object]:
        """Held around each run: tests that share a file or a port would fail each other, and that is no kill."""
        return self._one_at_a_time if self.runs_alone else contextlib.nullcontext()

    def reaches(self, site: int) -> bool:
        return site in self.whole.sites or any(site in result.sites for result in self.alone.values())

    def covering(self, site: int) -> list[str]:
        return [test for test, result in self.alone.items() if site in result.sites]

    def prove_switch(self) -> None:
        forced = self.suite.run(self.binary, None, Switch(site=-1), deadline=self.deadline(patient=True), record=True)
        # A recover() may swallow the panic, and then the recorded hits are the proof.
        if self.whole.sites and forced.passed and not forced.sites:
            raise MutagateError(
                f"the switch does not reach the tests of {self.suite.package.import_path}, which pass although every "
                "mutant was told to fail. Set `isolate: true`."
            )

    def check_still_green(self) -> None:
        """A mutant that leaves a file or a lock behind makes the tests fail for all mutants after it."""
        results = (self.suite.run(self.binary, self.everything) for _ in range(_BASELINE_TRIES))
        if not any((last := result).passed for result in results):
            message = (
                f"the tests of {self.suite.package.import_path} no longer pass with no mutant on, so a mutant left "
                "something behind. Remove that, and keep the tests' files in t.TempDir()"
            )
            raise self.suite.runner.failure(message, last.outcome)

    def deadline(self, *, patient: bool) -> float:
        return (1.5 + 5 * self.whole.outcome.seconds) * (4 if patient else 1)

    def hit_limit(self, *, patient: bool) -> int:
        return (1_000_000 + 100 * self.whole.hits) * (3 if patient else 1)

    def investigate(self, test: str) -> None:
        """Runs a test that gave two different answers again and again, with no mutant on."""
        for _ in range(_MOST_ROUNDS):
            with self.turn():
                if not self._run_alone(test).passed:
                    self.unreliable[test] = SOMETIMES
                    return

    def _run_alone(self, test: str) -> Result:
        return self.suite.run(self.binary, [test], record=True, deadline=self.deadline(patient=True))

    def _baseline(self) -> Result:
        failures: list[Result] = []
        while len(failures) < _BASELINE_TRIES:
            result = self.suite.run(self.binary, None, record=True)
            if result.passed:
                self.unreliable |= {test: SOMETIMES for failure in failures for test in failure.failed}
                return result
            failures.append(result)
            if result.ending != "failed":
                break
        raise self._red(result)

    def _check_stability(self, pool: Executor, workers: int) -> None:
        rounds = max(1, min(_MOST_ROUNDS, int(_ROUNDS_SECONDS / self.whole.outcome.seconds)))
        patience = self.deadline(patient=True) * rounds

        def repeat(times: int) -> Result:
            return self.suite.run(self.binary, self.everything, flags=[f"-test.count={times}"], deadline=patience)

        if all(result.passed for result in list(pool.map(repeat, [rounds] * workers))):
            return
        # A test may be flaky, may not bear a second pass in one process, or may not bear a neighbour.
        for _ in range(max(rounds, _BASELINE_TRIES)):
            result = repeat(1)
            if not result.passed and not result.failed:
                raise self._red(result)
            self.unreliable |= dict.fromkeys(result.failed, SOMETIMES)
        if workers > 1 and not all(result.passed for result in list(pool.map(repeat, [1] * workers * rounds))):
            self.runs_alone = True

    def _red(self, result: Result) -> RedBaseline:
        who = ", ".join(result.failed) or "the test binary"
        what = {
            "deadline": "did not end in time. Raise `timeout`",
            "memory": "used more than `memory_mb`. Raise it",
        }.get(result.ending, "fails. Make the tests pass first")
        message = f"with no mutant on, {who} of {self.suite.package.import_path} {what}"
        return RedBaseline(str(self.suite.runner.failure(message, result.outcome)))
