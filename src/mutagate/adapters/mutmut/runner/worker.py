"""Reaching the verdict on one mutant after another."""

from functools import partial

from msgspec import structs

from mutagate.adapters.mutmut.listing.listed_mutant import ListedMutant
from mutagate.adapters.mutmut.runner.server import Answer, ForkServer, Limits
from mutagate.adapters.mutmut.runner.suite import Suite
from mutagate.core.mutant import Mutant
from mutagate.system.errors import Code, MutagateError, RedBaseline

_FIRST_LIMITS = Limits(cpu=0.1, wall=0.5, factor=3)
_WIDE_LIMITS = Limits(cpu=1, wall=5, factor=10)
_CONTROLS_FOR_A_SUSPECT = 10
_SHORT_PREFIX = 2  # longer lists of tests seldom come up again, so their controls would not be reused

Tests = list[str] | None  # None is the whole suite


class _NeedsImport(Exception):
    """A warm server cannot test this mutant."""


class Worker:
    """Owns a warm server, and a cold one for the file that it last needed one for. Each starts when first used."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._servers: dict[str | None, ForkServer] = {}
        self._passed_controls: dict[object, Answer] = {}
        self._steady: set[object] = set()
        self._last_survived = False

    def close(self) -> None:
        for server in self._servers.values():
            server.close()

    def require_green_suite(self) -> None:
        """For when tests failed under the tracer, which can upset one that measures time or recursion."""
        answer = self._control(self._server(None), None)
        if answer.ending != "passed":
            raise RedBaseline(answer.test, self._suite.coverage.trace.output)

    def test(self, listed: ListedMutant) -> Mutant:
        if not self._suite.needs_import(listed):
            try:
                return self._test_on(self._server(None), listed)
            except _NeedsImport:
                pass
        return self._test_on(self._server(self._suite.statement_of(listed).path), listed)

    def _test_on(self, server: ForkServer, listed: ListedMutant) -> Mutant:
        suite = self._suite
        is_reached = suite.may_reach(listed)
        likeliest = suite.likeliest_killers(listed) if is_reached else []
        answer = self._run_likeliest(server, listed, likeliest)
        if answer.ending == "invalid":
            return structs.replace(listed.mutant, status="invalid", detail=answer.test)
        if not is_reached:
            return structs.replace(listed.mutant, status="no_coverage", detail="no test reaches it")
        if answer.ending == "needs_import":
            raise _NeedsImport
        if answer.ending == "passed":
            answer = self._run_remaining(server, listed)
        if answer.ending != "passed" and not self._is_proven(server, answer, likeliest):
            answer = self._confirm(server, listed, answer, likeliest)
        self._last_survived = not answer.is_detection
        if not answer.is_detection:
            reached_by = suite.coverage.tests_reaching(suite.statement_of(listed))
            return structs.replace(listed.mutant, status="survived", covered_by=tuple(reached_by))
        suite.note_kill(listed, answer.test)
        killer = answer.test or "the import"
        if answer.ending == "timeout":
            return structs.replace(
                listed.mutant, status="timeout", detail=f"{killer} does not end", covered_by=(killer,)
            )
        return structs.replace(listed.mutant, status="killed", killed_by=(killer,))

    def _run_likeliest(self, server: ForkServer, listed: ListedMutant, tests: list[str]) -> Answer:
        """With no tests, the mutant is only compiled."""
        coverage = self._suite.coverage
        if self._last_survived and coverage.runs_before_the_tests(self._suite.statement_of(listed)):
            tests = []  # a survivor's neighbour will most likely need the whole suite too, and each import is costly
        if coverage.preloaded_fixtures:  # a repeat in the same fork would have to set them up again
            return self._run(server, listed, tests, _FIRST_LIMITS)
        return self._run(server, listed, tests, _FIRST_LIMITS, repeat_among_first=_SHORT_PREFIX)

    def _run_remaining(self, server: ForkServer, listed: ListedMutant) -> Answer:
        tests = self._suite.remaining_tests(listed, partial(self._passes, server))
        if tests == []:
            return Answer("passed")
        return self._run(server, listed, tests, _FIRST_LIMITS)

    def _is_proven(self, server: ForkServer, answer: Answer, tests: list[str]) -> bool:
        """Saves most kills a second fork: the test failed twice, and the same tests pass without the mutant."""
        if not answer.failed_twice:
            return False
        tests_run = tests[: tests.index(answer.test) + 1]
        return not self._suite.coverage.is_shared(tests_run) and self._passes(server, tests_run)

    def _confirm(self, server: ForkServer, listed: ListedMutant, first: Answer, likeliest: list[str]) -> Answer:
        """A detection counts if it happens again, and the same tests pass without the mutant.

        The failing test is tried alone. If that proves nothing, the whole suite decides, in its own order.
        """
        suspects = [first.test] if first.test in self._suite.coverage.tests else likeliest[:1]
        if first.is_detection and suspects:
            again = self._run_alone(server, listed, suspects[0])
            if again and again.is_detection:
                return again
        whole = self._run_with_control(server, listed, None)
        if whole is None:
            if server.stop_before is None:
                raise _NeedsImport
            raise _unsound(self._control(server, None).test)
        if whole.is_detection and not self._run(server, listed, None, self._control_limits()).is_detection:
            self._require_steady(server, None)
            return Answer("passed")
        if whole.ending == "passed" and first.ending == "failed":
            self._require_steady(server, self._suite.prerequisites.added_to(suspects))
        return whole

    def _run_alone(self, server: ForkServer, listed: ListedMutant, test: str) -> Answer | None:
        """None if the test needs more than one other to pass."""
        prerequisites = self._suite.prerequisites
        if test not in prerequisites.by_test:
            if answer := self._run_with_control(server, listed, [test]):
                return answer
            prerequisites.find(test, partial(self._passes, server))
        if prerequisites.need_the_whole_suite([test]):
            return None
        return self._run_with_control(server, listed, prerequisites.added_to([test]))

    def _passes(self, server: ForkServer, tests: list[str]) -> bool:
        return self._control(server, tests).ending == "passed"

    def _run_with_control(self, server: ForkServer, listed: ListedMutant, tests: Tests) -> Answer | None:
        """None if the tests do not pass without the mutant."""
        with self._suite.turn_for(tests, imports=bool(server.stop_before)):
            control = self._control(server, tests)
            if control.ending == "missing":
                return control
            if control.ending != "passed":
                return None
            return self._run(server, listed, tests, _WIDE_LIMITS._replace(expected=control.seconds))

    def _control(self, server: ForkServer, tests: Tests) -> Answer:
        """Tests that use nothing outside their process cannot be upset by an earlier mutant, so once is enough."""
        key = server.stop_before, tests and tuple(tests)
        if key in self._passed_controls and not self._suite.coverage.is_shared(tests):
            return self._passed_controls[key]
        answer = self._run(server, None, tests, self._control_limits())
        if answer.ending == "passed":
            self._passed_controls[key] = answer
        elif key in self._passed_controls:
            raise _unsound(answer.test)
        return answer

    def _require_steady(self, server: ForkServer, tests: Tests) -> None:
        """A failure that did not happen again may come from a flaky test, which could also fail twice in a row."""
        key = tests and tuple(tests)
        if key in self._steady:
            return
        self._steady.add(key)
        for _ in range(_CONTROLS_FOR_A_SUSPECT):
            answer = self._run(server, None, tests, self._control_limits())
            if answer.is_detection:
                raise _unsound(answer.test)

    def _control_limits(self) -> Limits:
        return _WIDE_LIMITS._replace(expected=sum(test.seconds for test in self._suite.coverage.trace.tests))

    def _run(
        self, server: ForkServer, listed: ListedMutant | None, tests: Tests, limits: Limits, repeat_among_first: int = 0
    ) -> Answer:
        with self._suite.turn_for(tests, imports=bool(server.stop_before)):
            return server.run(listed, tests, limits, repeat_among_first)

    def _server(self, stop_before: str | None) -> ForkServer:
        if stop_before not in self._servers:
            if stop_before:
                for other in filter(None, list(self._servers)):
                    self._servers.pop(other).close()
            server = self._servers[stop_before] = ForkServer(self._suite.launcher, self._suite.coverage, stop_before)
            with self._suite.turn_for([], imports=True):  # it imports as it starts
                server.run(None, [], _WIDE_LIMITS)
        return self._servers[stop_before]


def _unsound(test: str) -> MutagateError:
    message = (
        f"{test or 'the import of the tests'} passed on unmutated code, and later failed on it, so its failures prove "
        "nothing. It is flaky, or needs something that an earlier run changed. Fix it, or leave it out with "
        "`--deselect` in the gate's `args`."
    )
    return MutagateError(Code.UNSOUND_TEST, message)
