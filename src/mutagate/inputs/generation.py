"""Deriving new inputs from examples. Each keeps the fields and the types of the example that it comes from."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mutagate.inputs import unusual
from mutagate.inputs.examples import Examples, tokens_of
from mutagate.inputs.literals import Literals
from mutagate.inputs.slots import Field, Slot, is_number, slots_of, with_value
from mutagate.inputs.systematic import in_turns, systematic_inputs

_MOST_EDITS = 4
_LONGEST_LIST = 200
_LARGEST_EXACT_NUMBER = 2**53  # in JavaScript
_SHARE_OF_UNUSUAL_VALUES = 0.05


def generated_inputs(examples: Examples, literals: list[Literals], seed: int) -> Iterator[Any]:
    """An endless series, which is the same for the same seed."""
    return in_turns([systematic_inputs(examples), iter(RandomEdits(examples, literals, seed))])


class RandomEdits:
    """The examples, each time with a few values edited."""

    def __init__(self, examples: Examples, literals: list[Literals], seed: int) -> None:
        """Each of `literals` is drawn from equally often, however few it has."""
        self._examples = examples
        self._numbers = [pool.numbers for pool in literals if pool.numbers] or [[0]]
        self._texts = [pool.texts for pool in literals if pool.texts] or [[""]]
        self._random = random.Random(seed)

    def __iter__(self) -> Iterator[Any]:
        while True:
            whole = self._random.choice(self._examples.inputs)
            # One literal for all edits, since a boundary is often reached only if several fields are near it.
            literal = self._literal()
            for _ in range(self._random.randint(1, _MOST_EDITS)):
                whole = self._edited(whole, literal, ())
            yield whole

    def edited(self, whole: Any, within: Field) -> Any:
        """With one edit, of this field or of something inside it."""
        return self._edited(whole, self._literal(), within)

    def _literal(self) -> float:
        return self._random.choice(self._random.choice(self._numbers))

    def _edited(self, whole: Any, literal: float, within: Field) -> Any:
        by_field: dict[Field, list[Slot]] = defaultdict(list)
        numbers = []
        for slot in slots_of(whole):
            if len(slot.path) >= len(within):
                by_field[slot.field].append(slot)
            if is_number(slot.value):
                numbers.append(slot.value)
        slot = self._random.choice(self._random.choice(list(by_field.values())))

        value = self._random.choice(self._examples.values.get(slot.field) or [slot.value])
        if isinstance(slot.value, bool):
            value = not slot.value
        elif is_number(slot.value):
            value = self._number(slot.value, literal, numbers)
        elif isinstance(slot.value, str):
            value = self._text(slot, value, literal)
        elif isinstance(slot.value, list):
            value = self._list(slot, literal)
        return with_value(whole, slot.path, value)

    def _number(self, old: float, literal: float, in_input: list[float]) -> float:
        choose = self._random.choice
        if self._random.random() < _SHARE_OF_UNUSUAL_VALUES:
            return choose(unusual.numbers_like(old))
        other = choose(in_input)
        sums = (other + literal, other - literal, other + choose(in_input))
        new = choose((literal, literal, literal, *sums, other, old, -old, 0)) + choose((0, 0, 1, -1))
        if not math.isfinite(new) or abs(new) > _LARGEST_EXACT_NUMBER:
            return old
        return int(new) if isinstance(old, int) else float(new)

    def _text(self, slot: Slot, of_an_example: Any, literal: float) -> Any:
        choose = self._random.choice
        old = slot.value
        if self._random.random() < 0.7:
            return "".join(self._edited_tokens(tokens_of(old), slot.field, literal))
        of_literal_length = ((old or "a") * _LONGEST_LIST)[: self._length_near(literal)]
        cut = old[: self._random.randint(0, len(old))]
        word = choose(choose(self._texts))
        return choose((of_an_example, of_an_example, word, "", cut, old.swapcase(), of_literal_length))

    def _edited_tokens(self, tokens: list[str], field: Field, literal: float) -> list[str]:
        position = self._random.randint(0, len(tokens))
        before, current, after = tokens[:position], tokens[position : position + 1], tokens[position + 1 :]
        new = self._token(field, literal)
        inserted, replaced = [*before, new, *current, *after], [*before, new, *after]
        dropped, repeated = before + after, before + current + current + after
        swapped = before + after[:2][::-1] + current + after[2:]
        return self._random.choice((inserted, inserted, replaced, replaced, dropped, repeated, swapped))

    def _token(self, field: Field, literal: float) -> Any:
        choose = self._random.choice
        if self._random.random() < _SHARE_OF_UNUSUAL_VALUES:
            return choose(unusual.CHARACTERS)
        vocabulary = self._examples.vocabulary(field) or ["a"]
        number = str(literal + choose((0, 1, -1)))
        tokens: list[str] = [choose(vocabulary[:10]), choose(vocabulary), choose(choose(self._texts)), number]
        return choose(tokens)

    def _list(self, slot: Slot, literal: float) -> list[Any]:
        choose = self._random.choice
        items = slot.value
        known_items = self._examples.values.get((*slot.field, "*")) or items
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
