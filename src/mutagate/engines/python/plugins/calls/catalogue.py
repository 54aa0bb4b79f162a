"""The functions, classes and constants of the port's modules, under the names by which a test would reach them."""

from __future__ import annotations

import builtins
import enum
import functools
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

OPERATORS = {
    "__getitem__": "{}[{}]",
    "__setitem__": "{}[{}] = {}",
    "__delitem__": "del {}[{}]",
    "__contains__": "{1} in {0}",
    "__len__": "len({})",
    "__iter__": "iter({})",
    "__bool__": "bool({})",
    "__str__": "str({})",
    "__int__": "int({})",
    "__neg__": "-{}",
    **{f"__{name}__": f"{{}} {sign} {{}}" for name, sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<="}.items()},
    **{f"__{name}__": f"{{}} {sign} {{}}" for name, sign in {"gt": ">", "ge": ">=", "add": "+", "sub": "-"}.items()},
    **{f"__{name}__": f"{{}} {sign} {{}}" for name, sign in {"mul": "*", "and": "&", "or": "|", "mod": "%"}.items()},
}
_BUILT_INS = ("int", "float", "str", "bytes", "bool", "list", "tuple", "dict", "set", "len", "abs", "sorted", "repr")


class Name(NamedTuple):
    """An expression for something, and the module that it needs imported."""

    code: str
    module: str

    @property
    def is_public(self) -> bool:
        return not any(part.startswith("_") for part in self.code.split("."))


class Entry(NamedTuple):
    """Something that can be called."""

    key: str
    name: Name
    style: str  # function, constructor, class method, method, property, or the template of an operator
    function: FunctionType  # without its decorators
    owner: type | None

    @property
    def takes_a_receiver(self) -> bool:
        return self.style not in ("function", "constructor", "class method")


def key_of(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


class Catalogue:
    """Of those of the port's modules that are imported."""

    def __init__(self, module_names: list[str]) -> None:
        self._module_names = set(module_names)
        self.names = {id(getattr(builtins, name)): Name(name, "") for name in _BUILT_INS}
        self.entries: dict[str, Entry] = {}
        self.by_code: dict[CodeType, Entry] = {}
        self.constructors: dict[type, Entry] = {}
        imported = [sys.modules[name] for name in module_names if name in sys.modules]
        members = [member for module in imported for member in _members_of(module)]
        for name, value in sorted(members, key=lambda item: (not item[0].is_public, item[0].code.count("."), item[0])):
            if id(value) not in self.names and self._is_ours(value):
                self._add(name, value)

    def port_classes(self, cls: type) -> list[type]:
        """Those among the class and its bases, the nearest first."""
        return [base for base in cls.__mro__ if base.__module__ in self._module_names and id(base) in self.names]

    def _is_ours(self, value: object) -> bool:
        if isinstance(_unwrapped(value), (type, FunctionType)):
            return _unwrapped(value).__module__ in self._module_names
        return type(value).__module__ in self._module_names

    def _add(self, name: Name, value: Any) -> None:
        self.names[id(value)] = name
        function = _unwrapped(value)
        if isinstance(value, type):
            self._add_class(name, value)
        elif isinstance(function, FunctionType):
            self._add_entry(Entry(f"{function.__module__}.{function.__qualname__}", name, "function", function, None))

    def _add_class(self, name: Name, cls: type) -> None:
        if issubclass(cls, enum.Enum):
            for member in cls:
                self.names[id(member)] = Name(f"{name.code}.{member.name}", name.module)
        elif not inspect.isabstract(cls):
            makers = [_unwrapped(inspect.getattr_static(cls, special)) for special in ("__init__", "__new__")]
            maker = next((maker for maker in makers if isinstance(maker, FunctionType)), _takes_nothing)
            assert isinstance(maker, FunctionType)
            self.constructors[cls] = Entry(key_of(cls), name, "constructor", maker, cls)
            self._add_entry(self.constructors[cls])
        for attribute, member in vars(cls).items():
            function, style = _unwrapped(member), _style_of(attribute, member)
            if style and isinstance(function, FunctionType):
                own_name = Name(f"{name.code}.{attribute}", name.module)
                self._add_entry(Entry(f"{key_of(cls)}.{attribute}", own_name, style, function, cls))

    def _add_entry(self, entry: Entry) -> None:
        self.entries[entry.key] = entry
        self.by_code.setdefault(entry.function.__code__, entry)


def _members_of(module: ModuleType) -> Iterator[tuple[Name, object]]:
    """None where a package has put something else under the module's name, so that no expression leads to it."""
    top, *inner = module.__name__.split(".")
    if functools.reduce(lambda outer, name: getattr(outer, name, None), inner, sys.modules.get(top)) is module:
        for attribute, value in list(vars(module).items()):
            if attribute.isidentifier() and not attribute.startswith("__"):
                yield Name(f"{module.__name__}.{attribute}", module.__name__), value


def _style_of(attribute: str, member: object) -> str | None:
    if attribute.startswith("__") or "__" in attribute.lstrip("_"):  # the second is a mangled name
        return "method" if attribute == "__call__" else OPERATORS.get(attribute)
    if isinstance(member, (property, functools.cached_property)):
        return "property"
    if isinstance(member, classmethod):
        return "class method"
    return "function" if isinstance(member, staticmethod) else "method"


def _unwrapped(member: Any) -> Any:
    if isinstance(member, type):
        return member
    for kind, attribute in ((property, "fget"), (functools.cached_property, "func"), (classmethod, "__func__")):
        if isinstance(member, kind):
            member = getattr(member, attribute)
    if isinstance(member, staticmethod):
        member = member.__func__
    while (inner := inspect.getattr_static(member, "__wrapped__", None)) and callable(inner) and inner is not member:
        member = inner
    return member


def _takes_nothing(self: object) -> None:
    """Stands for the constructor of a class that has none of its own."""
