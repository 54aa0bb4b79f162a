"""Describing a function to the search: its parameters, and values that their types suggest."""

from __future__ import annotations

import dis
import enum
import inspect
import json
import os
import re
from typing import Any

from .catalogue import OPERATORS, Catalogue, Entry, key_of
from .values import Encoder, Unbuildable

_STYLES = {
    inspect.Parameter.POSITIONAL_ONLY: "positional",
    inspect.Parameter.POSITIONAL_OR_KEYWORD: "",
    inspect.Parameter.KEYWORD_ONLY: "keyword",
    inspect.Parameter.VAR_POSITIONAL: "*",
    inspect.Parameter.VAR_KEYWORD: "**",
}
_SCALARS: dict[str, list[Any]] = {
    "int": [0, 1, 2],
    "float": [0.0, 1.5],
    "str": ["a", ""],
    "bytes": [b"a"],
    "bool": [True, False],
    "None": [None],
    "Optional": [None],
}
_OF_ANY_TYPE = ["a", 1, True]
_SEQUENCE = re.compile(r"(?:list|List|Sequence|Iterable|Collection|tuple|Tuple|set|Set)\[(.*)\]")
_MAPPING = re.compile(r"(?:dict|Dict|Mapping)\[.*\]")


def parameters_of(entry: Entry) -> list[inspect.Parameter]:
    """With the receiver, but not the class or the new object."""
    parameters = list(inspect.signature(entry.function, follow_wrapped=False).parameters.values())
    if entry.style in OPERATORS.values():
        return parameters[: entry.style.count("{")]
    is_bound = entry.style in ("constructor", "class method")
    return parameters[1:] if is_bound and parameters and _STYLES[parameters[0].kind] != "*" else parameters


def described(entry: Entry, catalogue: Catalogue, root: str) -> dict[str, Any]:
    function, code = entry.function, entry.function.__code__
    parameters = [_described_parameter(parameter, entry, catalogue) for parameter in parameters_of(entry)]
    if entry.takes_a_receiver and parameters and entry.owner:
        parameters[0] = {"name": parameters[0]["name"], "type": key_of(entry.owner), "style": "receiver"}
    made = entry.owner if entry.style == "constructor" else _class_named(_annotation_of(function), entry, catalogue)
    problem = ""
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        problem = "it is asynchronous"
    elif entry.takes_a_receiver and not parameters:
        problem = "it takes no receiver"
    lines = [line for _, line in dis.findlinestarts(code) if line]
    return {
        "key": entry.key,
        "name": entry.name.code,
        "module": entry.name.module,
        "style": entry.style,
        "parameters": parameters,
        "makes": [list(map(key_of, catalogue.port_classes(made))) if made else []],
        "is_public": _is_public(entry),
        "is_method": entry.takes_a_receiver,
        "file": os.path.relpath(os.path.realpath(code.co_filename), root),
        "line": max(lines, default=code.co_firstlineno),
        "problem": problem,
    }


def _is_public(entry: Entry) -> bool:
    """A method is as public as its own name, since its object may come from anywhere."""
    if not entry.takes_a_receiver:
        return entry.name.is_public
    attribute = entry.name.code.rpartition(".")[2]
    return attribute.endswith("__") or not attribute.startswith("_")


def _described_parameter(parameter: inspect.Parameter, entry: Entry, catalogue: Catalogue) -> dict[str, Any]:
    style = _STYLES[parameter.kind]
    annotation = _annotation_of(entry.function, parameter.name)
    cls = _class_named(annotation, entry, catalogue)
    values = list(cls) if cls and issubclass(cls, enum.Enum) else _values_of_type(annotation)
    has_default = parameter.default is not parameter.empty
    if has_default and parameter.default is not None:
        values += [not parameter.default] if isinstance(parameter.default, bool) else [parameter.default]
    if not values and not cls and annotation.rpartition(".")[2] in ("", "Any", "object"):
        values = list(_OF_ANY_TYPE)
    if style == "*":
        values = [(value,) for value in values]
    elif style == "**":
        values = []
    samples = []
    for value in values:
        try:
            samples.append(Encoder(catalogue).encoded(value))
        except Unbuildable:
            continue
    return {
        "name": parameter.name,
        "type": key_of(cls) if cls and not style.startswith("*") else "",
        "samples": list({json.dumps(sample): sample for sample in samples}.values()),
        "is_optional": has_default or style.startswith("*"),
        "style": style,
    }


def _annotation_of(function: Any, name: str = "return") -> str:
    try:
        annotation = function.__annotations__.get(name, "")
    except NameError:  # from Python 3.14 on, they are evaluated here
        return ""
    return annotation.__name__ if type(annotation) is type else str(annotation)


def _class_named(annotation: str, entry: Entry, catalogue: Catalogue) -> type | None:
    """The class of the port that an annotation names outside any collection."""
    for word in re.findall(r"\w+", _MAPPING.sub("", _SEQUENCE.sub("", annotation))):
        cls = entry.owner if word == "Self" else inspect.unwrap(entry.function).__globals__.get(word)
        if isinstance(cls, type) and catalogue.port_classes(cls)[:1] == [cls]:
            return cls
    return None


def _values_of_type(annotation: str) -> list[Any]:
    values: list[Any] = []
    if "Callable" in annotation:
        return values
    if _MAPPING.search(annotation):
        values += [{}, {"a": "b"}]
    elif sequence := _SEQUENCE.search(annotation):
        values += [[item] for item in _values_of_type(sequence[1])[:2]] or [[]]
    if choices := re.search(r"Literal\[(.*?)\]", annotation):
        values += re.findall(r"""['"](.*?)['"]""", choices[1])
    for word in re.findall(r"\w+", _MAPPING.sub("", _SEQUENCE.sub("", annotation))):
        values += _SCALARS.get(word, [])
    return values
