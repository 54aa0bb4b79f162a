"""Describing an argument so that it can be built again. search/scripts.py has the same types."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from typing import Any

from .catalogue import Catalogue
from .source_code import NotPlain, literal

_MOST_PARTS = 30
_DEEPEST = 4


class Unbuildable(Exception):
    """The value is one that only the test can make, such as a function of its own."""


class Encoder:
    """`result_for` describes an object that an earlier call has made."""

    def __init__(self, catalogue: Catalogue, result_for: Callable[[object], Any] = lambda _: None) -> None:
        self._catalogue = catalogue
        self._result_for = result_for

    def encoded(self, value: Any, depth: int = 0) -> dict[str, Any]:
        kind = type(value)
        if _is_json(value):
            return {"type": "Literal", "json": json.dumps(value)}
        if kind is bytes:
            return {"type": "Literal", "json": json.dumps(value.decode("latin-1")), "wrapper": "bytes"}
        if kind in (tuple, set) and len(value) <= _MOST_PARTS and all(type(item) in (str, int) for item in value):
            items = list(value) if kind is tuple else sorted(value, key=repr)
            return {"type": "Literal", "json": json.dumps(items), "wrapper": kind.__name__}
        if name := self._catalogue.names.get(id(value)):
            return {"type": "Constant", "code": name.code, "module": name.module}
        if kind in (list, tuple, dict) and len(value) <= _MOST_PARTS and depth < _DEEPEST:
            return self._composite(value, depth + 1)
        return self._result_for(value) or _constant(value)

    def _composite(self, value: Any, depth: int) -> dict[str, Any]:
        if isinstance(value, dict):
            template = "{{" + ", ".join(["{}: {}"] * len(value)) + "}}"
            parts = [part for pair in value.items() for part in pair]
        else:
            places = ", ".join(["{}"] * len(value))
            template = f"[{places}]" if isinstance(value, list) else f"({places}{',' if len(value) == 1 else ''})"
            parts = list(value)
        return {"type": "Composite", "template": template, "parts": [self.encoded(part, depth) for part in parts]}


def _constant(value: object) -> dict[str, Any]:
    try:
        code = literal(value)
    except NotPlain:
        raise Unbuildable from None
    module = type(value).__module__
    return {"type": "Constant", "code": code, "module": "" if module == "builtins" else module}


def _is_json(value: Any, depth: int = 0) -> bool:
    kind = type(value)
    if kind in (list, dict):
        if (
            len(value) > _MOST_PARTS
            or depth >= _DEEPEST
            or (kind is dict and any(type(key) is not str for key in value))
        ):
            return False
        return all(_is_json(item, depth + 1) for item in (value.values() if kind is dict else value))
    if kind is int:
        return bool(value.bit_length() < 200)
    return value is None or kind in (bool, str) or (kind is float and math.isfinite(value))
