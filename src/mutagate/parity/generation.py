"""Deriving new inputs from those of a corpus. Each keeps the fields and the types of the input that it comes from."""

import copy
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from mutagate.parity.literals import Literals

Path = tuple[str | int, ...]
Field = tuple[str, ...]  # a path with `*` for each index

_MOST_EDITS = 4
_LONGEST_LIST = 200
_LARGEST_EXACT_NUMBER = 2**53  # in JavaScript


class Slot(NamedTuple):
    """A value inside an input."""

    path: Path
    value: Any

    @property
    def field(self) -> Field:
        return tuple("*" if isinstance(step, int) else step for step in self.path)


def slots_of(value: Any, path: Path = ()) -> Iterator[Slot]:
    """Outer ones first."""
    yield Slot(path, value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from slots_of(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from slots_of(item, (*path, index))


def with_value(whole: Any, path: Path, value: Any) -> Any:
    if not path:
        return value
    changed = copy.copy(whole)
    changed[path[0]] = with_value(whole[path[0]], path[1:], value)
    return changed


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


class Corpus:
    """The inputs of a scenario, with the values that each field has in any of them."""

    def __init__(self, inputs: list[Any]) -> None:
        self.inputs = inputs
        self.values: dict[Field, list[Any]] = defaultdict(list)
        for value in inputs:
            for slot in slots_of(value):
                self.values[slot.field].append(slot.value)


class InputGenerator:
    """An endless series of inputs, which is the same for the same seed."""

    def __init__(self, corpus: Corpus, literals: list[Literals], seed: int) -> None:
        """Each of `literals` is drawn from equally often, however few it has."""
        self._corpus = corpus
        self._numbers = [pool.numbers for pool in literals if pool.numbers] or [[0]]
        self._texts = [pool.texts for pool in literals if pool.texts] or [[""]]
        self._random = random.Random(seed)

    def __iter__(self) -> Iterator[Any]:
        choose = self._random.choice
        while True:
            value = choose(self._corpus.inputs)
            # One literal for all edits, since a boundary is often reached only if several fields are near it.
            literal = choose(choose(self._numbers))
            for _ in range(self._random.randint(1, _MOST_EDITS)):
                value = self._edited(value, literal)
            yield value

    def _edited(self, whole: Any, literal: float) -> Any:
        by_field: dict[Field, list[Slot]] = defaultdict(list)
        numbers = []
        for slot in slots_of(whole):
            by_field[slot.field].append(slot)
            if is_number(slot.value):
                numbers.append(slot.value)
        slot = self._random.choice(self._random.choice(list(by_field.values())))

        value = self._random.choice(self._corpus.values.get(slot.field) or [slot.value])
        if isinstance(slot.value, bool):
            value = not slot.value
        elif is_number(slot.value):
            value = self._number(slot.value, literal, numbers)
        elif isinstance(slot.value, str):
            value = self._text(slot.value, value, literal)
        elif isinstance(slot.value, list):
            value = self._list(slot, literal)
        return with_value(whole, slot.path, value)

    def _number(self, old: float, literal: float, in_input: list[float]) -> float:
        choose = self._random.choice
        other = choose(in_input)
        bases = (literal, literal, literal, other + literal, other - literal, other, other + choose(in_input), old, 0)
        new = choose(bases) + choose((0, 0, 1, -1))
        if abs(new) > _LARGEST_EXACT_NUMBER:
            return old
        return int(new) if isinstance(old, int) else float(new)

    def _text(self, old: str, from_corpus: Any, literal: float) -> Any:
        choose = self._random.choice
        word = choose(choose(self._texts))
        position = self._random.randint(0, len(old))
        of_literal_length = ((old or "a") * _LONGEST_LIST)[: self._length_near(literal)]
        edited = (old[:position], old[:position] + word + old[position:], old.swapcase(), of_literal_length)
        return choose((from_corpus, from_corpus, word, "", *edited))

    def _list(self, slot: Slot, literal: float) -> list[Any]:
        choose = self._random.choice
        items = slot.value
        known_items = self._corpus.values.get((*slot.field, "*")) or items
        if not known_items:
            return []
        position = self._random.randint(0, len(items))
        before, after = items[:position], items[position:]
        of_literal_length = ((items or [choose(known_items)]) * _LONGEST_LIST)[: self._length_near(literal)]
        inserted = [*before, choose(known_items), *after]
        edited: tuple[list[Any], ...] = (before, before + after[1:], before + after[:1] + after, after + before)
        return choose((*edited, inserted, of_literal_length))

    def _length_near(self, literal: float) -> int:
        return max(0, min(int(literal) + self._random.choice((0, 1, -1)), _LONGEST_LIST))
