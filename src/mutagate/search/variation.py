"""Deriving new scripts from those that come close to a mutant. Their literals are varied as parity's inputs are."""

import contextlib
import itertools
import random
from collections.abc import Callable, Iterator
from typing import Any

from mutagate.inputs.examples import Examples
from mutagate.inputs.generation import RandomEdits
from mutagate.inputs.literals import Literals
from mutagate.inputs.slots import is_number, slots_of
from mutagate.inputs.systematic import in_turns, systematic_inputs
from mutagate.search.building import Builder, CannotBuild
from mutagate.search.scripts import (
    Argument,
    Call,
    Hole,
    Script,
    holes_of,
    with_arguments,
    with_hole_filled,
    without_call,
)

_LONGEST_SCRIPT = 20
_MOST_REPLACED_ITEMS = 4
_MOST_EXAMPLES = 300
_LARGEST_PLAIN_NUMBER = 100_000


def examples_in(scripts: list[Script]) -> Examples:
    """Each literal by itself, under the name of its parameter."""
    holes = {(hole.field, hole.literal.json): hole for script in scripts for hole in holes_of(script)}
    return Examples([{hole.field: hole.value} for hole in itertools.islice(holes.values(), _MOST_EXAMPLES)])


class Variations:
    """The changes that are made to scripts in the search for one mutant."""

    def __init__(self, builder: Builder, examples: Examples, literals: list[Literals], seed: int) -> None:
        self._builder = builder
        self._examples = examples
        self._literals = literals
        self._edits = RandomEdits(examples, literals, seed)
        self._chance = random.Random(seed)
        known = [slot.value for value in examples.inputs for slot in slots_of(value) if is_number(slot.value)]
        self._largest_number = 2 * max(map(abs, [_LARGEST_PLAIN_NUMBER, *known, *literals[-1].numbers]))

    def systematic(self, scripts: list[Script]) -> Iterator[Script]:
        """The literals near the mutant in each place, and then the inputs that are always worth a try."""
        return in_turns([in_turns(map(self._with_near_literals, scripts)), self._with_systematic_values(scripts)])

    def varied(self, script: Script) -> Script:
        changes: list[Callable[[Script], Script]] = [
            *[self._with_a_literal_edited] * 6,
            *[self._with_another_argument] * 3,
            *[self._with_a_method_called] * 2,
            self._with_two_literals_equal,
            self._with_a_call_repeated_or_removed,
        ]
        for _ in range(self._chance.choice((1, 1, 2, 3))):
            with contextlib.suppress(CannotBuild):
                changed = self._chance.choice(changes)(script)
                script = changed if len(changed) <= _LONGEST_SCRIPT else script
        return script

    def _with_near_literals(self, script: Script) -> Iterator[Script]:
        for hole in reversed(holes_of(script)):
            for value in values_in_place_of(hole.value, self._literals[-1]):
                yield with_hole_filled(script, hole, value)

    def _with_systematic_values(self, scripts: list[Script]) -> Iterator[Script]:
        places = {hole.field: (script, hole) for script in reversed(scripts) for hole in holes_of(script)}
        inputs = [value for value in self._examples.inputs if value.keys() <= places.keys()]
        for value in systematic_inputs(Examples(inputs)):
            [(field, content)] = value.items()
            yield self._filled(*places[field], content)

    def _with_a_literal_edited(self, script: Script) -> Script:
        holes = holes_of(script)
        if not holes:
            return self._with_another_argument(script)
        hole = self._chance.choice(self._chance.choice((holes, holes[-3:])))
        return self._filled(script, hole, self._edits.edited({hole.field: hole.value}, (hole.field,))[hole.field])

    def _filled(self, script: Script, hole: Hole, value: Any) -> Script:
        """A huge number is taken for a size or a count far more often than it shows anything."""
        if any(is_number(slot.value) and abs(slot.value) > self._largest_number for slot in slots_of(value)):
            return script
        return with_hole_filled(script, hole, value)

    def _with_two_literals_equal(self, script: Script) -> Script:
        holes = holes_of(script)
        if len(holes) < 2:
            return self._with_a_literal_edited(script)
        source, target = self._chance.sample(holes, 2)
        return with_hole_filled(script, target, source.value) if type(source.value) is type(target.value) else script

    def _with_another_argument(self, script: Script) -> Script:
        """Often for an optional parameter that no test passes."""
        position = self._chance.choice((len(script) - 1, self._chance.randrange(len(script))))
        call = script[position]
        function = self._builder.functions[call.function]
        parameters = function.parameters[function.is_method :]
        if not parameters:
            return script
        parameter = self._chance.choice(parameters)
        before, value = self._builder.value_for(script[:position], function, parameter, self._chance)
        arguments = [argument for argument in call.arguments if argument.name != parameter.name]
        arguments.append(Argument(parameter.name, value))
        if len(before) == position:
            return with_arguments(script, position, arguments)
        return (*before, Call(call.function, tuple(arguments)))

    def _with_a_method_called(self, script: Script) -> Script:
        """After the last call, which shows what that did, or before it, which prepares another state."""
        methods = [method for name in self._builder.types_in(script) for method in self._builder.methods.get(name, ())]
        if not methods:
            return self._with_a_literal_edited(script)
        method = self._chance.choice(methods)
        if self._chance.random() < 0.5 or len(script) == 1:
            return self._builder.with_call(script, method, self._chance)
        return (*self._builder.with_call(script[:-1], method, self._chance), script[-1])

    def _with_a_call_repeated_or_removed(self, script: Script) -> Script:
        position = self._chance.randrange(len(script))
        if self._chance.random() < 0.5:
            return without_call(script, position) or script
        return (*script, script[position])


def values_in_place_of(old: Any, near: Literals) -> Iterator[Any]:
    if isinstance(old, bool):
        yield not old
    elif is_number(old):
        for number in (*near.numbers, 0, old):
            yield from (type(old)(number + step) for step in (0, 1, -1))
    elif isinstance(old, str):
        yield ""
        for word in near.texts:
            yield from (word, word * 2, old + word, word + old, f"{old} {word}")
    elif isinstance(old, list):
        yield from ([], old[:1], old * 2)
        for position, item in enumerate(old[:_MOST_REPLACED_ITEMS]):  # such as the words of a command line
            if isinstance(item, str):
                yield from ([*old[:position], word, *old[position + 1 :]] for word in near.texts)
