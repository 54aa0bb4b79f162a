"""Making an input as small as it can be while it still shows what it showed."""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

from mutagate.parity.generation import Corpus, Slot, slots_of, with_value

_MOST_SECONDS = 20
_MOST_SIMPLER_VALUES = 3


def shrunk(value: Any, still_shows_it: Callable[[Any], bool], corpus: Corpus) -> Any:
    """Lists lose items. Other values only become simpler ones of the corpus, so that the input stays a sensible one."""
    deadline = time.monotonic() + _MOST_SECONDS
    while True:
        for candidate in _smaller(value, corpus):
            if time.monotonic() > deadline:
                return value
            if still_shows_it(candidate):
                value = candidate
                break
        else:
            return value


def _smaller(whole: Any, corpus: Corpus) -> Iterator[Any]:
    slots = list(slots_of(whole))
    for slot in slots:
        if isinstance(slot.value, list):
            for shorter in _shorter(slot.value):
                yield with_value(whole, slot.path, shorter)
    for slot in slots:
        if isinstance(slot.value, int | float | str):
            for simpler in _simpler(slot, corpus):
                yield with_value(whole, slot.path, simpler)


def _shorter(items: list[Any]) -> Iterator[list[Any]]:
    """Without all of them, without each half, and so on down to each single item."""
    size = len(items)
    while size:
        for start in range(0, len(items), size):
            yield items[:start] + items[start + size :]
        size //= 2


def _simpler(slot: Slot, corpus: Corpus) -> list[Any]:
    known = {value for value in corpus.values.get(slot.field, []) if type(value) is type(slot.value)}
    simplest = sorted(known, key=_complexity)[:_MOST_SIMPLER_VALUES]
    return [value for value in simplest if _complexity(value) < _complexity(slot.value)]


def _complexity(value: Any) -> tuple[int, str]:
    text = json.dumps(value)
    return len(text), text
