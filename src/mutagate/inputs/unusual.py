"""The characters and numbers on which languages are known to disagree. The most familiar of each kind come first."""

import math
from typing import Any

from mutagate.inputs.slots import is_number, slots_of

_LINE_ENDS = "\n\r\x0b\x0c\x85\u2028\u2029"
_WHITE_SPACE = "\t\x1c\x1f\xa0\u1680\u2003\u202f\u3000"
_INVISIBLE = "\x00\x7f\ufeff\u180e\u200b\u200d"
_COMBINING_MARKS = "\u0301\ufe0f"
_BEYOND_ASCII = "\xe9\ufffd\U0001f600\U00010400"
_WITH_AN_IRREGULAR_CASE = "\xdf\u0130\u0131\u01c5\u03a3\u212a\ufb01"
_DIGITS_OF_OTHER_SCRIPTS = "\xb2\u0663\u0967\uff11"

CHARACTERS = [
    *_WHITE_SPACE[:1],
    *_LINE_ENDS,
    *_WHITE_SPACE[1:],
    *_BEYOND_ASCII,
    *_INVISIBLE,
    *_COMBINING_MARKS,
    *_WITH_AN_IRREGULAR_CASE,
    *_DIGITS_OF_OTHER_SCRIPTS,
]

# The small negative ones are for `%` and `/`, which round towards zero in some languages and down in others.
INTEGERS = [-1, -2, -3, -7, 2**31 - 1, 2**31, -(2**31), -(2**31) - 1, 2**32, 2**53, 2**53 + 1, 2**63 - 1, 2**63]
FRACTIONS = [-0.0, 0.5, 1.5, 2.5, -0.5, -1.5, 0.1, 1e-7, 1e21, float(2**31), float(2**53), float(2**63)]

_LARGE = 2**31 - 1


def numbers_like(number: float) -> list[float]:
    """A whole number stays whole, since a typed language may have no other way to take it."""
    return list(INTEGERS) if isinstance(number, int) else [*FRACTIONS, -1.0, -7.0]


def unusual_parts(whole: Any) -> frozenset[str]:
    """What stands out in an input: its characters beyond printable ASCII, and the kinds of its numbers."""
    parts: set[str] = set()
    for slot in slots_of(whole):
        if isinstance(slot.value, str):
            parts.update(character for character in slot.value if not " " <= character <= "~")
        elif is_number(slot.value) and (kind := _kind_of_number(slot.value)):
            parts.add(kind)
    return frozenset(parts)


def _kind_of_number(number: float) -> str | None:
    if abs(number) >= _LARGE:
        return "large"
    if math.copysign(1, number) < 0:
        return "negative"
    return "half" if number % 1 == 0.5 else None
