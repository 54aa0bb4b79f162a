"""A mutant described without its language, so that it can be compared with those of other ports."""

import itertools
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
    "length": "len Len Length Count size",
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
_FILLER |= {"for", "while"}
_CONSTRUCTORS = ("init", "constructor", "new")
_LEAST_OVERLAP = 0.5
_LONGEST_SYMBOL = 3  # a short text, such as "(" or "and", counts as a word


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
    line_start, last_line_start = (source.line_starts[line - 1] for line in (mutant.line, mutant.end_line))
    start, end = line_start + mutant.column - 1, last_line_start + mutant.end_column - 1
    old, new = _tokens(source.code[start:end]), _tokens(mutant.replacement)
    before = _tokens(source.code[line_start:start])
    after = _tokens(source.code[end : last_line_start + len(source.lines[mutant.end_line - 1])])
    owner = function_name(mutant.scope).owner
    line_words = _words(_tokens(source.code[line_start : line_start + len(source.lines[mutant.line - 1])]))
    if new in (["pass"], ["{", "}"]) or not (new or before):
        return Shape(owner, ("removed", _kind_of_statement(old)), line_words, _words(old))
    if change := _forced(old, new):
        return Shape(owner, change, line_words, _words(old))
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
    if len(old) == 1 and old[0][0] in "\"'":
        kind = "case" if old[0].lower() == "".join(new).lower() else "text"
        return Shape(owner, (kind, old[0][1:-1]), line_words)
    if change := _forced(old, new):
        return Shape(owner, change, line_words, _words(old))
    if len(old) == 1 and old[0].isdigit():
        return Shape(owner, (*old, "to", *new), line_words)
    return Shape(owner, (*old, "to", *new), line_words, _words(_operand(reversed(before))), _words(_operand(after)))


def _kind_of_statement(tokens: list[str]) -> str:
    first = "".join(tokens[:1])
    if first in ("raise", "throw", "panic"):
        return "raise"
    if first == "{":
        return "block"
    return "assignment" if "=" in itertools.takewhile(lambda token: token != "(", tokens) else "call"


def _forced(old: list[str], new: list[str]) -> tuple[str, ...] | None:
    """The change of a condition that is made always true or false. One port may test the opposite of another."""
    is_negated = any(token in ("!", "!=") and following != "null" for token, following in itertools.pairwise(old))
    for truth, joiner in (("true", "||"), ("false", "&&")):
        if new in ([truth], ["(", *old, ")", joiner, truth]):
            return "forced", truth, "negated" if is_negated else "plain"
    return None


def shape_similarity(first: Shape, second: Shape) -> float:
    """0 if the two cannot be the same mutation."""
    if first.change != second.change or (first.owner and second.owner and first.owner != second.owner):
        return 0
    overlaps = (
        _overlap(first.left_words, second.left_words),
        _overlap(first.right_words, second.right_words),
        _overlap(first.line_words, second.line_words),
    )
    fewer, more = sorted((first.line_words, second.line_words), key=len)
    # As in two tables with the same keys, of which one has more columns.
    says_only_more = fewer <= more and any(word.startswith("'") for word in fewer)
    if min(overlaps[:2] if says_only_more else overlaps) < _LEAST_OVERLAP:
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
    words = {f"'{token[1:-1]}'" for token in tokens if token[0] in "\"'" and 1 < len(token) <= _LONGEST_SYMBOL + 2}
    for piece in _WORD_PIECE.findall(" ".join(tokens)):
        if len(piece) > 1 or piece.isdigit():
            words.add(piece.lower())
    return frozenset(words - _FILLER)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    if not first and not second:
        return 1
    return len(first & second) / len(first | second)
