"""Making text from sources, reasons and tools safe to print."""

import re

from mutagate.system.text import well_formed

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_CI_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[|vso\[)")


def escape_controls(text: str) -> str:
    """One line in which nothing is a command to a terminal or to a CI system: control characters are spelt out."""
    spelt = _CONTROL.sub(lambda control: control[0].encode("unicode_escape").decode(), well_formed(text))
    return _CI_COMMAND.sub(r"\1\2\\", spelt)


def escape_lines(text: str) -> str:
    return "\n".join(map(escape_controls, text.split("\n")))


def escape_json(document: bytes) -> bytes:
    """The same data, with no old-style CI command in it. Those count anywhere on a line."""
    return document.replace(b"##[", b"#\\u0023[")
