"""`init`: gate files for the ports that a repository has, a noxfile, and a CI workflow. It overwrites nothing."""

import contextlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from mutagate.actions.load import load_gate
from mutagate.actions.workflow import WORKFLOWS, workflow_text
from mutagate.adapters import TOOLS, generated_folders
from mutagate.project.gate_file import LATEST_EDITION, BaseGate, MutationGate
from mutagate.project.workspace import Workspace
from mutagate.system.errors import Code, MutagateError

NOXFILE = "from mutagate.nox import register\n\nregister()\n"

_NO_PORTS_IN = {"vendor", "testdata", "fixtures", "test", "tests", "examples", "docs", "build", "dist", "target"}
_DEEPEST = 4


class InitFile(NamedTuple):
    """A file that `init` wrote, or kept because it was there already."""

    path: str
    is_new: bool
    missing_text: str = ""  # what the user has to add to a file that was kept


class _Project(NamedTuple):
    """A folder that a tool can gate."""

    tool: str
    folder: Path
    gate_keys: dict[str, object]


def init_repository(ci: str | None) -> list[InitFile]:
    workspace = _find_workspace()
    gates = [load_gate(workspace, name) for name in workspace.gate_names()]
    projects = _find_projects(workspace.root, list(TOOLS), depth=0)
    if not projects and not gates:
        raise MutagateError(
            Code.NO_PROJECT,
            f"found no Python, Go, TypeScript, C#, Rust or Java project with tests under {workspace.root}. "
            "Write gates/<name>.yaml.",
        )
    texts: dict[Path, str] = {}
    for project in projects:
        if not any(_is_gate_for(gate, project, workspace.root) for gate in gates):
            texts[workspace.gate_path(_gate_name(project, projects, workspace))] = _gate_text(project, workspace)
    texts[workspace.root / "noxfile.py"] = NOXFILE
    if ci:
        tools = {project.tool for project in projects} | {gate.tool for gate in gates}
        texts[workspace.root / WORKFLOWS[ci]] = workflow_text(ci, tools, workspace)
    return [_create(path, text, workspace) for path, text in texts.items()]


def _find_workspace() -> Workspace:
    with contextlib.suppress(MutagateError):
        return Workspace.find()
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / ".git").exists():
            return Workspace(folder)
    return Workspace(here)


def _find_projects(folder: Path, tools: list[str], depth: int) -> list[_Project]:
    """A project's subfolders are searched only for other tools."""
    projects = []
    other_tools = []
    for tool in tools:
        detect = TOOLS[tool].detect
        if detect and (keys := detect(folder)) is not None:
            projects.append(_Project(tool, folder, keys))
        else:
            other_tools.append(tool)
    if depth >= _DEEPEST:
        return projects
    names = sorted(path.name for path in folder.iterdir())
    for name in names:
        inner = folder / name
        if not inner.is_dir() or inner.is_symlink() or name.startswith(".") or name in _NO_PORTS_IN:
            continue
        if not generated_folders().match(inner, names):
            projects += _find_projects(inner, other_tools, depth + 1)
    return projects


def _is_gate_for(gate: BaseGate, project: _Project, root: Path) -> bool:
    if not isinstance(gate, MutationGate) or (root / gate.path).resolve() != project.folder:
        return False
    return TOOLS[gate.tool].sources.suffixes == TOOLS[project.tool].sources.suffixes


def _gate_name(project: _Project, projects: list[_Project], workspace: Workspace) -> str:
    language = TOOLS[project.tool].language
    is_the_only_one = sum(other.tool == project.tool for other in projects) == 1
    if is_the_only_one and language not in workspace.gate_names():
        return language
    if project.folder == workspace.root:
        return f"{language}-root"
    return f"{language}-{workspace.relative(project.folder).replace('/', '-').replace('.', '')}"


def _gate_text(project: _Project, workspace: Workspace) -> str:
    gate_text = f"edition: {LATEST_EDITION}\ntool: {project.tool}\n"
    for key, value in {"path": workspace.relative(project.folder), **project.gate_keys}.items():
        gate_text += f"{key}: {json.dumps(value, ensure_ascii=False)}\n"
    return gate_text


def _create(path: Path, text: str, workspace: Workspace) -> InitFile:
    shown = workspace.relative(path)
    if not os.path.lexists(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
        return InitFile(shown, is_new=True)
    first_line = text.partition("\n")[0]
    if path.suffix in (".py", ".cfg") and first_line.encode() not in path.read_bytes():
        return InitFile(shown, is_new=False, missing_text=text)
    return InitFile(shown, is_new=False)
