"""A mutant described without its language, so that it can be compared with those of other ports."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mutagate.record.schema import MutantRecord
from mutagate.source.file import Source

_TOKEN = re.compile(r"""\"[^"]*"|'[^']*'|\w+|[<>=!]=?=?|&&|\|\||\+\+|--|[-+*/%&|^]=?|\S""")
_WORD_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SPELLINGS = {
    "&&": "and",
    "||": "or",
    "!": "not",
    "==": "=== is",
    "!=": "!==",
    "true": "True",
    "false": "False",
    "null": "None nil undefined",
    "length": "len Length Count size",
    "lower": "toLowerCase ToLower ToLowerInvariant to_lowercase",
    "upper": "toUpperCase ToUpper ToUpperInvariant to_uppercase",
    "append": "push Add Append",
    "contains": "includes Contains has",
    "index": "indexOf IndexOf Index",
    "startswith": "startsWith StartsWith HasPrefix",
    "endswith": "endsWith EndsWith HasSuffix",
}
_SYNONYMS = {spelling: word for word, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_LENGTH_CALL = re.compile(r"\blen\(([\w.]+)\)")
_IS_NOT = re.compile(r"\bis not\b")
_FILLER = {"self", "this", "if", "elif", "else", "return", "const", "let", "var", "new", "and", "or", "not", "is", "in"}
_CONSTRUCTORS = ("init", "constructor", "new")
_LEAST_OVERLAP = 0.5


class FunctionName(NamedTuple):
    """A scope's name, spelt alike in every naming convention."""

    owner: str  # the type, if the function has one
    function: str


class Shape(NamedTuple):
    """A mutant's change, and the words around it."""

    owner: str
    change: tuple[str, ...]
    line_words: frozenset[str]
    left_words: frozenset[str] = frozenset()  # of the operands beside the change
    right_words: frozenset[str] = frozenset()


def function_name(scope: str) -> FunctionName:
    owners, _, function = scope.lower().replace("_", "").replace("#", "").rpartition(".")
    owner = owners.rpartition(".")[2]
    if owner and (function in _CONSTRUCTORS or function == owner):
        return FunctionName("", f"new{owner}")
    return FunctionName(owner, function)


def shape_of(mutant: MutantRecord, source: Source) -> Shape:
    line = source.lines[mutant.line - 1]
    old, new = _tokens(mutant.original), _tokens(mutant.replacement)
    before, after = _tokens(line[: mutant.column - 1]), _tokens(line[mutant.end_column - 1 :])
    if before[-1:] == ["=="] and (old[:1] == ["!"] or new[:1] == ["!"]):  # a `not` after Python's `is`
        before.pop()
        old, new = (_tokens(f"is {text}") for text in (mutant.original, mutant.replacement))
    # One tool replaces the operator, and another the whole expression around it.
    while old and new and old[0] == new[0]:
        before.append(old.pop(0))
        del new[0]
    while old and new and old[-1] == new[-1]:
        after.insert(0, old.pop())
        del new[-1]
    owner = function_name(mutant.scope).owner
    line_words = _words(_tokens(line))
    if len(old) == 1 and old[0][0] in "\"'":
        kind = "case" if old[0].lower() == "".join(new).lower() else "text"
        return Shape(owner, (kind, old[0][1:-1]), line_words)
    if new in (["true"], ["false"]):
        return Shape(owner, ("forced", new[0]), line_words, _words(old))
    return Shape(owner, (*old, "to", *new), line_words, _words(_operand(reversed(before))), _words(_operand(after)))


def shape_similarity(first: Shape, second: Shape) -> float:
    """0 if the two cannot be the same mutation."""
    if first.change != second.change or (first.owner and second.owner and first.owner != second.owner):
        return 0
    overlaps = (
        _overlap(first.left_words, second.left_words),
        _overlap(first.right_words, second.right_words),
        _overlap(first.line_words, second.line_words),
    )
    if min(overlaps) < _LEAST_OVERLAP:
        return 0
    return sum(overlaps)


def _tokens(text: str) -> list[str]:
    """In one spelling for all languages, in which `len(x)` is `x.length`."""
    text = _IS_NOT.sub("!=", _LENGTH_CALL.sub(r"\1.length", text))
    return [_SYNONYMS.get(token, token) for token in _TOKEN.findall(text)]


def _operand(tokens: Iterable[str]) -> list[str]:
    """The first dotted name, past any brackets."""
    chain: list[str] = []
    for token in tokens:
        is_word = token[0].isalnum() or token[0] == "_"
        if not chain and not is_word:
            continue
        continues_chain = not chain or token in ".#" or (is_word and chain[-1] in ".#")
        if not continues_chain:
            break
        chain.append(token)
    return chain


def _words(tokens: list[str]) -> frozenset[str]:
    words = set()
    for piece in _WORD_PIECE.findall(" ".join(tokens)):
        if len(piece) > 1 or piece.isdigit():
            words.add(piece.lower())
    return frozenset(words - _FILLER)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    if not first and not second:
        return 1
    return len(first & second) / len(first | second)
