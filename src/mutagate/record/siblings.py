"""The same mutation in other ports: evidence for a person, never for a verdict. A doubtful pair is no pair."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mutagate.record.schema import GateRecord, MutantRecord, Sibling
from mutagate.source.file import Checkout, Source

_TOKEN = re.compile(r"""\"[^"]*"|'[^']*'|\w+|[<>=!]=?=?|&&|\|\||\+\+|--|[-+*/%&|^]=?|\S""")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SYNONYMS = {"and": "&&", "or": "||", "not": "!", "===": "==", "!==": "!=", "True": "true", "False": "false"}
_FILLER = {"self", "this", "if", "elif", "else", "return", "const", "let", "var", "new", "and", "or", "not", "is", "in"}
_CONSTRUCTORS = ("init", "constructor", "new")
_LEAST_OVERLAP = 0.5


class _Shape(NamedTuple):
    owner: str  # the type, if the function has one
    change: tuple[str, ...]
    left: frozenset[str]  # the words of the operands beside the change
    right: frozenset[str]
    words: frozenset[str]  # of the whole line


class _Port:
    def __init__(self, gate: GateRecord, checkout: Checkout) -> None:
        self.gate = gate
        self._checkout = checkout
        self._by_function: dict[str, list[MutantRecord]] = {}
        self._shapes: dict[str, list[tuple[_Shape, MutantRecord]]] = {}
        self.reasons = {entry.mutant: entry.reason for entry in gate.entries if entry.state == "used"}
        for mutant in gate.mutants:
            if mutant.scope and mutant.verdict != "uncounted" and mutant.line == mutant.end_line:
                self._by_function.setdefault(_names(mutant.scope)[1], []).append(mutant)

    def shapes(self, function: str) -> list[tuple[_Shape, MutantRecord]]:
        if function not in self._shapes:
            self._shapes[function] = [
                (_shape(mutant, source), mutant)
                for mutant in self._by_function.get(function, ())
                if (source := self._checkout.find(mutant.file)) and source.digest == self.gate.sources.get(mutant.file)
            ]
        return self._shapes[function]

    def closest(self, function: str, shape: _Shape) -> tuple[_Shape, MutantRecord] | None:
        scored = [(score, pair) for pair in self.shapes(function) if (score := _likeness(shape, pair[0]))]
        top = max((score for score, _ in scored), default=None)
        best = [pair for score, pair in scored if score == top]
        return best[0] if len(best) == 1 else None


def add_siblings(gates: Iterable[GateRecord], others: Iterable[GateRecord], checkout: Checkout) -> None:
    """Gives the undetected mutants of `gates` their siblings among `gates` and `others`."""
    ports = [_Port(gate, checkout) for gate in gates]
    candidates = [*ports, *(_Port(gate, checkout) for gate in others)]
    for port in ports:
        foreign = [other for other in candidates if other.gate.path != port.gate.path]
        undetected = [mutant for mutant in port.gate.mutants if mutant.verdict in ("unexcused", "excused", "debt")]
        for function in {_names(mutant.scope)[1] for mutant in undetected} if foreign else ():
            for shape, mutant in port.shapes(function):
                if mutant.verdict != "detected":
                    pairs = ((other, other.closest(function, shape)) for other in foreign)
                    mutant.siblings = tuple(
                        _sibling(other, pair[1])
                        for other, pair in pairs
                        if pair and port.closest(function, pair[0]) == (shape, mutant)
                    )
        doubted = {mutant.id for mutant in undetected if any(sibling.status == "killed" for sibling in mutant.siblings)}
        for entry in port.gate.entries:
            entry.sibling_killed = entry.state == "used" and entry.kind != "debt" and entry.mutant in doubted


def _sibling(port: _Port, mutant: MutantRecord) -> Sibling:
    name = port.gate.name
    if mutant.verdict in ("excused", "debt"):
        summary = (
            f"{'approved' if mutant.verdict == 'excused' else 'debt'} in {name}: {port.reasons.get(mutant.id, '')}"
        )
    elif mutant.status == "killed":
        summary = f"killed in {name}" + "".join(f" by {test.rpartition('::')[2]}" for test in mutant.killed_by[:1])
    else:
        summary = f"{'times out' if mutant.status == 'timeout' else 'survives'} in {name}"
    return Sibling(name, mutant.id, mutant.file, mutant.line, mutant.status, summary)


def _names(scope: str) -> tuple[str, str]:
    """The type and the function, spelt alike in every naming convention."""
    owner, _, function = scope.lower().replace("_", "").replace("#", "").rpartition(".")
    owner = owner.rpartition(".")[2]
    if owner and (function in _CONSTRUCTORS or function == owner):
        return "", f"new{owner}"
    return owner, function


def _shape(mutant: MutantRecord, source: Source) -> _Shape:
    line = source.lines[mutant.line - 1]
    old, new = _tokens(mutant.original), _tokens(mutant.replacement)
    before, after = _tokens(line[: mutant.column - 1]), _tokens(line[mutant.end_column - 1 :])
    # One tool replaces the operator, and another the whole expression around it.
    while old and new and old[0] == new[0]:
        before.append(old.pop(0))
        del new[0]
    while old and new and old[-1] == new[-1]:
        after.insert(0, old.pop())
        del new[-1]
    owner, words = _names(mutant.scope)[0], _words(_tokens(line))
    if len(old) == 1 and old[0][0] in "\"'":
        return _Shape(
            owner, ("case" if mutant.mutator == "StringCase" else "text", old[0][1:-1]), frozenset(), frozenset(), words
        )
    if new in (["true"], ["false"]):
        return _Shape(owner, ("forced", new[0]), _words(old), frozenset(), words)
    return _Shape(owner, (*old, "to", *new), _words(_operand(reversed(before))), _words(_operand(after)), words)


def _tokens(text: str) -> list[str]:
    return [_SYNONYMS.get(token, token) for token in _TOKEN.findall(text)]


def _operand(tokens: Iterable[str]) -> list[str]:
    """The first dotted name, past any brackets."""
    chain: list[str] = []
    for token in tokens:
        is_word = token[0].isalnum() or token[0] == "_"
        if chain and (token not in ".#" if not is_word else chain[-1] not in ".#"):
            break
        chain += [token] if is_word or chain else []
    return chain


def _words(tokens: list[str]) -> frozenset[str]:
    pieces = (piece.lower() for token in tokens for piece in _PIECE.findall(token))
    return frozenset(piece for piece in pieces if piece not in _FILLER and (len(piece) > 1 or piece.isdigit()))


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 1


def _likeness(first: _Shape, second: _Shape) -> float:
    if first.change != second.change or (first.owner and second.owner and first.owner != second.owner):
        return 0
    overlaps = [_overlap(mine, theirs) for mine, theirs in zip(first[2:], second[2:], strict=True)]
    return sum(overlaps) if min(overlaps) >= _LEAST_OVERLAP else 0
