"""Keeping the values of environment variables out of records and logs."""

import os
from collections.abc import Callable, Mapping


def redactor(env: Mapping[str, str]) -> Callable[[str], str]:
    """Replaces environment values by their names. Short values and paths that exist are too common to hide."""
    secret = {value: name for name, value in env.items() if len(value) >= 8 and not os.path.lexists(value)}
    longest_first = sorted(secret, key=len, reverse=True)

    def redact(text: str) -> str:
        for value in longest_first if len(text) >= 8 else ():
            text = text.replace(value, f"${{{secret[value]}}}")
        return text

    return redact
