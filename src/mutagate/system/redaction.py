"""Keeping the values of environment variables out of records and logs."""

import os
from collections.abc import Callable, Mapping

_SHORTEST_SECRET = 8


def redactor(env: Mapping[str, str]) -> Callable[[str], str]:
    """Replaces environment values by their names. Short values and paths that exist are too common to hide."""
    names = {}
    for name, value in env.items():
        if len(value) >= _SHORTEST_SECRET and not os.path.lexists(value):
            names[value] = name
    longest_first = sorted(names, key=len, reverse=True)

    def redact(text: str) -> str:
        if len(text) < _SHORTEST_SECRET:
            return text
        for value in longest_first:
            text = text.replace(value, f"${{{names[value]}}}")
        return text

    return redact
