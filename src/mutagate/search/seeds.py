"""Turning the calls that the tests made into scripts that stand alone."""

import itertools
from collections import defaultdict
from collections.abc import Mapping

from mutagate.inputs.systematic import in_turns
from mutagate.search.scripts import Function, RecordedCall, Script, renumbered, results_used_by, size_of

_MOST_SEEDS = 3000
_LONGEST_SCRIPT = 16
_LARGEST_SIZE = 1500


def seeds_from(recorded: list[RecordedCall], functions: Mapping[str, Function]) -> list[Script]:
    """Each call with those that made its objects, and with the calls that may have changed them since."""
    usable: set[int] = set()
    history: dict[int, list[int]] = defaultdict(list)  # for each call, those that were given its result
    by_function: dict[str, dict[Script, None]] = defaultdict(dict)
    for number, item in enumerate(recorded):
        function, makers = functions.get(item.call.function), _makers_of(item)
        if item.problem or function is None or function.problem or not usable.issuperset(makers):
            continue
        for earlier_calls in ({}, history):
            numbers = _needed_by(number, recorded, earlier_calls)
            if len(numbers) <= _LONGEST_SCRIPT:
                script = tuple(renumbered(recorded[needed].call, numbers.index) for needed in numbers)
                by_function[function.key][script] = None
        if not item.failed:
            usable.add(number)
            for maker in makers:
                history[maker].append(number)
    seeds = in_turns(iter(scripts) for scripts in by_function.values())
    return list(itertools.islice((seed for seed in seeds if size_of(seed) <= _LARGEST_SIZE), _MOST_SEEDS))


def _makers_of(item: RecordedCall) -> list[int]:
    return list(dict.fromkeys(result.call for result in results_used_by(item.call)))


def _needed_by(last: int, recorded: list[RecordedCall], history: Mapping[int, list[int]]) -> list[int]:
    """In order. The search for them ends once there are too many."""
    needed, waiting = {last}, [last]
    while waiting and len(needed) <= _LONGEST_SCRIPT:
        for maker in _makers_of(recorded[waiting.pop()]):
            for number in {maker, *history.get(maker, [])[:_LONGEST_SCRIPT]} - needed:
                needed.add(number)
                waiting.append(number)
    return sorted(needed)
