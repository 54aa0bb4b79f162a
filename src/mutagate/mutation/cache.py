"""Reusing a tool's findings when nothing that they depend on has changed."""

import contextlib
import os
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from mutagate.core.mutant import ToolResult
from mutagate.project.port import Port
from mutagate.project.selection import Parts
from mutagate.system import files

KEPT_ENTRIES = 40


class Tested(Struct):
    findings: ToolResult
    parts: Parts | None  # what was tested; None for the whole perimeter
    narrowed: bool  # by more than sharding


def key_for(port: Port, digests: dict[str, str], fingerprint: object, scope: object) -> str | None:
    if fingerprint is None:
        return None
    gate_file = files.file_digest(port.workspace.gate_path(port.name))
    aliases = {file: sorted(names) for file, names in port.files.items()}
    return files.value_digest([_own_code(), gate_file, digests, aliases, fingerprint, scope])


def load(port: Port, key: str | None) -> Tested | None:
    path = port.workspace.state / "cache" / f"{key}.json"
    with contextlib.suppress(OSError, msgspec.DecodeError):  # a damaged entry is only a miss
        tested = msgspec.json.decode(path.read_bytes(), type=Tested)
        os.utime(path)
        return tested
    return None


def save(port: Port, key: str, tested: Tested) -> None:
    folder = port.workspace.state_folder("cache")
    files.write_atomically(folder / f"{key}.json", msgspec.json.encode(tested))
    with contextlib.suppress(FileNotFoundError):  # another run may be clearing up too
        for path in sorted(folder.glob("*.json"), key=lambda path: -path.stat().st_mtime)[KEPT_ENTRIES:]:
            path.unlink()


@cache
def _own_code() -> str:
    """Stands for mutagate's version, and also tells apart two installs from git."""
    paths = Path(__file__).parents[1].rglob("*")
    return files.value_digest(
        sorted(files.file_digest(path) for path in paths if path.suffix in (".py", ".go", ".txt", ".scm"))
    )
