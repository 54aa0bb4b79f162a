"""The edit between a function and mutmut's copy of it, and a name for it: mutmut keeps neither.

Allowlists store the spans and the names, so neither may ever change.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from mutagate.core.mutant import FormerEdit
from mutagate.source.text import shared_length

_PLAIN = r"""
    \b(?:is\s+not|not\s+in)\b
  | (?:\d|\.\d)[\w.]*(?:(?<=[eE])[-+]\d+j?)?
  | \w+
  | (?:\*\*|//|<<|>>|[-+*/%&|^<>=!:])= | \*\* | // | << | >> | ->
  | [^\s\\]
"""
_STRING = r"""
    (?:\b[rRbBuUfFtT]{1,2})?
    (?:\"\"\"(?:\\.|[^\\])*?\"\"\" | '''(?:\\.|[^\\])*?''' | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*')
"""
_TOKEN = re.compile(rf"\#[^\n]* | {_STRING} | {_PLAIN}", re.VERBOSE | re.DOTALL)
_TEMPLATE_OPENING = re.compile(r"""[rR]?[fFtT][rR]?(?:\"\"\"|'''|"|')""")
_FIELD_TOKEN = re.compile(rf"""(?<=[(\[,= ])(?:"[^"{{}}\n]*"|'[^'{{}}\n]*')(?=[)\],}} .]) | {_PLAIN}""", re.VERBOSE)

_OPERATORS = {
    "ConditionalBoundary": "< <= > >=",
    "ConditionalNegation": "== != is in isnot notin",
    "Arithmetic": "+ - * / // % **",
    "Bitwise": "& | ^ << >>",
    "Logical": "and or",
    "Assignment": "+= -= *= /= //= %= **= &= |= ^= <<= >>= @",
    "LoopControl": "break continue",
    "BooleanLiteral": "True False",
}


class FunctionChange(NamedTuple):
    """The edit that turns a function into one of its mutants."""

    start: int  # in the original function's text
    end: int
    replacement: str
    mutator: str
    former: FormerEdit | None = None


class _Tokens(NamedTuple):
    """The tokens of a function, without its comments."""

    words: list[str]
    spans: list[tuple[int, int]]


def change_between(original: str, mutated: str) -> FunctionChange:
    """The first release did not count the opening of an f-string as a token.

    Its edits stay as they are where they do make the mutant. The others are corrected, and keep their former form.
    """
    released = _change(original, mutated, with_openings=False)
    edited = original[: released.start] + released.replacement + original[released.end :]
    if not _TEMPLATE_OPENING.search(original) or _tokens(edited, True).words == _tokens(mutated, True).words:
        return released
    former = FormerEdit(released.start, released.end, released.mutator, released.replacement)
    return _change(original, mutated, with_openings=True)._replace(former=former)


def _change(original: str, mutated: str, *, with_openings: bool) -> FunctionChange:
    old, new = _tokens(original, with_openings), _tokens(mutated, with_openings)
    first, old_end, new_end = _differing(old.words, new.words)
    start, end = _extent(old, first, old_end)
    replacement = mutated[slice(*_extent(new, first, new_end))]
    is_attribute = old.words[first - 1 : first] == ["."]
    mutator = _mutator_name(old.words[first:old_end], new.words[first:new_end], is_attribute=is_attribute)
    return FunctionChange(start, end, replacement, mutator)


@lru_cache(maxsize=8)  # each function is compared with all of its mutants in turn
def _tokens(text: str, with_openings: bool) -> _Tokens:
    spans: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(text):
        if opening := _TEMPLATE_OPENING.match(text, token.start(), token.end()):
            if with_openings:
                spans.append(opening.span())
            # mutmut changes the code inside an f-string
            spans += (inner.span() for inner in _FIELD_TOKEN.finditer(text, opening.end(), token.end()))
        elif token[0][0] != "#":
            spans.append(token.span())
    return _Tokens([text[start:end] for start, end in spans], spans)


def _extent(tokens: _Tokens, first: int, end: int) -> tuple[int, int]:
    if first < end:
        return tokens.spans[first][0], tokens.spans[end - 1][1]
    return tokens.spans[first - 1][1], tokens.spans[first - 1][1]


def _differing(old: list[str], new: list[str]) -> tuple[int, int, int]:
    """Where the two lists part, and where each joins the other again; widened to what a person would call the edit."""
    first = shared_length(old, new)
    same = shared_length(old[first:][::-1], new[first:][::-1])
    old_end, new_end = len(old) - same, len(new) - same
    if old_end == first:
        return first - 1, old_end, new_end
    if new_end > first or old[first:old_end] in (["not"], ["~"]):
        return first, old_end, new_end
    # Only a deletion so far. `x = a or None` became `x = None`; `f(self.a, self.b)` lost `self.a,` and not `a, self.`.
    if old[first - 1] == "None":
        return first - 1, old_end, new_end
    if old[old_end : old_end + 1] == ["None"] and old[old_end - 1] != ",":
        return first, old_end + 1, new_end + 1
    while old[first - 1] == old[old_end - 1] and old[first - 1] not in "(," and old[first] != "case":
        first, old_end, new_end = first - 1, old_end - 1, new_end - 1
    return first, old_end, new_end


def _mutator_name(old: list[str], new: list[str], *, is_attribute: bool) -> str:
    if not new:
        return _name_for_removal(old)
    if new in (["None"], ["(", "None", ")"]):
        return "ValueToNone"
    if old == ["None"] and len(new) == 1:
        return "NoneToValue"
    if len(new) > len(old) and new[-2:] in (["and", "False"], ["or", "True"]):
        return f"Condition{new[-1]}"
    if len(old) == len(new) == 1:
        return _name_for_one_token(old[0], new[0], is_attribute=is_attribute)
    return "Expression"


def _name_for_removal(old: list[str]) -> str:
    if old in (["not"], ["~"]):
        return "NegationRemoval"
    if old[:1] == ["case"]:
        return "CaseRemoval"
    return "ArgumentRemoval"


def _name_for_one_token(old: str, new: str, *, is_attribute: bool) -> str:
    if new == "=":
        return "SelfAssignment"
    for name, operators in _OPERATORS.items():
        if "".join(old.split()) in operators.split():
            return name
    if old[-1] in "\"'":
        is_wrapped_in_xx = len(new) == len(old) + 4 and new[-3:-1] == "XX"
        return "StringLiteral" if is_wrapped_in_xx else "StringCase"
    if old[0] in ".0123456789":
        return "NumberLiteral"
    if new == f"{old}XX":
        return "KeywordName"
    if is_attribute or old == "deepcopy":
        return "MethodSwap"
    return "Expression"
