"""Making an input as small as it can be while it still shows what it showed."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from mutagate.inputs import unusual
from mutagate.inputs.examples import Examples, tokens_of
from mutagate.inputs.slots import Slot, complexity, is_number, slots_of, with_value

T = TypeVar("T")

MOST_TRIES = 1500
_MOST_SIMPLER_VALUES = 3


def shrunk(value: Any, still_shows_it: Callable[[Any], bool], examples: Examples, most_tries: int = MOST_TRIES) -> Any:
    """Lists and texts lose parts. Numbers become simpler ones of the examples, so that the input stays sensible."""
    tried = {complexity(value)}
    while True:
        for candidate in smaller_inputs(value, examples):
            if len(tried) > most_tries:
                return value
            if complexity(candidate) in tried:
                continue
            tried.add(complexity(candidate))
            if still_shows_it(candidate):
                value = candidate
                break
        else:
            return value


def smaller_inputs(whole: Any, examples: Examples) -> Iterator[Any]:
    slots = list(slots_of(whole))
    for slot in slots:
        if isinstance(slot.value, list):
            for shorter in _shorter(slot.value):
                yield with_value(whole, slot.path, shorter)
    for slot in slots:
        for simpler in itertools.chain(_simpler_examples(slot, examples), _simpler_values(slot.value)):
            yield with_value(whole, slot.path, simpler)


def _shorter(items: Sequence[T]) -> Iterator[list[T]]:
    """Without all of them, without each half, and so on down to each single item."""
    size = len(items)
    while size:
        for start in range(0, len(items), size):
            yield [*items[:start], *items[start + size :]]
        size //= 2


def _simpler_examples(slot: Slot, examples: Examples) -> list[Any]:
    if not isinstance(slot.value, int | float | str):
        return []
    known = {value for value in examples.values.get(slot.field, []) if type(value) is type(slot.value)}
    simplest = sorted(known, key=complexity)[:_MOST_SIMPLER_VALUES]
    return [value for value in simplest if complexity(value) < complexity(slot.value)]


def _simpler_values(value: Any) -> Iterator[Any]:
    if is_number(value):
        yield from _more_familiar(value, unusual.numbers_like(value))
    if not isinstance(value, str):
        return
    tokens = tokens_of(value)
    yield from map("".join, _shorter(tokens))
    for first, second in itertools.combinations(range(min(len(tokens), 8)), 2):  # such as a pair of brackets
        yield "".join(token for position, token in enumerate(tokens) if position not in (first, second))
    yield from map("".join, _shorter(value))
    for character in dict.fromkeys(value):
        if character in unusual.CHARACTERS:
            for other in ["a", *_more_familiar(character, unusual.CHARACTERS)]:
                yield value.replace(character, other)


def _more_familiar(value: T, by_familiarity: list[T]) -> list[T]:
    """So that a fault which shows for every kind of white space is always told with a tab."""
    return by_familiarity[: by_familiarity.index(value)] if value in by_familiarity else []
