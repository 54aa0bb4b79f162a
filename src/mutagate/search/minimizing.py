"""Making a script as small as it can be while a mutant still changes what it does."""

import itertools
from collections.abc import Callable, Iterator, Mapping

from mutagate.inputs.examples import Examples
from mutagate.inputs.shrinking import smaller_inputs
from mutagate.search.differences import Difference
from mutagate.search.scripts import Function, Script, holes_of, size_of, with_arguments, with_hole_filled, without_call

_MOST_ROUNDS = 8
_CANDIDATES_IN_A_ROUND = 60


def minimized(
    found: Difference,
    differences_among: Callable[[list[Script]], list[Difference]],
    functions: Mapping[str, Function],
    examples: Examples,
) -> Difference:
    """Candidates are tried many at a time, since each try is the start of a process."""
    for _ in range(_MOST_ROUNDS):
        candidates = itertools.islice(_smaller_scripts(found.script, functions, examples), _CANDIDATES_IN_A_ROUND)
        size = size_of(found.script)
        smaller = differences_among([script for script in dict.fromkeys(candidates) if size_of(script) < size])
        smaller = [other for other in smaller if other.fact.is_wording <= found.fact.is_wording]
        if not smaller:
            break
        found = min(smaller, key=lambda other: size_of(other.script))
    return found


def _smaller_scripts(script: Script, functions: Mapping[str, Function], examples: Examples) -> Iterator[Script]:
    yield _without_unneeded_calls(script)
    yield from (script[:length] for length in range(1, len(script)))
    yield from filter(None, (without_call(script, position) for position in range(len(script) - 1)))
    for position, call in enumerate(script):
        optional = {parameter.name for parameter in functions[call.function].parameters if parameter.is_optional}
        for dropped in call.arguments:
            if dropped.name in optional:
                yield with_arguments(script, position, [item for item in call.arguments if item is not dropped])
    for hole in sorted(holes_of(script), key=lambda hole: -len(hole.literal.json)):
        for value in itertools.islice(smaller_inputs({hole.field: hole.value}, examples), _CANDIDATES_IN_A_ROUND // 2):
            yield with_hole_filled(script, hole, value[hole.field])


def _without_unneeded_calls(script: Script) -> Script:
    for position in reversed(range(len(script) - 1)):
        script = without_call(script, position) or script
    return script
