"""Small helpers for text that people read."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def pluralize(number: int, noun: str, plural: str | None = None) -> str:
    """The number with its noun, as in "1 entry" and "2 entries"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number} {plural or noun + 's'}"


def truncate(text: str, width: int = 80) -> str:
    """The text on one line of at most `width` characters."""
    text = " ".join(text.split())
    if len(text) <= width:
        return text
    return f"{text[: width - 1]}…"


def well_formed(text: str) -> str:
    """JSON can hold half of a surrogate pair, which UTF-8 cannot."""
    if text.isascii():
        return text
    return _SURROGATE.sub("\ufffd", text)


def first_sentence(text: str) -> str:
    """Without its full stop."""
    return text.partition("\n")[0].partition(". ")[0].removesuffix(".")
