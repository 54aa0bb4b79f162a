"""Turning a tool's line and column into an offset. Tools disagree on what ends a line and on what a column counts."""

import re
from bisect import bisect_right
from typing import Literal

LF = "\n"
JAVASCRIPT_BREAKS = "\n\u2028\u2029"
CSHARP_BREAKS = "\n\x85\u2028\u2029"

ECMASCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".html")

ColumnUnit = Literal["characters", "utf-8", "utf-16-le"]

_BYTES_PER_UNIT = {"utf-8": 1, "utf-16-le": 2}


class Positions:
    """Converts between offsets into a text and the lines and columns that a tool uses for it."""

    def __init__(self, text: str, unit: ColumnUnit, breaks: str = LF, *, counts_bom: bool = False) -> None:
        """`counts_bom`: the file starts with a BOM, which is not in `text`, and which the tool counts on line 1."""
        self._text = text
        self._unit: ColumnUnit = unit
        self._starts = [0, *(line_break.end() for line_break in re.finditer(f"[{breaks}]", text)), len(text) + 1]
        self._counts_bom = counts_bom
        self._one_unit_each = unit == "characters" or text.isascii()

    def offset(self, line: int, column: int) -> int:
        """Both count from 1. A column past the end of its line is cut to it; a line past the end is a ValueError."""
        if not 1 <= line < len(self._starts) or column < 1:
            raise ValueError(f"line {line}, column {column} is not in the file")
        start, end = self._starts[line - 1], self._starts[line] - 1
        units = max(0, column - 1 - self._bom_width(line))
        if self._one_unit_each:
            return min(start + units, end)
        before = self._text[start:end].encode(self._unit)[: units * _BYTES_PER_UNIT[self._unit]]
        return start + len(before.decode(self._unit, "ignore"))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        before = width(self._text[self._starts[line - 1] : offset], self._unit)
        return line, 1 + before + self._bom_width(line)

    def _bom_width(self, line: int) -> int:
        if line == 1 and self._counts_bom:
            return width("\ufeff", self._unit)
        return 0


def width(text: str, unit: ColumnUnit) -> int:
    if unit == "characters":
        return len(text)
    return len(text.encode(unit)) // _BYTES_PER_UNIT[unit]


def line_breaks(file: str) -> str:
    """The characters that end a line in the file's language."""
    if file.endswith(ECMASCRIPT_SUFFIXES):
        return JAVASCRIPT_BREAKS
    if file.endswith(".cs"):
        return CSHARP_BREAKS
    return LF
