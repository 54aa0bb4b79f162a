"""Finding the projects that have no gate yet, and naming their gates."""

import itertools
import re
from pathlib import Path
from typing import NamedTuple, cast

from mutagate.adapters import TOOLS
from mutagate.adapters.detection import Detection, Search, is_auxiliary
from mutagate.parity.config import ParityGate
from mutagate.project.gate_file import BaseGate, MutationGate, expand_words
from mutagate.project.workspace import Workspace
from mutagate.system.errors import Code, MutagateError

_NO_PORTS_IN = {"test", "tests", "build", "dist", "target"}
_DEEPEST = 4
_OTHER_LANGUAGES = {
    "*.gemspec": "Ruby",
    "Gemfile": "Ruby",
    "composer.json": "PHP",
    "cpanfile": "Perl",
    "Makefile.PL": "Perl",
    "mix.exs": "Elixir",
    "Package.swift": "Swift",
    "pubspec.yaml": "Dart",
    "CMakeLists.txt": "C or C++",
    "build.gradle*": "Gradle",
    "build.sbt": "Scala",
    "*.cabal": "Haskell",
}


class Project(NamedTuple):
    """A gate that a folder calls for."""

    tool: str
    folder: Path
    detection: Detection


def find_projects(search: Search, gates: list[BaseGate], folders: list[Path]) -> list[Project]:
    """Those that have no gate yet, in the given folders or anywhere."""
    projects = []
    for folder in folders or [search.root]:
        if not folder.is_dir() or not folder.is_relative_to(search.root):
            raise MutagateError(Code.BAD_ARGUMENT, f"{folder} is not a folder of the repository. Name a port's folder.")
        projects += _projects_under(folder, search, list(TOOLS), depth=0)
    projects = [project for project in projects if not any(_is_gated(project, gate, search.root) for gate in gates)]
    for project in projects:
        _exclude_drivers(project, gates, search.root)
    return projects


def gate_names(projects: list[Project], workspace: Workspace) -> list[str]:
    """One for each project. They differ from all others in more than letter case."""
    taken = {name.lower() for name in (*workspace.gate_names(), *workspace.allowlist_names())}
    gated = {name.lower() for name in workspace.gate_names()}
    names = []
    for project in projects:
        language = TOOLS[project.tool].language
        is_the_only_one = sum(other.tool == project.tool for other in projects) == 1
        if is_the_only_one and language not in gated:
            name = language
        else:
            name = _unused(f"{language}-{_place(project, workspace)}", taken)
        taken.add(name)
        names.append(name)
    return names


def _projects_under(folder: Path, search: Search, tools: list[str], depth: int) -> list[Project]:
    """A project's subfolders are searched only for other tools."""
    projects = []
    other_tools = []
    for tool in tools:
        detections = TOOLS[tool].detect(folder, search)
        projects += [Project(tool, folder, detection) for detection in detections]
        if not detections:
            other_tools.append(tool)
    for pattern, language in _OTHER_LANGUAGES.items():
        if not projects and depth and any(folder.glob(pattern)):
            search.note(
                f"{folder.relative_to(search.root).as_posix()} is a {language} project, which gets no gate. "
                "`tool: report` gates any tool that writes the mutation-testing-report-schema."
            )
            return projects
    if depth >= _DEEPEST:
        return projects

    names = sorted(path.name for path in folder.iterdir())
    for name in names:
        inner = folder / name
        if not inner.is_dir() or inner.is_symlink() or name.startswith("."):
            continue
        if name not in _NO_PORTS_IN and not is_auxiliary(name) and not search.generated.match(inner, names):
            projects += _projects_under(inner, search, other_tools, depth + 1)
    return projects


def _exclude_drivers(project: Project, gates: list[BaseGate], root: Path) -> None:
    """The files and folders that a parity gate starts are part of the tests."""
    drivers = []
    for port in (port for gate in gates if isinstance(gate, ParityGate) for port in gate.ports.values()):
        for word in expand_words(port.driver, root):
            path = (root / port.path / word).resolve()
            is_code = path.is_dir() or path.name.endswith(TOOLS[project.tool].sources.suffixes)
            if is_code and path.exists() and project.folder in path.parents:
                drivers.append(path.relative_to(project.folder).as_posix())
    if drivers:
        excluded = cast(list[str], project.detection.keys.get("exclude", []))
        project.detection.keys["exclude"] = sorted({*excluded, *drivers})


def _is_gated(project: Project, gate: BaseGate, root: Path) -> bool:
    if not isinstance(gate, MutationGate) or TOOLS[gate.tool].sources.suffixes != TOOLS[project.tool].sources.suffixes:
        return False
    folder = (root / gate.path).resolve()
    return project.folder.is_relative_to(folder) or folder.is_relative_to(project.folder)


def _place(project: Project, workspace: Workspace) -> str:
    place = project.detection.name or workspace.relative(project.folder)
    return re.sub(r"[\W_]+", "-", place).strip("-").lower() or "root"


def _unused(name: str, taken: set[str]) -> str:
    candidates = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)
