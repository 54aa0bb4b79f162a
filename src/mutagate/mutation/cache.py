"""Reusing a tool's results when nothing that they depend on has changed."""

import contextlib
import os
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct, structs

import mutagate
from mutagate.adapters.base import Toolchain
from mutagate.core.mutant import Mutant, ToolResult
from mutagate.mutation.plan import RunPlan
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.system import files
from mutagate.system.hashing import file_digest, value_digest

KEPT_ENTRIES = 40


class ToolRun(Struct):
    """A tool's results, with what it was run on."""

    plan: RunPlan  # as fitted to the tool
    result: ToolResult
    code_digest: str
    cache_key: str | None  # None if the results cannot be reused
    seconds: float  # that the tool took
    considered_survivors: list[str] = []  # the ids of those that had no entry when the verdicts were checked
    reused: bool = False


def key_for(port: Port, plan: RunPlan, digests: dict[str, str], toolchain: Toolchain) -> str | None:
    if toolchain.fingerprint is None:
        return None
    gate_file = file_digest(port.workspace.gate_path(port.name))
    aliases = {file: sorted(names) for file, names in port.files.items()}
    return value_digest([_own_code(), gate_file, digests, aliases, toolchain.fingerprint, _scope_of(plan)])


def is_empty(workspace: Workspace) -> bool:
    return not any(workspace.state.glob("cache/*.json"))


def load(workspace: Workspace, key: str | None) -> ToolRun | None:
    path = workspace.state / "cache" / f"{key}.json"
    try:
        run = msgspec.json.decode(path.read_bytes(), type=ToolRun)
        os.utime(path)
    except (OSError, msgspec.DecodeError):  # a damaged entry is only a miss
        return None
    return structs.replace(run, reused=True)


def save(workspace: Workspace, run: ToolRun) -> None:
    if run.cache_key is None:
        return
    folder = workspace.state_folder("cache")
    files.write_atomically(folder / f"{run.cache_key}.json", msgspec.json.encode(run))
    with contextlib.suppress(FileNotFoundError):  # another run may be clearing up too
        for path in sorted(folder.glob("*.json"), key=lambda path: -path.stat().st_mtime)[KEPT_ENTRIES:]:
            path.unlink()


def store_checks(workspace: Workspace, digest: str, checked: list[Mutant]) -> None:
    """Puts checked mutants into every stored run of the same code, so that a wrong verdict does not come back."""
    by_edit = {mutant.edit_key: mutant for mutant in checked}
    for path in workspace.state.glob("cache/*.json"):
        run = load(workspace, path.stem)
        if run and run.code_digest == digest:
            run.result.mutants = [by_edit.get(mutant.edit_key, mutant) for mutant in run.result.mutants]
            save(workspace, run)


def _scope_of(plan: RunPlan) -> object:
    """What a plan tests, without why: a widened run and a full one have the same results."""
    return msgspec.to_builtins([plan.extent, plan.targets, plan.changed_files, plan.shard])


@cache
def _own_code() -> str:
    """Stands for mutagate's version, and also tells apart two installs from git."""
    paths = Path(mutagate.__file__).parent.rglob("*")
    return value_digest(sorted(file_digest(path) for path in paths if path.suffix in (".py", ".go", ".txt", ".scm")))
