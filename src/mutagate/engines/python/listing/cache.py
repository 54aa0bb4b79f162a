"""Keeping each file's list of mutants for as long as its content stays the same."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

import msgspec

from mutagate.engines.python.listing.listed_mutant import ListedMutant
from mutagate.project.port import Port
from mutagate.source.file import Source
from mutagate.source.parts import REST
from mutagate.system import files
from mutagate.system.hashing import file_digest, value_digest

_EMPTY_BODY = "..."


class _Entry(msgspec.Struct):
    """What is kept for one file."""

    key: str
    mutants: list[ListedMutant]


def cached_mutants(
    port: Port, file: str, module_prefix: str, skip_patterns: list[str], parts: Collection[str] | None = None
) -> list[ListedMutant]:
    """If `parts` are given, the mutants of other functions may be missing."""
    source = port.checkout[file]
    if parts is not None:
        source = _with_only(parts, source)
    key = value_digest([_listing_code(), source.text, module_prefix, skip_patterns])
    path = (
        port.workspace.state_folder("python-mutants") / f"{value_digest([file, port.root == port.workspace.root])}.json"
    )
    try:
        entry = msgspec.json.decode(path.read_bytes(), type=_Entry)
        if entry.key == key:
            return entry.mutants
    except (OSError, msgspec.DecodeError):  # a damaged entry is only a miss
        pass
    from mutagate.engines.python.listing.edits import list_mutants  # libcst is slow to import

    entry = _Entry(key, list_mutants(source, module_prefix, skip_patterns))
    files.write_atomically(path, msgspec.json.encode(entry))
    return entry.mutants


def _with_only(parts: Collection[str], source: Source) -> Source:
    """The bodies of all other functions are blanked, since parsing them takes most of the time. No offset moves."""
    if "no mutate" in source.text or not source.outline.parses:  # a pragma can reach from one function into the next
        return source
    characters = list(source.text)
    for name in source.parts.keys() - {REST, *parts}:
        for region in source.scopes[name]:
            start, end = region.body
            if region.kind == "function" and len(source.text[start:end].partition("\n")[0]) >= len(_EMPTY_BODY):
                characters[start:end] = _EMPTY_BODY + re.sub(".", " ", source.text[start + len(_EMPTY_BODY) : end])
    return Source(source.file, "".join(characters))


@cache
def _listing_code() -> list[str]:
    return [file_digest(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
