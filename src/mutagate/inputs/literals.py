"""The numbers and texts in source code, where the boundaries of its behaviour are likely to be."""

import contextlib
import math
import re
from typing import NamedTuple

from mutagate.core.mutant import Mutant
from mutagate.source.file import Source

_LITERAL = re.compile(
    r"""(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)"""
    r"|(?<![\w.])(?:(?P<hexadecimal>0[xX][\da-fA-F_]+)|(?P<decimal>\d[\d_]*(?:\.\d+)?(?:[eE][+-]?\d{1,2})?))"
)
_CONSTANT = re.compile(r"""^[\w \t]*?\b(?P<name>\w+)[ \t]*=[ \t]*(?P<value>["'`\d].*)$""", re.MULTILINE)
_ESCAPE = re.compile(r"""\\([\\ntr"'])""")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_LONGEST_TEXT = 40


class Literals(NamedTuple):
    """Each once, in a fixed order."""

    numbers: list[float]
    texts: list[str]


def literals_in(code: str) -> Literals:
    numbers: set[float] = set()
    texts = set()
    for literal in _LITERAL.finditer(code):
        with contextlib.suppress(ValueError, OverflowError):
            if literal["hexadecimal"]:
                numbers.add(float(int(literal["hexadecimal"], 16)))
            elif literal["decimal"]:
                numbers.add(float(literal["decimal"]))
            elif len(literal["text"]) <= _LONGEST_TEXT:
                texts.add(_unescaped(literal["text"]))
    numbers.discard(math.inf)
    return Literals(sorted(int(number) if number.is_integer() else number for number in numbers), sorted(texts))


def literals_near(source: Source, mutant: Mutant) -> Literals:
    """On its lines and the one on each side, and in the constants that those name."""
    lines = source.lines[max(source.line_of(mutant.start) - 1, 0) : source.line_of(mutant.end) + 2]
    code = "\n".join([*lines, mutant.replacement])
    names = set(re.findall(r"\w+", code))
    values = [definition["value"] for definition in _CONSTANT.finditer(source.code) if definition["name"] in names]
    return literals_in("\n".join([code, *values]))


def _unescaped(text: str) -> str:
    """Only the escapes that all of the languages share."""
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), text)
