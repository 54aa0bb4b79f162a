"""Pairing the mutants of two ports. Their behaviour decides where it is known, and their syntax elsewhere."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mutagate.core.mutant import UNDETECTED_VERDICTS
from mutagate.core.scoring import best_scoring
from mutagate.record.behaviour import Behaviour, likeness
from mutagate.record.mutant_shape import Shape, function_name, shape_of, shape_similarity
from mutagate.record.schema import GateRecord, MutantRecord
from mutagate.source.checkout import Checkout

_ALIKE = 0.6
_UNLIKE = 0.2
_MOST_MUTANTS_WITHOUT_A_NAMESAKE = 5000  # beyond this the ports have little in common, and comparing them is slow


class _Twins(NamedTuple):
    """The mutants of one function that have the same shape, in the order of the code."""

    shape: Shape
    mutants: list[MutantRecord]


class PortMutants:
    """The mutants of a gate whose files are unchanged, by the function that they are in."""

    def __init__(self, gate: GateRecord, checkout: Checkout, behaviours: Mapping[str, Behaviour]) -> None:
        self._checkout = checkout
        self.behaviours = behaviours
        self.by_function: dict[str, list[MutantRecord]] = {}
        self._twins: dict[str, list[_Twins]] = {}
        unchanged = {file for file, digest in gate.sources.items() if checkout.find_unchanged(file, digest)}
        for mutant in gate.mutants:
            if mutant.file in unchanged and mutant.verdict != "uncounted" and mutant.status != "unmutated":
                self.by_function.setdefault(function_name(mutant.scope).function, []).append(mutant)

    def __iter__(self) -> Iterator[MutantRecord]:
        return itertools.chain.from_iterable(self.by_function.values())

    def shape(self, mutant: MutantRecord) -> Shape:
        return shape_of(mutant, self._checkout[mutant.file])

    def twins_in(self, functions: list[str]) -> dict[tuple[str, ...], list[_Twins]]:
        """By their change."""
        by_change: dict[tuple[str, ...], list[_Twins]] = defaultdict(list)
        for function in functions:
            if function not in self._twins:
                by_shape: dict[Shape, list[MutantRecord]] = defaultdict(list)
                for mutant in self.by_function[function]:
                    by_shape[self.shape(mutant)].append(mutant)
                self._twins[function] = [_Twins(*item) for item in by_shape.items()]
            for twins in self._twins[function]:
                by_change[twins.shape.change].append(twins)
        return by_change


def counterparts(own: PortMutants, other: PortMutants) -> Iterator[tuple[MutantRecord, MutantRecord]]:
    """Those undetected mutants of `own` that have a counterpart, each with it."""
    by_syntax = {ours.id: theirs for ours, theirs in _pairs_by_syntax(own, other)}
    challenged = [mutant for mutant in other if mutant.id in other.behaviours]
    for mutant in filter(_is_undetected, own):
        likenesses = {}
        for candidate in challenged if mutant.id in own.behaviours else ():
            likenesses[candidate.id] = likeness(own.behaviours[mutant.id], other.behaviours[candidate.id])
        counterpart = by_syntax.get(mutant.id)
        measured = likenesses.get(counterpart.id) if counterpart else None
        if counterpart and (measured is None or measured >= _UNLIKE):
            yield mutant, counterpart
        elif alike := [candidate for candidate in challenged if (likenesses.get(candidate.id) or 0) >= _ALIKE]:
            change = own.shape(mutant).change
            yield mutant, max(alike, key=lambda one: (likenesses[one.id], other.shape(one).change == change))


def _pairs_by_syntax(own: PortMutants, other: PortMutants) -> Iterator[tuple[MutantRecord, MutantRecord]]:
    """Each is the other's only best match. Twins are paired in their order, if there are as many on both sides."""
    for own_functions, other_functions in _functions_to_compare(own, other):
        own_twins, other_twins = own.twins_in(own_functions), other.twins_in(other_functions)
        for change, candidates in own_twins.items():
            for ours in candidates:
                theirs = _closest(ours, other_twins[change]) if any(map(_is_undetected, ours.mutants)) else None
                if theirs and _closest(theirs, candidates) is ours and len(theirs.mutants) == len(ours.mutants):
                    yield from zip(ours.mutants, theirs.mutants, strict=True)


def _functions_to_compare(own: PortMutants, other: PortMutants) -> Iterator[tuple[list[str], list[str]]]:
    """Each with its namesake, and all that have none with each other."""
    wanted = {function for function, mutants in own.by_function.items() if any(map(_is_undetected, mutants))}
    for function in sorted(wanted.intersection(other.by_function)):
        yield [function], [function]
    own_rest = [function for function in own.by_function if function not in other.by_function]
    other_rest = [function for function in other.by_function if function not in own.by_function]
    size = sum(len(own.by_function[name]) for name in own_rest)
    size += sum(len(other.by_function[name]) for name in other_rest)
    if wanted.intersection(own_rest) and size <= _MOST_MUTANTS_WITHOUT_A_NAMESAKE:
        yield own_rest, other_rest


def _closest(twins: _Twins, candidates: list[_Twins]) -> _Twins | None:
    best = best_scoring(candidates, lambda candidate: shape_similarity(twins.shape, candidate.shape))
    return best[0] if len(best) == 1 else None


def _is_undetected(mutant: MutantRecord) -> bool:
    return mutant.verdict in UNDETECTED_VERDICTS
