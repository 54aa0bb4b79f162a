"""Checking the version of an installed program."""

import re

from mutagate.system.errors import Code, Unsupported


def require_version(tool: str, text: str, least: tuple[int, ...], below: tuple[int, ...], remedy: str) -> str:
    """The first version number in `text`, if it is one that mutagate was written for."""
    version = re.search(r"\d+(?:\.\d+)+", text)
    if version is None:
        raise Unsupported(Code.UNSUPPORTED_VERSION, f"{tool} of unknown version is not supported. {remedy}")
    if not least <= tuple(map(int, version[0].split("."))) < below:
        raise Unsupported(Code.UNSUPPORTED_VERSION, f"{tool} {version[0]} is not supported. {remedy}")
    return version[0]
