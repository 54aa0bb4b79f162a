"""Comparing JSON values, and the references and expectations in a scenario. Drivers do none of this."""

import json
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from mutagate.record.schema import Difference

ABSENT = object()

_REFERENCE = re.compile(r"\$\{([^}.]+)\.?([^}]*)\}")
_TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def _ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda actual, bound: _type(actual) == _type(bound) == "number" and compare(actual, bound)


_CHECKS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": lambda actual, wanted: equal(actual, wanted),
    "$ne": lambda actual, unwanted: not equal(actual, unwanted),
    "$gt": _ordering(operator.gt),
    "$ge": _ordering(operator.ge),
    "$lt": _ordering(operator.lt),
    "$le": _ordering(operator.le),
    "$type": lambda actual, name: _type(actual) == name,
    "$present": lambda actual, wanted: (actual is not ABSENT) == wanted,
    "$matches": lambda actual, pattern: isinstance(actual, str) and re.search(pattern, actual) is not None,
}


def equal(first: Any, second: Any, volatile: Sequence[str] = ()) -> bool:
    return repr(first) == repr(second) or next(differences(first, second, "", volatile), None) is None


def differences(
    expected: Any, actual: Any, source: str, volatile: Sequence[str] = (), path: tuple[str, ...] = ()
) -> Iterator[Difference]:
    """By field path. `true` is not `1`, and a missing field is not `null`; `1` is `1.0`, as in JSON."""
    if expected is not ABSENT and actual is not ABSENT and any(_is_at(path, pattern) for pattern in volatile):
        return
    if _type(expected) == _type(actual) and isinstance(expected, dict | list):
        left, right = _children(expected), _children(actual)
        for key in left | right:
            yield from differences(left.get(key, ABSENT), right.get(key, ABSENT), source, volatile, (*path, key))
    elif _type(expected) != _type(actual) or expected != actual:
        yield Difference(".".join(path), shown(expected), shown(actual), source)


def unmet(checks: Mapping[str, Any], observed: Any, source: str) -> Iterator[Difference]:
    """One difference for each field whose check fails."""
    for path, wanted in checks.items():
        actual = lookup(observed, path)
        tests = wanted if _is_check(wanted) else {"$eq": wanted}
        if not all(_CHECKS[name](actual, argument) for name, argument in tests.items()):
            yield Difference(path, shown(wanted), shown(actual), source)


def resolved(value: Any, observations: Mapping[str, Any]) -> Any:
    """`value` with each ${step.path} filled in. Raises KeyError with a reference whose field was not observed."""
    if isinstance(value, dict):
        return {key: resolved(item, observations) for key, item in value.items()}
    if isinstance(value, list):
        return [resolved(item, observations) for item in value]
    if not isinstance(value, str):
        return value

    def referred(reference: re.Match[str]) -> Any:
        observed = lookup(observations[reference[1]], reference[2])
        if observed is ABSENT:
            raise KeyError(reference[0])
        return observed

    def referred_as_text(reference: re.Match[str]) -> str:
        observed = referred(reference)
        return observed if isinstance(observed, str) else json.dumps(observed)

    if whole := _REFERENCE.fullmatch(value):
        return referred(whole)
    return _REFERENCE.sub(referred_as_text, value)


def reference_problem(value: Any, earlier: Sequence[str]) -> str | None:
    """What is wrong with the references in a step, before anything runs."""
    if isinstance(value, str):
        for reference in _REFERENCE.finditer(value):
            if reference[1] not in earlier:
                return f"no earlier step is named `{reference[1]}`. Give that step a `name`."
    for child in _children(value).values():
        if problem := reference_problem(child, earlier):
            return problem
    return None


def expectations_problem(expectations: Iterable[Any]) -> str | None:
    """What is wrong with the values of `must` and `should`. Only there does a `$` key mean a check."""
    for wanted in expectations:
        if _is_check(wanted) and (problem := _check_problem(wanted)):
            return problem
    return None


def _check_problem(check: dict[str, Any]) -> str | None:
    for name in check:
        if name not in _CHECKS:
            return f"unknown check `{name}`. Use one of: {', '.join(_CHECKS)}."
    try:
        re.compile(check.get("$matches", ""))
    except (re.error, TypeError) as error:
        return f"`$matches` takes a regular expression: {error}."
    return None


def lookup(value: Any, path: str) -> Any:
    for key in filter(None, path.split(".")):
        value = _children(value).get(key, ABSENT)
    return value


def shown(value: Any) -> str:
    return "absent" if value is ABSENT else json.dumps(value)[:2000]


def _is_check(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and all(key.startswith("$") for key in value)


def _children(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(index): item for index, item in enumerate(value)}
    return value if isinstance(value, dict) else {}


def _type(value: Any) -> str:
    return _TYPES.get(type(value), "absent")


def _is_at(path: tuple[str, ...], pattern: str) -> bool:
    keys = pattern.split(".")
    return len(keys) == len(path) and all(key in ("*", part) for key, part in zip(keys, path, strict=True))
