"""The gates for a folder of C# projects: one for each library that tests reach."""

import json
import os
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from mutagate.adapters.detection import Detection, InstallStep, Search
from mutagate.adapters.dotnet import gaps, tool
from mutagate.adapters.dotnet.msbuild import MsBuild, Project, sdk_version
from mutagate.adapters.dotnet.projects import AUXILIARY, Projects, is_auxiliary_project, runs_as_a_program, runtime_of
from mutagate.project.job import Job
from mutagate.project.workspace import Workspace
from mutagate.system.errors import NotRun, explain
from mutagate.system.text import truncate

VERSION = "5.1.0"
_FOR_OLDER_SDKS = "4.16.0"


def detect(folder: Path, search: Search) -> list[Detection]:
    found = [file for file in search.files(folder) if file.suffix == ".csproj"]
    paths = [(folder / file).relative_to(search.root).as_posix() for file in found]
    candidates = [path for path in paths if not is_auxiliary_project(path)]
    if not candidates or not _is_root_of(folder, [search.root / path for path in candidates]):
        return []
    try:
        sdk = sdk_version(search.runner, folder)
    except NotRun as error:
        search.note(f"The C# projects have no gate yet, because {explain(error)}")
        return []
    listed = search.output_of("dotnet", "--list-runtimes")
    runtimes = set(map(int, re.findall(r"^Microsoft\.NETCore\.App (\d+)\.", listed, re.MULTILINE)))
    cache_folder = Workspace(search.root).state_folder("msbuild")
    msbuild = MsBuild(search.root, search.generated, search.runner, cache_folder, sdk)
    projects = Projects(msbuild, candidates)
    detections = []
    for library in _libraries(projects, paths, search):
        tests = projects.tests_of(library)
        detection = _gate(folder, search.root, library, tests)
        if unreadable := [search.root / path for path in sorted(projects.failures)]:
            detection.keys["exclude"] = [os.path.relpath(path, folder) for path in unreadable]
        _choose_framework(detection, [projects.frameworks[test.path] for test in tests], runtimes)
        detection.notes += gaps.razor_notes(search.root, msbuild.files, [library])
        _add_manifest(detection, search, folder, sdk)
        detections.append(detection)
    return detections


def install_steps(job: Job) -> list[InstallStep]:
    manifest = tool.find_manifest(job.port.root, job.port.workdir)
    if job.port.gate.command or manifest is None or b'"dotnet-stryker"' in manifest.read_bytes():
        return []
    version = _version_for(sdk_version(job.runner, job.port.workdir))
    argv = ["dotnet", "tool", "install", "dotnet-stryker", "--version", version]
    return [InstallStep(argv, job.port.workdir, (manifest,))]


def _libraries(projects: Projects, paths: list[str], search: Search) -> list[Project]:
    """Each other project that holds no tests is named, with the reason."""
    libraries = []
    left_out: dict[str, list[str]] = defaultdict(list)
    for path in sorted(paths):
        project = projects.by_path.get(path)
        if path in projects.failures:
            search.note(f"{path} has no gate, and kills nothing: {explain(projects.failures[path])}")
        elif project is None:
            left_out[AUXILIARY].append(path)
        elif project in projects.tests:
            continue
        elif why := projects.why_not_a_library(project) or (not projects.tests_of(project) and "no test reaches"):
            left_out[why].append(path)
        else:
            libraries.append(project)
    for why, projects_left_out in left_out.items():
        search.note(f"No gate for a project that {why}: {', '.join(projects_left_out)}.")
    return libraries


def _is_root_of(folder: Path, project_files: list[Path]) -> bool:
    """Without a solution, the root is the innermost folder that holds all the projects."""
    has_solution = any(folder.glob("*.sln")) or any(folder.glob("*.slnx"))
    return has_solution or os.path.commonpath([path.parent for path in project_files]) == str(folder)


def _gate(folder: Path, root: Path, library: Project, tests: list[Project]) -> Detection:
    """The perimeter is the project's folder, with what it compiles from elsewhere."""
    own_folder = (root / library.path).parent
    elsewhere = [root / file for file in library.compiled if not (root / file).is_relative_to(own_folder)]
    linked = [path for path in elsewhere if path.is_relative_to(folder) and path.is_file()]
    keys: dict[str, object] = {"project": os.path.relpath(root / library.path, folder)}
    if own_folder != folder:
        keys["mutate"] = [os.path.relpath(path, folder) for path in (own_folder, *sorted(linked))]
    if any(map(runs_as_a_program, tests)):
        keys["args"] = ["-t", "mtp"]
    keys["setup"] = [["dotnet", "tool", "restore"]]
    detection = Detection(keys, name=PurePosixPath(library.path).stem)
    if outside := [os.path.relpath(path, root) for path in elsewhere if not path.is_relative_to(folder)]:
        detection.notes.append(f"It also compiles files outside `path`: {truncate(', '.join(outside), 300)}.")
    return detection


def _choose_framework(detection: Detection, frameworks: list[list[str]], runtimes: set[int]) -> None:
    """Left to itself, Stryker.NET takes another of several frameworks on each run, even one that cannot run here."""
    by_runtime = {runtime_of(name) or 0: name for names in frameworks for name in names}
    by_runtime.pop(0, None)
    if not by_runtime:
        names = sorted({name for names in frameworks for name in names})
        detection.notes.append(f"The tests target only {', '.join(names)}, which need Windows.")
        return
    shared = [runtime for runtime, name in by_runtime.items() if all(name in names for names in frameworks)]
    choices = shared or list(by_runtime)
    installed = runtimes.intersection(choices)
    older = [runtime for runtime in choices if runtime < max(runtimes, default=0)]
    framework = by_runtime[max(installed or older or choices)]
    detection.keys["framework"] = framework
    if older and not (installed and shared):
        detection.keys["env"] = {"DOTNET_ROLL_FORWARD": "Major"}
        detection.notes.append("A runtime that the tests target is not installed, so they run on a newer one.")
    elif not installed:
        detection.notes.append(f"Install the .NET 10 SDK and the runtime of {framework}.")


def _version_for(sdk: str) -> str:
    return _FOR_OLDER_SDKS if tool.why_sdk_cannot_run(VERSION, sdk) else VERSION


def _add_manifest(detection: Detection, search: Search, folder: Path, sdk: str) -> None:
    version = _version_for(sdk)
    if problem := tool.why_sdk_cannot_run(version, sdk):
        search.note(problem)
    elif version != VERSION:
        search.note(f"Stryker.NET {VERSION} cannot run with the .NET SDK {sdk}, so the gates use {version}.")
    if not tool.find_manifest(search.root, folder):
        tools = {"dotnet-stryker": {"version": version, "commands": ["dotnet-stryker"]}}
        manifest = {"version": 1, "isRoot": True, "tools": tools}
        detection.files[folder / tool.MANIFEST_NAMES[0]] = json.dumps(manifest, indent=2) + "\n"
