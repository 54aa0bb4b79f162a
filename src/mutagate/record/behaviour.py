"""Which shared inputs each challenged mutant changes. It is kept beside the results, as evidence for siblings."""

import contextlib
from pathlib import Path

import msgspec

from mutagate.project.workspace import Workspace
from mutagate.system import files
from mutagate.system.errors import MutagateError

Behaviour = dict[str, str]
"""For the digest of each pool of inputs, that of the inputs which the mutant changes. Empty if it changes none."""

_FOLDER = "behaviour"


def read_behaviours(workspace: Workspace, gate: str) -> dict[str, Behaviour]:
    """By mutant id."""
    with contextlib.suppress(MutagateError):
        return files.read_json(_path(workspace, gate), dict[str, Behaviour], "list of behaviours")
    return {}


def add_behaviours(workspace: Workspace, gate: str, behaviours: dict[str, Behaviour]) -> None:
    workspace.state_folder(_FOLDER)
    files.write_atomically(_path(workspace, gate), msgspec.json.encode(read_behaviours(workspace, gate) | behaviours))


def behave_alike(first: Behaviour, second: Behaviour) -> bool | None:
    """None if no input that both were given shows anything."""
    telling = [pool for pool in first.keys() & second.keys() if first[pool] or second[pool]]
    return all(first[pool] == second[pool] for pool in telling) if telling else None


def _path(workspace: Workspace, gate: str) -> Path:
    return workspace.state / _FOLDER / f"{gate}.json"
