"""Keeping each file's list of mutants for as long as its content stays the same."""

from functools import cache
from pathlib import Path

import msgspec

from mutagate.engines.python.listing.listed_mutant import ListedMutant
from mutagate.project.port import Port
from mutagate.system import files
from mutagate.system.hashing import file_digest, value_digest


class _Entry(msgspec.Struct):
    """What is kept for one file."""

    key: str
    mutants: list[ListedMutant]


def cached_mutants(port: Port, file: str, module_prefix: str, skip_patterns: list[str]) -> list[ListedMutant]:
    source = port.checkout[file]
    key = value_digest([_listing_code(), source.text, module_prefix, skip_patterns])
    path = port.workspace.state_folder("python-mutants") / f"{value_digest(file)}.json"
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


@cache
def _listing_code() -> list[str]:
    return [file_digest(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
