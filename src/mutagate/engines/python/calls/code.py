"""A script as Python statements. What the search runs is the text that a test then has."""

import json
import keyword
import re
from collections.abc import Collection, Mapping
from typing import Any

from mutagate.engines.python.plugins.calls.source_code import quoted
from mutagate.search.scripts import (
    Argument,
    Call,
    Composite,
    Constant,
    Function,
    Literal,
    Result,
    Script,
    Value,
    leaves_of,
    results_used_by,
)

RESULT = "result"
_TAKEN_NAMES = {RESULT, "error", "raised", "self", "pytest", "unittest", "list", "dict", "set", "str", "len", "type"}
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class ScriptCode:
    """`named_arguments` are those of the last call that get a variable, to be looked at afterwards. None is all."""

    def __init__(
        self, script: Script, functions: Mapping[str, Function], named_arguments: Collection[str] | None = None
    ) -> None:
        self._functions = functions
        self.modules = _modules_of(script, functions)
        self._taken = _TAKEN_NAMES | {module.partition(".")[0] for module in self.modules}
        self._variables: dict[int, str] = {}
        self.preparation: list[str] = []
        used = {result.call for call in script for result in results_used_by(call)}
        for number, call in enumerate(script[:-1]):
            code = self._call(call, {})
            if number in used:
                self._variables[number] = self._new_variable(_noun_for(functions[call.function]))
                code = f"{self._variables[number]} = {code}"
            self.preparation.append(code)
        hoisted = self._hoist_mutable_arguments(script[-1], named_arguments)
        self.call = self._call(script[-1], hoisted)
        self.has_result = " = " not in functions[script[-1].function].style and not self.call.startswith("del ")
        given = [self._variables[result.call] for result in results_used_by(script[-1])]
        self.observed = list(dict.fromkeys([RESULT] * self.has_result + given + list(hoisted.values())))

    @property
    def statements(self) -> list[str]:
        return [*self.preparation, f"{RESULT} = {self.call}" if self.has_result else self.call]

    def _hoist_mutable_arguments(self, call: Call, wanted: Collection[str] | None) -> dict[str, str]:
        hoisted = {}
        styles = {parameter.name: parameter.style for parameter in self._functions[call.function].parameters}
        for argument in call.arguments:
            code = self._value(argument.value)
            if code.startswith(("[", "{")) and not styles[argument.name].startswith("*"):
                variable = self._new_variable(argument.name)
                if wanted is None or variable in wanted:
                    hoisted[argument.name] = variable
                    self.preparation.append(f"{variable} = {code}")
        return hoisted

    def _new_variable(self, noun: str) -> str:
        name, number = noun, 1
        while name in self._taken or keyword.iskeyword(name):
            number += 1
            name = f"{noun}_{number}"
        self._taken.add(name)
        return name

    def _call(self, call: Call, hoisted: Mapping[str, str]) -> str:
        function = self._functions[call.function]
        given = {argument.name: argument for argument in call.arguments}
        words = []
        is_positional = True
        for parameter in function.parameters:
            if parameter.name not in given:
                is_positional = False
                continue
            code = hoisted.get(parameter.name) or self._value(given[parameter.name].value)
            if parameter.style.startswith("*"):
                words += self._spread(given[parameter.name], parameter.style, code)
            elif is_positional and self._is_passed_by_position(function, parameter.name, given):
                words.append(code)
            else:
                is_positional = False
                words.append(f"{parameter.name}={code}")
        return _spelt(function, words)

    def _is_passed_by_position(self, function: Function, name: str, given: Collection[str]) -> bool:
        """An optional argument reads better with its name, but cannot have it before `*args`."""
        [parameter] = [parameter for parameter in function.parameters if parameter.name == name]
        has_more = any(other.style == "*" and other.name in given for other in function.parameters)
        if parameter.style == "keyword":
            return False
        return has_more or parameter.style == "positional" or not parameter.is_optional or "{" in function.style

    def _spread(self, argument: Argument, stars: str, code: str) -> list[str]:
        value = argument.value
        if stars == "*" and isinstance(value, Composite):
            return list(map(self._value, value.parts))
        content = json.loads(value.json) if isinstance(value, Literal) else None
        if stars == "*" and isinstance(content, list):
            return list(map(_plain, content))
        if isinstance(content, dict) and all(key.isidentifier() and not keyword.iskeyword(key) for key in content):
            return [f"{key}={_plain(item)}" for key, item in content.items()]
        return [stars + code]

    def _value(self, value: Value) -> str:
        if isinstance(value, Result):
            return self._variables[value.call]
        if isinstance(value, Constant):
            return value.code
        if isinstance(value, Composite):
            return value.template.format(*map(self._value, value.parts))
        content = json.loads(value.json)
        if value.wrapper == "bytes" and isinstance(content, str):
            return quoted(content.encode("latin-1", "replace"))
        if value.wrapper == "tuple" and isinstance(content, list):
            return f"({_plain(content)[1:-1]}{',' if len(content) == 1 else ''})"
        if value.wrapper == "set" and isinstance(content, list):
            return f"{{{_plain(content)[1:-1]}}}" if content else "set()"
        return _plain(content)


def snake_case(name: str) -> str:
    return re.sub(r"\W+", "_", _WORD_START.sub("_", name)).strip("_").lower()


def _spelt(function: Function, words: list[str]) -> str:
    if not function.is_method:
        return f"{function.name}({', '.join(words)})"
    if "{" in function.style:
        return function.style.format(*words, *["None"] * 2)
    receiver, *others = words
    attribute = function.name.rpartition(".")[2]
    if function.style == "property":
        return f"{receiver}.{attribute}"
    return f"{receiver}{'' if attribute == '__call__' else f'.{attribute}'}({', '.join(others)})"


def _plain(content: Any) -> str:
    if isinstance(content, str):
        return quoted(content)
    if isinstance(content, list):
        return f"[{', '.join(map(_plain, content))}]"
    if isinstance(content, dict):
        return "{" + ", ".join(f"{quoted(key)}: {_plain(item)}" for key, item in content.items()) + "}"
    return repr(content)


def _noun_for(function: Function) -> str:
    made = next((types[0] for types in function.makes if types), function.name)
    return snake_case(made.rpartition(".")[2]) or "value"


def _modules_of(script: Script, functions: Mapping[str, Function]) -> list[str]:
    modules = set()
    for call in script:
        if not functions[call.function].is_method:
            modules.add(functions[call.function].module)
        for argument in call.arguments:
            modules.update(leaf.module for leaf in leaves_of(argument.value) if isinstance(leaf, Constant))
    return sorted(modules - {""})
