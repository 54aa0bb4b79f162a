"""Writing gate files, the tools' configs, a noxfile and a CI workflow. Nothing is overwritten."""

import contextlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from mutagate.actions.init.projects import Project, find_projects, gate_names
from mutagate.actions.load import load_gate
from mutagate.actions.workflow import workflow_path, workflow_text
from mutagate.adapters import generated_folders
from mutagate.adapters.detection import Search, wanted_node_version
from mutagate.project.gate_file import LATEST_EDITION, MutationGate
from mutagate.project.workspace import Workspace
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.log import CommandLog
from mutagate.system.process.runner import Runner
from mutagate.system.tempdir import scratch_folder

NOXFILE = "from mutagate.nox import register\n\nregister()\n"

_PROBE_SECONDS = 60


class InitFile(NamedTuple):
    """A file that `init` wrote, or kept because it was there already."""

    path: str
    is_new: bool
    missing_text: str = ""  # what the user has to add to a file that was kept


class InitResult(NamedTuple):
    """The files of `init`, and what it has to say about the new gates."""

    files: list[InitFile]
    notes: list[str]


def find_workspace() -> Workspace:
    with contextlib.suppress(MutagateError):
        return Workspace.find()
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / ".git").exists():
            return Workspace(folder)
    return Workspace(here)


def write_files(workspace: Workspace, ci: str | None, folders: list[Path]) -> InitResult:
    """With `folders`, only the projects in those get gates. `ci` alone adds none to a repository that has some."""
    gates = [load_gate(workspace, name) for name in workspace.gate_names()]
    with scratch_folder() as scratch, Runner(CommandLog(scratch), {}, _PROBE_SECONDS) as runner:
        search = Search(workspace.root, generated_folders(), runner)
        projects = [] if ci and gates and not folders else find_projects(search, gates, folders)
    if not projects and not gates:
        raise MutagateError(
            Code.NO_PROJECT,
            f"found no Python, Go, TypeScript, C#, Rust or Java project with tests under {workspace.root}. "
            + "\n".join(["Write gates/<name>.yaml.", *search.notes]),
        )

    texts: dict[Path, str] = {}
    notes = search.notes
    for project, name in zip(projects, gate_names(projects, workspace), strict=True):
        texts[workspace.gate_path(name)] = _gate_text(project, workspace)
        texts |= project.detection.files
        notes += [f"{name}: {note}" for note in project.detection.notes]
    if _pytest_imports_every_module(workspace.root):
        notes.append(
            "No noxfile.py was written, as pytest would import it for its doctests. `mutagate run` needs none."
        )
    else:
        texts[workspace.root / "noxfile.py"] = NOXFILE
    if ci:
        tools = {project.tool for project in projects} | {gate.tool for gate in gates}
        places = [workspace.root / gate.path for gate in gates if isinstance(gate, MutationGate)]
        places += [project.folder for project in projects]
        node_version = max((wanted_node_version(folder, workspace.root) for folder in places), default=0)
        texts[workflow_path(ci, workspace)] = workflow_text(ci, tools, workspace, node_version)
    return InitResult([_create(path, text, workspace) for path, text in texts.items()], notes)


def _gate_text(project: Project, workspace: Workspace) -> str:
    gate_text = f"edition: {LATEST_EDITION}\ntool: {project.tool}\n"
    for key, value in {"path": workspace.relative(project.folder), **project.detection.keys}.items():
        gate_text += f"{key}: {json.dumps(value, ensure_ascii=False)}\n"
    return gate_text


def _pytest_imports_every_module(root: Path) -> bool:
    configs = [root / name for name in ("pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")]
    settings = b"".join(path.read_bytes() for path in configs if path.is_file())
    return b"--doctest-modules" in settings and b"testpaths" not in settings


def _create(path: Path, text: str, workspace: Workspace) -> InitFile:
    shown = Path(os.path.relpath(path, workspace.root)).as_posix()
    if not os.path.lexists(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
        return InitFile(shown, is_new=True)
    first_line = text.partition("\n")[0]
    if path.suffix == ".py" and first_line.encode() not in path.read_bytes():
        return InitFile(shown, is_new=False, missing_text=text)
    return InitFile(shown, is_new=False)
