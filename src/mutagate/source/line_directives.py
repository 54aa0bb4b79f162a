"""C#'s `#line`, which makes the compiler, and so a tool, number the lines after it anew."""

import re
from collections import defaultdict

_DIRECTIVE = re.compile(r"\s*#\s*line\s+(?:\(?\s*(\d+)|(default))")


def lines_by_number(lines: list[str]) -> dict[int, list[int]]:
    """For each number, the true lines that go by it, from 1. Empty if no directive renumbers any."""
    if not any(map(_DIRECTIVE.match, lines)):
        return {}
    by_number = defaultdict(list)
    shift = 0
    for line, text in enumerate(lines, 1):
        by_number[line + shift].append(line)
        if directive := _DIRECTIVE.match(text):
            shift = 0 if directive[2] else int(directive[1][:9]) - (line + 1)
    return by_number
