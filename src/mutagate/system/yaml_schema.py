"""Converting YAML to typed structs, with errors that name the line and the fix."""

import difflib
import re
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from mutagate.system.errors import Code, MutagateError
from mutagate.system.yaml_nodes import QUOTE_IT, Node

T = TypeVar("T")


class StrictStruct(Struct, forbid_unknown_fields=True, kw_only=True):
    """A mapping in a file that people write, where an unknown key is an error."""


class _Location(NamedTuple):
    """The place in a file that a validation error is about."""

    node: Node
    key: str
    expected: Any  # msgspec's description of the type that belongs there


def convert(data: Any, shape: type[T], root: Node, path: Path) -> T:
    """`data`, taken from `root`, as `shape`; or an error with the line at fault."""
    try:
        return msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError as error:
        problem, _, json_path = str(error).partition(" - at `$")
    location = _locate(root, shape, json_path)
    node = location.node
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        key = unknown[1]
        valid = [field.encode_name for field in getattr(location.expected, "fields", ())]
        line = node.fields.get(key, node).line
        raise MutagateError(Code.UNKNOWN_KEY, f"{path}:{line}: unknown key `{key}`. {suggest(key, valid)}")
    if missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        message = f'{path}:{node.line}: `{missing[1]}` is missing or blank. Add it, as in {missing[1]}: "...".'
        raise MutagateError(Code.MISSING_KEY, message)
    raise MutagateError(Code.INVALID_VALUE, f"{path}:{node.line}: {_explain_wrong_value(problem, location)}")


def suggest(word: str, valid: list[str]) -> str:
    close = difflib.get_close_matches(word.lower(), valid, n=1, cutoff=0)
    if not close:
        return "Remove it."
    return f"Did you mean `{close[0]}`?"


def _explain_wrong_value(problem: str, location: _Location) -> str:
    key = location.key
    if choices := getattr(location.expected, "values", None):
        return f"`{key}` cannot be `{location.node.as_text()}`. Use one of: {', '.join(map(str, choices))}."
    if problem.startswith("Expected `str"):
        return f"`{key}` takes text. {QUOTE_IT}"
    if problem.startswith("Expected `array"):
        return f"`{key}` takes a list here. Write it in brackets, as in [first, second]."
    if problem.startswith("Expected `bool"):
        return f"`{key}` must be true or false."
    if problem.startswith("Expected"):
        return f"`{key}`: {problem.replace('`object', '`mapping').replace('`str`', 'text')}. Correct the value."
    return problem


def _locate(root: Node, shape: type, json_path: str) -> _Location:
    """Follows a path such as `.entries[2].kind` through the nodes and the type together."""
    node = root
    last_key = ""
    expected = msgspec.inspect.type_info(shape)
    for key, index in re.findall(r"\.(\w+)|\[(\d+|\.\.\.)\]", json_path):
        expected = _inner_type(_without_none(expected), key)
        if key and isinstance(node.value, dict):
            node = node.value.get(key, node)
            last_key = key
        elif index.isdigit() and isinstance(node.value, list):
            node = node.value[int(index)]
    return _Location(node, last_key, _without_none(expected))


def _without_none(type_info: Any) -> Any:
    if isinstance(type_info, msgspec.inspect.UnionType):
        return type_info.types[0]
    return type_info


def _inner_type(type_info: Any, key: str) -> Any:
    if not key:
        return getattr(type_info, "item_type", None) or getattr(type_info, "value_type", None)
    for field in getattr(type_info, "fields", ()):
        if field.encode_name == key:
            return field.type
    return None
