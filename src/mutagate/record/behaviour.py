"""Which shared inputs each challenged mutant changes. It is kept beside the results, as evidence for siblings."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from mutagate.project.workspace import Workspace
from mutagate.system import files
from mutagate.system.errors import MutagateError

Behaviour = dict[str, str]
"""For each pool of inputs, a bit for each input that the mutant changes, in hexadecimal."""

_FOLDER = "behaviour"


def read_behaviours(workspace: Workspace, gate: str) -> dict[str, Behaviour]:
    """By mutant id."""
    with contextlib.suppress(MutagateError):
        return files.read_json(_path(workspace, gate), dict[str, Behaviour], "list of behaviours")
    return {}


def add_behaviours(workspace: Workspace, gate: str, behaviours: dict[str, Behaviour]) -> None:
    workspace.state_folder(_FOLDER)
    files.write_atomically(_path(workspace, gate), msgspec.json.encode(read_behaviours(workspace, gate) | behaviours))


def as_bits(positions: Iterable[int]) -> str:
    return f"{sum(1 << position for position in positions):x}"


def likeness(first: Behaviour, second: Behaviour) -> float | None:
    """Of the inputs that either mutant changes, the share that both do. None if there are none.

    It is seldom 1 even for the same mutant, since ports differ on unusual inputs.
    """
    both = either = 0
    for pool in first.keys() & second.keys():
        ours, theirs = int(first[pool], 16), int(second[pool], 16)
        both += (ours & theirs).bit_count()
        either += (ours | theirs).bit_count()
    return both / either if either else None


def _path(workspace: Workspace, gate: str) -> Path:
    return workspace.state / _FOLDER / f"{gate}.json"
