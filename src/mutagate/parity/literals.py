"""The numbers and texts in source code, where the boundaries of its behaviour are likely to be."""

import contextlib
import math
import re
from typing import NamedTuple

from mutagate.parity.source_state import files_under
from mutagate.project.workspace import Workspace
from mutagate.source.checkout import Checkout
from mutagate.source.languages import language_of

_LITERAL = re.compile(
    r"""(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)"""
    r"|(?<![\w.])(?:(?P<hexadecimal>0[xX][\da-fA-F_]+)|(?P<decimal>\d[\d_]*(?:\.\d+)?(?:[eE][+-]?\d{1,2})?))"
)
_TEST_FILE = re.compile(r"(?:^|[/_.])(?:tests?|specs?)[/_.]|Tests?[/.]")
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
                texts.add(literal["text"])
    numbers.discard(math.inf)
    return Literals(sorted(int(number) if number.is_integer() else number for number in numbers), sorted(texts))


def literals_of_port(workspace: Workspace, path: str) -> Literals:
    checkout = Checkout(workspace.root)
    code = []
    for file in workspace.git.not_ignored(files_under(workspace.root, workspace.root / path)):
        if language_of(file) and not _TEST_FILE.search(file.removeprefix(path)):
            code.append(checkout[file].code)
    return literals_in("\n".join(code))
