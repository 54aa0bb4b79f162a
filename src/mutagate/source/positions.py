"""Turning a tool's line and column into an offset. Tools disagree on what ends a line and on what a column counts."""

import re
from bisect import bisect_right
from typing import Literal

LF = "\n"
JAVASCRIPT_BREAKS = "\n\u2028\u2029"
CSHARP_BREAKS = "\n\x85\u2028\u2029"

Unit = Literal["characters", "utf-8", "utf-16-le"]


class Positions:
    def __init__(self, text: str, unit: Unit, breaks: str = LF, *, counts_bom: bool = False) -> None:
        """`counts_bom`: the file starts with a BOM, which is not in `text`, and which the tool counts on line 1."""
        self._text = text
        self._unit: Unit = unit
        self._starts = [0, *(found.end() for found in re.finditer(f"[{breaks}]", text)), len(text) + 1]
        self._bom_width = width("\ufeff", unit) if counts_bom else 0
        self._one_unit_each = unit == "characters" or text.isascii()

    def offset(self, line: int, column: int) -> int:
        """Both count from 1. A column past the end of its line is cut to it; a line past the end is a ValueError."""
        if not 1 <= line < len(self._starts) or column < 1:
            raise ValueError(f"line {line}, column {column} is not in the file")
        start, end = self._starts[line - 1], self._starts[line] - 1
        units = max(0, column - 1 - (self._bom_width if line == 1 else 0))
        if self._one_unit_each:
            return min(start + units, end)
        size = units * (2 if self._unit == "utf-16-le" else 1)
        return start + len(self._text[start:end].encode(self._unit)[:size].decode(self._unit, "ignore"))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        before = width(self._text[self._starts[line - 1] : offset], self._unit)
        return line, 1 + before + (self._bom_width if line == 1 else 0)


def width(text: str, unit: Unit) -> int:
    if unit == "characters":
        return len(text)
    return len(text.encode(unit)) // (2 if unit == "utf-16-le" else 1)
