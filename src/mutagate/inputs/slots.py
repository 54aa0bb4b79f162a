"""The values inside an input."""

import copy
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

Path = tuple[str | int, ...]
Field = tuple[str, ...]  # a path with `*` for each index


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


def complexity(value: Any) -> tuple[int, str]:
    """A key that sorts the simplest values first."""
    text = json.dumps(value)
    return len(text), text
