"""Calls into a port, as data that is the same for every language."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from msgspec import Struct, structs


class Literal(Struct, frozen=True, tag=True):
    """A value that can be varied."""

    json: str
    wrapper: str = ""  # what the language makes of it, where JSON has no such type


class Result(Struct, frozen=True, tag=True):
    """What an earlier call returned."""

    call: int
    index: int = 0


class Constant(Struct, frozen=True, tag=True):
    """An expression that is never varied, such as a member of an enum."""

    code: str
    module: str = ""  # that it needs imported


class Composite(Struct, frozen=True, tag=True):
    """A collection that is not plain data. The template has a `{}` for each part."""

    template: str
    parts: "tuple[Value, ...]"


Value = Literal | Result | Constant | Composite


class Argument(Struct, frozen=True):
    """A value for a parameter. A receiver is the first argument."""

    name: str
    value: Value


class Call(Struct, frozen=True):
    """A call of the function with this key."""

    function: str
    arguments: tuple[Argument, ...]


Script = tuple[Call, ...]
"""The last call is the one under test, and the others build its arguments."""


class Parameter(Struct):
    """A parameter, with values that its type suggests."""

    name: str
    type: str = ""  # if it takes objects of the port
    samples: list[Value] = []
    is_optional: bool = False
    style: str = ""  # how the language passes it


class Function(Struct, kw_only=True):
    """Something in the port that can be called."""

    key: str
    name: str  # as a call spells it
    parameters: list[Parameter] = []
    makes: list[list[str]] = []  # for each result, the types that it can be passed as
    is_public: bool = True
    is_method: bool = False
    file: str = ""
    line: int = 0  # one that starts inside it
    module: str = ""
    style: str = ""
    problem: str = ""  # why it is never called


class RecordedCall(Struct):
    """A call that a test made. Each `Result` in it counts the recorded calls."""

    call: Call
    made: list[list[str]] = []
    failed: bool = False
    problem: str = ""  # why it is not to be repeated


class Hole(NamedTuple):
    """A literal in a script."""

    position: int  # among the script's literals
    field: str  # its function and parameter
    literal: Literal

    @property
    def value(self) -> Any:
        return json.loads(self.literal.json)


def leaves_of(value: Value) -> Iterator[Value]:
    if isinstance(value, Composite):
        for part in value.parts:
            yield from leaves_of(part)
    else:
        yield value


def results_used_by(call: Call) -> list[Result]:
    return [leaf for argument in call.arguments for leaf in leaves_of(argument.value) if isinstance(leaf, Result)]


def holes_of(script: Script) -> list[Hole]:
    holes: list[Hole] = []
    for call in script:
        for argument in call.arguments:
            for leaf in leaves_of(argument.value):
                if isinstance(leaf, Literal):
                    holes.append(Hole(len(holes), f"{call.function} {argument.name}", leaf))
    return holes


def with_hole_filled(script: Script, hole: Hole, value: Any) -> Script:
    position = -1

    def filled(leaf: Value) -> Value:
        nonlocal position
        if not isinstance(leaf, Literal):
            return leaf
        position += 1
        return structs.replace(leaf, json=json.dumps(value)) if position == hole.position else leaf

    return tuple(_with_leaves_replaced(call, filled) for call in script)


def renumbered(call: Call, new_number: Callable[[int], int]) -> Call:
    def moved(leaf: Value) -> Value:
        return Result(new_number(leaf.call), leaf.index) if isinstance(leaf, Result) else leaf

    return _with_leaves_replaced(call, moved)


def joined(first: Script, second: Script) -> Script:
    return (*first, *(renumbered(call, lambda number: number + len(first)) for call in second))


def without_call(script: Script, removed: int) -> Script | None:
    """None if a later call needs its result."""
    if len(script) == 1 or any(result.call == removed for call in script for result in results_used_by(call)):
        return None
    kept = script[:removed] + script[removed + 1 :]
    return tuple(renumbered(call, lambda number: number - (number > removed)) for call in kept)


def with_arguments(script: Script, position: int, arguments: list[Argument]) -> Script:
    return (*script[:position], Call(script[position].function, tuple(arguments)), *script[position + 1 :])


def size_of(script: Script) -> int:
    """About how much there is to read."""
    arguments = sum(len(call.arguments) for call in script)
    return 20 * len(script) + 5 * arguments + sum(len(hole.literal.json) for hole in holes_of(script))


def _with_leaves_replaced(call: Call, replace: Callable[[Value], Value]) -> Call:
    def replaced(value: Value) -> Value:
        if isinstance(value, Composite):
            return Composite(value.template, tuple(map(replaced, value.parts)))
        return replace(value)

    return Call(call.function, tuple(Argument(item.name, replaced(item.value)) for item in call.arguments))
