"""Keeping the values of environment variables out of records and logs."""

import os
import re
from collections.abc import Callable, Mapping

_SHORTEST_SECRET = 8
_SECRET_NAME = re.compile("TOKEN|SECRET|PASS|PWD|KEY|CREDENTIAL|AUTH|PRIVATE", re.IGNORECASE)
_ORDINARY_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,3})(?:[ _./-]|$))+")


def redactor(env: Mapping[str, str]) -> Callable[[str], str]:
    """Replaces environment values by their names. Those that could be ordinary text are too common to hide."""
    names = {}
    for name, value in env.items():
        if _may_be_secret(name, value):
            names[value] = name
    longest_first = sorted(names, key=len, reverse=True)

    def redact(text: str) -> str:
        if len(text) < _SHORTEST_SECRET:
            return text
        for value in longest_first:
            text = text.replace(value, f"${{{names[value]}}}")
        return text

    return redact


def _may_be_secret(name: str, value: str) -> bool:
    if len(value) < _SHORTEST_SECRET or os.path.lexists(value):
        return False
    return bool(_SECRET_NAME.search(name)) or not _ORDINARY_WORDS.fullmatch(value)
