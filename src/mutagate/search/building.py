"""Making a call of any function, from the types of its parameters and from what the tests pass."""

import random
from collections import defaultdict
from collections.abc import Mapping

from mutagate.search.scripts import (
    Argument,
    Call,
    Function,
    Parameter,
    RecordedCall,
    Result,
    Script,
    Value,
    joined,
    leaves_of,
    size_of,
)

_MOST_KNOWN_VALUES = 100
_DEEPEST = 3


class CannotBuild(Exception):
    """A function cannot be called. The message says why."""


class Builder:
    """Knows which values each parameter has been given, and which scripts make each type."""

    def __init__(self, functions: Mapping[str, Function], recorded: list[RecordedCall], seeds: list[Script]) -> None:
        self.functions = functions
        self.unsafe = {item.call.function: item.problem for item in recorded if item.problem}
        self._made = {key: [set(types) for types in function.makes] for key, function in functions.items()}
        for item in recorded:
            for known, seen in zip(self._made.get(item.call.function, ()), item.made, strict=False):
                known.update(seen)
        self._passed: dict[tuple[str, str], dict[Value, None]] = defaultdict(dict)
        self._seeds_making: dict[str, list[Script]] = defaultdict(list)
        for seed in sorted(seeds, key=size_of):
            self._learn_from(seed)
        self._makers: dict[str, list[Function]] = defaultdict(list)
        self.methods: dict[str, list[Function]] = defaultdict(list)
        for function in functions.values():
            if function.is_public and not function.problem:
                for name in sorted(set().union(*self._made[function.key])):
                    self._makers[name].append(function)
                if function.is_method:
                    self.methods[function.parameters[0].type].append(function)

    def types_in(self, script: Script) -> list[str]:
        return sorted({name for call in script for types in self._made[call.function] for name in types})

    def with_call(self, script: Script, function: Function, chance: random.Random, depth: int = 0) -> Script:
        """The script, followed by a call of the function and by all that this needs."""
        if problem := function.problem or self.unsafe.get(function.key):
            raise CannotBuild(problem)
        arguments = []
        for parameter in function.parameters:
            if not parameter.is_optional:
                script, value = self.value_for(script, function, parameter, chance, depth)
                arguments.append(Argument(parameter.name, value))
        return (*script, Call(function.key, tuple(arguments)))

    def value_for(
        self, script: Script, function: Function, parameter: Parameter, chance: random.Random, depth: int = 0
    ) -> tuple[Script, Value]:
        """With the script that has made it."""
        passed_here = list(self._passed.get((function.key, parameter.name), ()))
        passed_elsewhere = list(self._passed.get((parameter.type, parameter.name), ()))
        choices = [values for values in (passed_here, passed_here, passed_elsewhere, parameter.samples) if values]
        can_be_made = parameter.type in self._makers or parameter.type in self._seeds_making
        if can_be_made and (not choices or chance.random() < 0.7):
            return self._object_for(script, parameter, chance, depth)
        if not choices:
            kind = f" of the type `{parameter.type}`" if parameter.type else ""
            raise CannotBuild(f"no value{kind} can be built for its parameter `{parameter.name}`")
        return script, chance.choice(chance.choice(choices))

    def _object_for(
        self, script: Script, parameter: Parameter, chance: random.Random, depth: int
    ) -> tuple[Script, Value]:
        existing = self._results_of_type(script, parameter.type)
        is_receiver = parameter.style == "receiver"
        if existing and (is_receiver or chance.random() < 0.3):
            return script, chance.choice(existing)
        seeds, makers = self._seeds_making.get(parameter.type), self._makers.get(parameter.type)
        if seeds and (not makers or chance.random() < 0.8):
            script = joined(script, chance.choice(seeds))
        elif makers and depth < _DEEPEST:
            script = self.with_call(script, chance.choice(makers), chance, depth + 1)
        else:
            raise CannotBuild(f"nothing makes a `{parameter.type}` for its parameter `{parameter.name}`")
        return script, self._results_of_type(script, parameter.type)[-1]

    def _results_of_type(self, script: Script, name: str) -> list[Result]:
        results = []
        for number, call in enumerate(script):
            results += [Result(number, index) for index, types in enumerate(self._made[call.function]) if name in types]
        return results

    def _learn_from(self, seed: Script) -> None:
        call = seed[-1]
        types = {parameter.name: parameter.type for parameter in self.functions[call.function].parameters}
        for argument in call.arguments:
            if not any(isinstance(leaf, Result) for leaf in leaves_of(argument.value)):
                for owner in (call.function, types.get(argument.name, "")):
                    if len(self._passed[owner, argument.name]) < _MOST_KNOWN_VALUES:
                        self._passed[owner, argument.name][argument.value] = None
        for name in self.types_in(seed[-1:]):
            if len(self._seeds_making[name]) < _MOST_KNOWN_VALUES:
                self._seeds_making[name].append(seed)
