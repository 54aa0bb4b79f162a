"""Writing plain values as source code."""

from __future__ import annotations

import datetime
import decimal
import fractions
import math
import uuid
from typing import Any

_MOST_ITEMS = 30
_LONGEST_TEXT = 400
_DEEPEST = 4
# Each of these is built again by its `repr`, once the name of its module is put before it.
_VALUE_TYPES = (datetime.date, datetime.time, datetime.datetime, datetime.timedelta)
_VALUE_TYPES_WITHOUT_MODULE = (decimal.Decimal, fractions.Fraction, uuid.UUID, range)


class NotPlain(Exception):
    """The value has no short literal."""


def quoted(text: str | bytes) -> str:
    """In ASCII and in double quotes, whatever it holds."""
    prefix = "b" if isinstance(text, bytes) else ""
    characters = text.decode("latin-1") if isinstance(text, bytes) else text
    escaped = characters.encode("unicode_escape").decode("ascii")
    if '"' in escaped and "'" not in escaped:
        return f"{prefix}'{escaped}'"
    return prefix + '"' + escaped.replace('"', '\\"') + '"'


def literal(value: Any, *, for_comparing: bool = False, depth: int = 0) -> str:
    """`for_comparing` gives one spelling to values that are equal, such as 1, 1.0 and True."""
    kind = type(value)
    if kind in (str, bytes) and len(value) <= _LONGEST_TEXT:
        return quoted(value)
    if value is None or kind in (bool, int, float):
        return _number(value, for_comparing=for_comparing)
    if kind in (list, tuple, set, frozenset, dict) and len(value) <= _MOST_ITEMS and depth < _DEEPEST:
        return _collection(value, for_comparing=for_comparing, depth=depth + 1)
    if kind in _VALUE_TYPES and getattr(value, "tzinfo", None) is None:
        return repr(value)
    if kind in _VALUE_TYPES and value.tzinfo == datetime.timezone.utc:  # whose best name depends on Python's version
        return f'datetime.{kind.__name__}.fromisoformat("{value.isoformat()}")'
    if kind in _VALUE_TYPES_WITHOUT_MODULE:
        return f"{kind.__module__}.{value!r}".removeprefix("builtins.").replace("'", '"')
    raise NotPlain


def _number(value: float | None, *, for_comparing: bool) -> str:
    if value is None:
        return "None"
    if (isinstance(value, int) and value.bit_length() > 200) or math.isnan(value):
        raise NotPlain
    if math.isinf(value):
        return f'float("{value}")'
    return repr(int(value) if for_comparing and value == int(value) else value)


def _collection(value: Any, *, for_comparing: bool, depth: int) -> str:
    def inner(item: Any) -> str:
        return literal(item, for_comparing=for_comparing, depth=depth)

    if isinstance(value, dict):
        pairs = [f"{inner(key)}: {inner(item)}" for key, item in value.items()]
        return "{" + ", ".join(sorted(pairs) if for_comparing else pairs) + "}"
    items = list(map(inner, value))
    if isinstance(value, list):
        return f"[{', '.join(items)}]"
    if isinstance(value, tuple):
        return f"({', '.join(items)}{',' if len(items) == 1 else ''})"
    return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
