"""What a test could assert of a value or an error, using only public names. search/caller.py has the same type."""

from __future__ import annotations

import argparse
import builtins
import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sized
from types import MemberDescriptorType, SimpleNamespace
from typing import Any

from .catalogue import Catalogue
from .source_code import NotPlain, literal

Fact = dict[str, Any]

_DEEPEST = 2
_MOST_ITEMS = 30
_MOST_OBJECTS = 3
_MOST_ATTRIBUTES = 25


def facts_about_an_error(error: BaseException, catalogue: Catalogue) -> Iterator[Fact]:
    yield {"probe": "error", "value": _name_of_class(type(error), catalogue)}
    for name, value in sorted(vars(error).items()):
        if not name.startswith("_"):
            for fact in facts_about(f"error.{name}", value, catalogue, _DEEPEST):
                is_a_message = fact["probe"].startswith("str(") or (isinstance(value, str) and " " in value)
                yield fact | {"is_wording": is_a_message}
    yield from _wording("str(error)", lambda: str(error))


def facts_about(probe: str, value: Any, catalogue: Catalogue, depth: int = 0) -> Iterator[Fact]:
    try:
        yield {"probe": probe, "value": literal(value), "compared": literal(value, for_comparing=True)}
    except NotPlain:
        if name := catalogue.names.get(id(value)):
            yield {"probe": probe, "value": name.code, "type": "identity"}
        elif depth <= _DEEPEST:
            yield from _facts_about_an_object(probe, value, catalogue, depth + 1)


def _facts_about_an_object(probe: str, value: Any, catalogue: Catalogue, depth: int) -> Iterator[Fact]:
    classes = catalogue.port_classes(type(value))
    for inner_probe, read in _views_of(probe, value, classes, depth):
        with contextlib.suppress(Exception):  # a view that fails is one that a test cannot use
            yield from list(facts_about(inner_probe, read(), catalogue, depth))
    if classes:
        yield {"probe": f"type({probe})", "value": _name_of_class(type(value), catalogue), "type": "identity"}
    else:
        yield {"probe": f"{probe} is not None", "value": "True"}
    if any("__repr__" in vars(cls) for cls in classes):
        yield from _wording(f"repr({probe})", lambda: repr(value))


def _views_of(probe: str, value: Any, classes: list[type], depth: int) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each is a probe, and what it gives."""
    if isinstance(value, Iterator):
        if depth == 1:
            yield f"list({probe})", lambda: _all_of(value)
        return
    if any("__str__" in vars(cls) for cls in classes) or (isinstance(value, str) and type(value) is not str):
        yield f"str({probe})", lambda: str(value)
    yield from _views_of_a_collection(probe, value)
    if isinstance(value, Sized):
        yield f"len({probe})", lambda: len(value)
    for name in _public_attributes(value, classes)[:_MOST_ATTRIBUTES]:
        yield f"{probe}.{name}", functools.partial(getattr, value, name)
    if isinstance(value, Mapping) and type(value) is not dict:  # last, since reading a cache may reorder it
        yield f"dict({probe})", lambda: {key: value[key] for key in _all_of(value)}


def _views_of_a_collection(probe: str, value: Any) -> Iterator[tuple[str, Callable[[], Any]]]:
    if type(value) in (list, tuple, dict):
        keys = value if isinstance(value, dict) else range(len(value))
        for key in itertools.islice(keys, _MOST_OBJECTS):
            if type(key) in (str, int):
                yield f"{probe}[{literal(key)}]", functools.partial(value.__getitem__, key)
    elif isinstance(value, Mapping):
        yield f"set({probe})", lambda: set(_all_of(value))
    elif isinstance(value, (list, tuple)):
        yield f"list({probe})", lambda: _all_of(value)


def _all_of(items: Any) -> list[Any]:
    first = list(itertools.islice(items, _MOST_ITEMS + 1))
    if len(first) > _MOST_ITEMS:
        raise NotPlain
    return first


def _public_attributes(value: object, classes: list[type]) -> list[str]:
    has_own_attributes = classes or isinstance(value, (argparse.Namespace, SimpleNamespace))
    names = list(getattr(value, "__dict__", ())) if has_own_attributes else []
    kinds = (property, functools.cached_property, MemberDescriptorType)
    for cls in classes:
        names += [name for name, member in vars(cls).items() if isinstance(member, kinds)]
    return [name for name in dict.fromkeys(names) if name.isidentifier() and not name.startswith("_")]


def _wording(probe: str, read: Callable[[], str]) -> Iterator[Fact]:
    with contextlib.suppress(Exception):
        yield {"probe": probe, "value": literal(read()[:300]), "is_wording": True}


def _name_of_class(cls: type, catalogue: Catalogue) -> str:
    """Or of its nearest base that has one."""
    for base in cls.__mro__:
        if name := catalogue.names.get(id(base)):
            return name.code
        if getattr(builtins, base.__name__, None) is base:
            return str(base.__name__)
    raise AssertionError("every class has `object` among its bases")
