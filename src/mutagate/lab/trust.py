"""What the lab has learnt about how far the tests of one suite can be trusted."""

from collections.abc import Iterable

from mutagate.core.mutant import TestId
from mutagate.lab.trial import Suite, Tests
from mutagate.system.text import pluralize, truncate

_MOST_CHARACTERS = 300


class Trust:
    """It is shared by all workers, and changes only while one of them runs alone."""

    def __init__(self, flaky: Iterable[TestId] = ()) -> None:
        self.flaky = frozenset(flaky)  # they fail now and then on unmutated code, and so are not run
        self.prerequisites: dict[TestId, TestId | None] = {}  # the earlier test that each needs; None if one is too few
        self.colliding: TestId | None = None  # a test that failed beside another worker's, and passed alone
        self.needs_fresh_start = False
        self.can_repeat: dict[Tests, bool] = {}  # whether they pass a second time in the state that they leave
        self.steady: set[Tests] = set()  # they passed many times in a row

    def runnable(self, tests: Iterable[TestId] | None) -> Tests:
        """The tests without the flaky ones, each after its prerequisite; the whole suite if one of them needs that."""
        if tests is None:
            return None
        ordered: list[TestId] = []
        for test in tests:
            prerequisite = self.prerequisites.get(test, test)
            if self.flaky.intersection((test, prerequisite)):
                continue
            if prerequisite is None:
                return None
            ordered += [prerequisite, test]
        return tuple(dict.fromkeys(ordered))

    def notes(self, suite: Suite) -> list[str]:
        notes = []
        for test in sorted(self.flaky):
            notes.append(f"{suite.label(test)} of {suite.name} fails only sometimes, so it earns no kill.")
        if self.prerequisites:
            names = truncate(", ".join(map(suite.label, sorted(self.prerequisites))), _MOST_CHARACTERS)
            tests = pluralize(len(self.prerequisites), "test")
            notes.append(f"{tests} of {suite.name} passed only after others, and always ran after them: {names}.")
        if self.colliding:
            notes.append(
                f"{suite.label(self.colliding)} of {suite.name} fails beside other tests, so one ran at a time."
            )
        if self.needs_fresh_start:
            notes.append(f"The tests of {suite.name} failed on what earlier runs left, so each run started anew.")
        return notes
