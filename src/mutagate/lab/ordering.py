"""Which tests a mutant meets first. The order changes what a verdict costs, and never the verdict."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping

from mutagate.core.mutant import Mutant, TestId
from mutagate.lab.trial import Reach, Suite, Tests
from mutagate.lab.trust import Trust
from mutagate.source.file import Source

_LEAST_SECONDS = 0.01  # below this, the time of a test is mostly that of starting it
_GROWTH = 3  # each stage takes up to this many times as long as all before it


class Ranking:
    """Puts first the tests that have killed nearby, and those that are quick."""

    def __init__(
        self, suite: Suite, source_of: Callable[[str], Source], last_killers: Callable[[Mutant], Collection[TestId]]
    ) -> None:
        self._seconds = suite.seconds
        self._source_of = source_of
        self._last_killers = last_killers
        self._kills: dict[object, Counter[TestId | None]] = defaultdict(Counter)

    def note(self, mutant: Mutant, killer: TestId | None) -> None:
        for place in self._places(mutant):
            self._kills[place][killer] += 1

    def ranked(self, mutant: Mutant, tests: Collection[TestId]) -> list[TestId]:
        on_line, in_function, in_file = (self._kills[place].copy() for place in self._places(mutant))
        last_killers = self._last_killers(mutant)
        function = self._source_of(mutant.file).scope_at(mutant.start).split(".")[-1].replace("_", "").lower()

        def cost_of_a_kill(test: TestId) -> float:
            promise = 1 + 20 * on_line.get(test, 0) + 4 * in_function.get(test, 0) + (test in in_file)
            if function and function in test.name.replace("_", "").lower():
                promise += 3
            return max(self._seconds[test], _LEAST_SECONDS) / promise

        return sorted(tests, key=lambda test: (test not in last_killers, cost_of_a_kill(test)))

    def _places(self, mutant: Mutant) -> tuple[object, object, object]:
        source = self._source_of(mutant.file)
        line = source.line_of(mutant.start)
        return (mutant.file, line), (mutant.file, source.scope_at(mutant.start)), mutant.file


def stages_of(ranked: list[TestId], reach: Reach, seconds: Mapping[TestId, float], trust: Trust) -> list[Tests]:
    """A stage has a deadline of its own, so that a hang in a likely test does not wait for the time of all."""
    needs_whole_suite = reach.needs_whole_suite
    usable = []
    for test in ranked:
        runnable = trust.runnable([test])
        if runnable is None:
            needs_whole_suite = True
        elif runnable:
            usable.append(test)
    if not needs_whole_suite:
        return [trust.runnable(group) for group in _grouped(usable, seconds, reach.start_seconds)]
    # A survivor will meet every test anyway, so only the likeliest are tried before. Each file costs an import.
    neighbours = [test for test in usable if test.suite == usable[0].suite]
    return [*map(trust.runnable, _grouped(neighbours, seconds, reach.start_seconds)[:1]), None]


def _grouped(tests: list[TestId], seconds: Mapping[TestId, float], start_seconds: float) -> list[list[TestId]]:
    groups: list[list[TestId]] = []
    total = limit = 0.0
    for test in tests:
        if not groups or total + seconds[test] > limit:
            groups.append([])
            limit = (1 + _GROWTH) * total + len(groups) ** 2 * start_seconds
        groups[-1].append(test)
        total += seconds[test]
    return groups
