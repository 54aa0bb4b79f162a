"""The witnesses that `challenge` has found, kept beside the results for as long as they stand."""

from pathlib import Path

import msgspec

from mutagate.core.witness import Refutation
from mutagate.project.port import Port
from mutagate.system import files
from mutagate.system.errors import Code

_FOLDER = "witnesses"


def read_refutations(port: Port) -> list[Refutation]:
    path = _path(port)
    if not path.exists():
        return []
    return files.read_json(path, list[Refutation], "list of witnesses", Code.INVALID_RECORD)


def replace_refutations(port: Port, old: list[Refutation], new: list[Refutation]) -> None:
    with port.workspace.lock(f"witnesses {port.name}"):
        kept = [refutation for refutation in read_refutations(port) if refutation not in old]
        port.workspace.state_folder(_FOLDER)
        files.write_atomically(_path(port), msgspec.json.encode(kept + new))


def _path(port: Port) -> Path:
    return port.workspace.state / _FOLDER / f"{port.name}.json"
