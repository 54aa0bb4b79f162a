"""The same mutation in other ports: evidence for a person, never for a verdict. An uncertain pair is not shown."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import structs

from mutagate.core.mutant import UNDETECTED_VERDICTS
from mutagate.core.scoring import best_scoring
from mutagate.record.mutant_shape import Shape, function_name, shape_of, shape_similarity
from mutagate.record.schema import GateRecord, MutantRecord, Sibling
from mutagate.source.checkout import Checkout


class _ShapedMutant(NamedTuple):
    """A mutant with its shape."""

    shape: Shape
    mutant: MutantRecord


class _ShapeIndex:
    """The one-line mutants of a gate, by the function that they are in."""

    def __init__(self, gate: GateRecord, checkout: Checkout) -> None:
        self.gate = gate
        self.used_entries = gate.used_entries
        self._checkout = checkout
        self._by_function: dict[str, list[MutantRecord]] = defaultdict(list)
        self._shaped: dict[str, list[_ShapedMutant]] = {}
        for mutant in gate.mutants:
            is_counted = mutant.verdict != "uncounted" and mutant.status != "unmutated"
            if mutant.scope and is_counted and mutant.line == mutant.end_line:
                self._by_function[function_name(mutant.scope).function].append(mutant)

    def in_function(self, function: str) -> list[_ShapedMutant]:
        if function not in self._shaped:
            self._shaped[function] = []
            for mutant in self._by_function[function]:
                if source := self._checkout.find_unchanged(mutant.file, self.gate.sources.get(mutant.file)):
                    self._shaped[function].append(_ShapedMutant(shape_of(mutant, source), mutant))
        return self._shaped[function]

    def closest(self, function: str, shape: Shape) -> _ShapedMutant | None:
        best = best_scoring(self.in_function(function), lambda other: shape_similarity(shape, other.shape))
        return best[0] if len(best) == 1 else None


def with_siblings(gate: GateRecord, others: Iterable[GateRecord], checkout: Checkout) -> GateRecord:
    """The record with the siblings of its undetected mutants."""
    other_indexes = [_ShapeIndex(other, checkout) for other in others if other.path != gate.path]
    if not other_indexes:
        return gate
    siblings = _find_siblings(_ShapeIndex(gate, checkout), other_indexes)
    mutants = [structs.replace(mutant, siblings=tuple(siblings.get(mutant.id, ()))) for mutant in gate.mutants]
    entries = []
    for entry in gate.entries:
        claims_equivalence = entry.state == "used" and entry.kind != "debt"
        is_killed_elsewhere = any(sibling.status == "killed" for sibling in siblings.get(entry.mutant or "", ()))
        entries.append(structs.replace(entry, sibling_killed=claims_equivalence and is_killed_elsewhere))
    return structs.replace(gate, mutants=mutants, entries=entries)


def _find_siblings(own: _ShapeIndex, others: list[_ShapeIndex]) -> dict[str, list[Sibling]]:
    functions = set()
    for mutant in own.gate.mutants:
        if mutant.verdict in UNDETECTED_VERDICTS:
            functions.add(function_name(mutant.scope).function)
    siblings: dict[str, list[Sibling]] = {}
    for function, other in itertools.product(functions, others):
        for ours in own.in_function(function):
            if ours.mutant.verdict == "detected":
                continue
            theirs = other.closest(function, ours.shape)
            if theirs and own.closest(function, theirs.shape) is ours:  # each must be the other's only best match
                siblings.setdefault(ours.mutant.id, []).append(_sibling(other, theirs.mutant))
    return siblings


def _sibling(index: _ShapeIndex, mutant: MutantRecord) -> Sibling:
    gate = index.gate.name
    entry = index.used_entries.get(mutant.id)
    if entry and mutant.verdict == "excused":
        summary = f"approved in {gate}: {entry.reason}"
    elif entry:
        summary = f"debt in {gate}: {entry.reason}"
    elif mutant.status == "killed" and mutant.killed_by:
        summary = f"killed in {gate} by {mutant.killed_by[0].rpartition('::')[2]}"
    elif mutant.status == "killed":
        summary = f"killed in {gate}"
    elif mutant.status == "timeout":
        summary = f"times out in {gate}"
    else:
        summary = f"survives in {gate}"
    return Sibling(gate, mutant.id, mutant.file, mutant.line, mutant.status, summary)
