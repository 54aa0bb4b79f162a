"""Comparing and hashing text. Allowlists store the results, so none of this may ever change."""

import hashlib
import json
import re
from collections.abc import Sequence

# A quote that is never closed runs to the end of its line, which keeps the scan linear.
_QUOTED_OR_SPACE = re.compile(r"""("(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|`(?:\\.|[^`\\])*+`?)|[\s\ufeff]+""")
_QUOTE = re.compile("[\"'`\ufeff]")


def squeeze(text: str) -> str:
    """`text` without the whitespace and BOMs that stand outside quotes. No quote reaches past its line."""
    if not _QUOTE.search(text):
        return "".join(text.split())
    pieces: list[str] = []
    for line in text.split("\n"):
        pieces.extend(filter(None, _QUOTED_OR_SPACE.split(line.rstrip())))
    return "".join(pieces)


def count_non_space(text: str) -> int:
    return len("".join(text.split())) - text.count("\ufeff")


def shared_length(first: Sequence[str], second: Sequence[str]) -> int:
    """For how many characters, or words, the two start alike."""
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def normalize(text: str) -> str:
    """`text` with LF for every line end, and no leading BOM."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode_raw(data: bytes) -> str:
    """The text with its own line ends. Compilers accept UTF-16 with a BOM as well as UTF-8, and so does JSON."""
    return data.decode(json.detect_encoding(data), "replace")


def decode(data: bytes) -> str:
    return normalize(decode_raw(data))
