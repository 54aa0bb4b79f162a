"""Gate files: the keys that every tool shares, and reading them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from mutagate.core.mutant import Kind
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import MutagateError

Argv = Annotated[list[str], Meta(min_length=1)]
Count = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(gt=0)]


class StrictStruct(Struct, forbid_unknown_fields=True, kw_only=True):
    """A mapping in a file that people write."""


class Limits(StrictStruct):
    """When a run is too odd to be believed."""

    no_kill: Count = 20
    all_lost: Count = 1
    lost: Count = 5
    lost_share: Share = 0.25
    file_crashes: Count = 5
    file_crash_share: Share = 0.1


class Policy(StrictStruct):
    """What a team demands of its entries."""

    min_reason_length: Count = 0
    kinds: list[Kind] = msgspec.field(default_factory=lambda: ["equivalent", "unreachable", "debt"])
    require_approver: bool = False
    approvers: list[str] = []
    suppressions: Literal["allow", "fail"] = "allow"


class BaseGate(StrictStruct, kw_only=True):
    tool: str
    timeout: Seconds = 1800
    informational: bool = False
    env: dict[str, str] = {}


class MutationGate(BaseGate, kw_only=True):
    """A mutation gate. An adapter with keys of its own subclasses it."""

    path: str
    mutate: list[str] = []
    exclude: list[str] = []
    setup: list[Argv] = []
    command: list[str] = []
    args: list[str] = []
    workdir: str = "."
    config: str | None = None
    inputs: list[str] = []
    ignore_changes: list[str] = msgspec.field(default_factory=lambda: ["**/*.md"])
    sandbox: bool = False
    challenge: list[str] = []
    timeouts: Literal["detected", "fail"] = "detected"
    crashes: Literal["uncounted", "fail"] = "uncounted"
    recheck: Literal["warn", "fail"] = "warn"
    limits: Limits = msgspec.field(default_factory=Limits)
    policy: Policy = msgspec.field(default_factory=Policy)


G = TypeVar("G", bound=BaseGate)
_PATHS = ("path", "workdir", "config", "report", "scenarios", "mutate", "exclude", "inputs", "ignore_changes")
_CHOICES = ("tool", "timeouts", "crashes", "recheck")


def read_gate(path: Path, root: Path, shapes: Mapping[str, type[G]]) -> G:
    document = yaml_nodes.parse(files.read_document(path), path)
    assert isinstance(document.value, dict)
    lines = {key: node.line for key, node in document.value.items()}
    data = {key: _tidy(key, value) for key, value in document.as_text().items()}
    tool = data.get("tool")
    if not isinstance(tool, str) or tool not in shapes:
        if tool is None:
            yaml_nodes.convert(data, MutationGate, document, path)
        raise MutagateError(f"{path}:{lines['tool']}: unknown tool `{tool}`. Use one of: {', '.join(shapes)}.")
    gate = yaml_nodes.convert(data, shapes[tool], document, path)
    if isinstance(gate, MutationGate):
        # A set-up command may be what makes `workdir`.
        for key, folder in (("path", root / gate.path), ("workdir", root / gate.path / gate.workdir)):
            if files.within(root, folder) is None or not (folder.is_dir() or (key == "workdir" and gate.setup)):
                raise MutagateError(
                    f"{path}:{lines[key]}: `{data[key]}` is no folder in the repository. "
                    f"Give `{key}` relative to {root if key == 'path' else '`path`'}."
                )
    return gate


def expand(text: str, root: Path) -> str:
    return text.replace("{root}", str(root))


def _tidy(key: str, value: object) -> object:
    if key in _PATHS and isinstance(value, list):
        return [_tidy(key, item) for item in value]
    if key in _PATHS and isinstance(value, str):
        return value.strip().replace("\\", "/").removeprefix("./") or "."
    return value.strip().lower() if key in _CHOICES and isinstance(value, str) else value
