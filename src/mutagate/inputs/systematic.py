"""The inputs that are always worth a try, simplest first. Each differs from an example in one value."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from mutagate.inputs import unusual
from mutagate.inputs.examples import Examples, tokens_of
from mutagate.inputs.slots import Field, is_number, with_value

T = TypeVar("T")

_COMMON_TOKENS = 10
_LONGEST_SEQUENCE = 5
_MOST_EDITED_TEXTS = 30
_MOST_EDITED_TOKENS = 40


def systematic_inputs(examples: Examples) -> Iterator[Any]:
    series = []
    for field, (whole, slot) in examples.simplest.items():
        for values in _series_for(examples, field, slot.value):
            series.append(map(with_value, itertools.repeat(whole), itertools.repeat(slot.path), values))
    return in_turns(series)


def in_turns(series: Iterable[Iterator[T]]) -> Iterator[T]:
    """One item of each, and so on until all have ended."""
    unfinished = list(series)
    while unfinished:
        for items in list(unfinished):
            try:
                yield next(items)
            except StopIteration:
                unfinished.remove(items)


def _series_for(examples: Examples, field: Field, value: Any) -> list[Iterable[Any]]:
    if is_number(value):
        return [unusual.numbers_like(value)]
    if not isinstance(value, str):
        return []
    common = examples.vocabulary(field)[:_COMMON_TOKENS]
    texts = examples.texts(field)[:_MOST_EDITED_TEXTS]
    return [_token_sequences(common), _with_unusual_characters(common, texts), _with_one_token_edited(texts)]


def _token_sequences(common: list[str]) -> Iterator[str]:
    """Where the examples have blanks, each sequence comes with and without them between its tokens."""
    separators = ("", " ") if " " in common else ("",)
    yield ""
    yield from common
    tokens = [token for token in common if token != " "]
    for length in range(2, _LONGEST_SEQUENCE + 1):
        for sequence in itertools.product(tokens, repeat=length):
            for separator in separators:
                yield separator.join(sequence)


def _with_unusual_characters(common: list[str], texts: list[str]) -> Iterator[str]:
    yield from unusual.CHARACTERS
    with_blank = next((text for text in texts if " " in text), "")
    for character in unusual.CHARACTERS:
        yield with_blank.replace(" ", character, 1)
        for token in [*common, *texts[:2]]:
            yield token + character
            yield character + token


def _with_one_token_edited(texts: list[str]) -> Iterator[str]:
    for text in texts:
        tokens = tokens_of(text)
        for position, token in enumerate(tokens[:_MOST_EDITED_TOKENS]):
            before, after = "".join(tokens[:position]), "".join(tokens[position + 1 :])
            yield before + after
            yield before + token + token + after
            if token.isdecimal():
                yield from (f"{before}{number}{after}" for number in (0, -1, f"0{token}", 2**31, 2**53 + 1, 2**63))
