"""Tests that pass only after another test has run."""

from bisect import bisect_left
from collections.abc import Callable

Passes = Callable[[list[str]], bool]  # whether these tests pass, in this order, on unmutated code


class Prerequisites:
    """For each test that is known to fail alone, the one earlier test that it needs, or None if one is not enough."""

    def __init__(self, all_tests: list[str]) -> None:
        self._all_tests = all_tests
        self.by_test: dict[str, str | None] = {}

    def find(self, test: str, passes: Passes) -> None:
        if test in self.by_test:
            return
        for known in set(filter(None, list(self.by_test.values()))):
            if passes([known, test]):
                self.by_test[test] = known
                return
        earlier = self._all_tests[: self._all_tests.index(test)]
        index = bisect_left(range(len(earlier)), True, key=lambda last: passes([*earlier[: last + 1], test]))
        is_enough = index < len(earlier) and passes([earlier[index], test])
        self.by_test[test] = earlier[index] if is_enough else None

    def need_the_whole_suite(self, tests: list[str]) -> bool:
        return any(self.by_test.get(test, test) is None for test in tests)

    def added_to(self, tests: list[str]) -> list[str]:
        """The tests, each after its prerequisite. Those that need the whole suite are left out."""
        ordered = []
        for test in tests:
            if prerequisite := self.by_test.get(test, test):
                ordered += [prerequisite, test]
        return list(dict.fromkeys(ordered))
