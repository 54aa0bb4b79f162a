"""Telling apart the lines, or the statements, of one scope that have the same text."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

Neighbours = tuple[str | None, str | None]


class TwinMarks(NamedTuple):
    """What an anchor notes about one of several twins. The names are those of its keys."""

    above: str | None
    below: str | None
    twin: str | None
    alike: bool

    @property
    def rank_and_count(self) -> tuple[int, int]:
        rank, count = (self.twin or "1 of 1").split(" of ")
        return int(rank), int(count)


class Twins:
    """The numbers of the lines, or statements, that have one text, in order. Most are alone."""

    def __init__(self, neighbours: Callable[[int], Neighbours]) -> None:
        self.numbers: list[int] = []
        self._neighbours = neighbours

    def rank(self, number: int) -> int:
        return bisect_right(self.numbers, number)

    def marks(self, number: int) -> TwinMarks:
        neighbours = self._neighbours(number)
        twin = None
        if len(self.numbers) > 1:
            twin = f"{self.rank(number)} of {len(self.numbers)}"
        return TwinMarks(*neighbours, twin, alike=len(self._by_neighbours[neighbours]) > 1)

    def exactly(self, marks: TwinMarks) -> int | None:
        """The twin that still has these very marks. One that was alone, and is alone, needs none."""
        rank, count = marks.rank_and_count
        if count != len(self.numbers):
            return None
        number = self.numbers[rank - 1]
        return number if count == 1 or self.marks(number) == marks else None

    def find(self, marks: TwinMarks) -> int | None:
        """The twin that had these marks, unless that is in doubt."""
        rank, count = marks.rank_and_count
        if count == len(self.numbers) == 1:
            return self.numbers[0]

        if not marks.alike:
            between = self._by_neighbours.get((marks.above, marks.below), [])
            if len(between) == 1:
                return between[0]
            under = self._by_above.get(marks.above, [])
            if len(under) == 1 and len(self.numbers) >= count:
                return under[0]

        if count == len(self.numbers):
            number = self.numbers[rank - 1]
            above, below = self._neighbours(number)
            if above == marks.above or below == marks.below:
                return number
        return None

    @cached_property
    def _by_neighbours(self) -> dict[Neighbours, list[int]]:
        index: dict[Neighbours, list[int]] = {}
        for number in self.numbers:
            index.setdefault(self._neighbours(number), []).append(number)
        return index

    @cached_property
    def _by_above(self) -> dict[str | None, list[int]]:
        index: dict[str | None, list[int]] = {}
        for (above, _), numbers in self._by_neighbours.items():
            index.setdefault(above, []).extend(numbers)
        return index


def twins_by_text(texts: dict[int, str], neighbours: Callable[[int], Neighbours]) -> dict[str, Twins]:
    twins: dict[str, Twins] = {}
    for number, text in texts.items():
        if text not in twins:
            twins[text] = Twins(neighbours)
        twins[text].numbers.append(number)
    return twins
