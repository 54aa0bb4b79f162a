"""The gates for a folder of C# projects: one for each project that has tests, started where no benchmark is built."""

import json
import os
import re
from pathlib import Path

from mutagate.adapters.detection import Detection, InstallStep, Search, folders_up_to, is_auxiliary
from mutagate.adapters.stryker.dotnet_projects import CSharpProject, read_project
from mutagate.project.job import Job

VERSION = "5.1.0"

_MANIFEST_NAMES = (".config/dotnet-tools.json", "dotnet-tools.json")
_NEW_MANIFEST = {
    "version": 1,
    "isRoot": True,
    "tools": {"dotnet-stryker": {"version": VERSION, "commands": ["dotnet-stryker"]}},
}


def detect(folder: Path, search: Search) -> list[Detection]:
    projects = {}
    for file in search.files(folder):
        if file.suffix == ".csproj" and not any(map(is_auxiliary, (*file.parent.parts, file.stem))):
            project = read_project(search.root, (folder / file).relative_to(search.root))
            projects[project.path] = project
    tests_of: dict[Path, list[CSharpProject]] = {}
    for project in projects.values():
        for reference in project.references:
            if project.is_test and reference in projects and not _serves_tests(projects[reference]):
                tests_of.setdefault(reference, []).append(project)
    if not tests_of or not _is_root_of(folder, [search.root / path for path in projects]):
        return []
    runtimes = re.findall(r"^Microsoft\.NETCore\.App (\d+)\.", search.output_of("dotnet", "--list-runtimes"), re.M)
    detections = []
    for source, tests in tests_of.items():
        detection = _gate(folder, search.root, source, tests)
        _choose_framework(detection, tests, set(map(int, runtimes)))
        if not _find_manifest(search.root, folder):
            detection.files[folder / _MANIFEST_NAMES[0]] = json.dumps(_NEW_MANIFEST, indent=2) + "\n"
        detections.append(detection)
    return detections


def install_steps(job: Job) -> list[InstallStep]:
    manifest = _find_manifest(job.port.root, job.port.workdir)
    if job.port.gate.command or manifest is None or b'"dotnet-stryker"' in manifest.read_bytes():
        return []
    argv = ["dotnet", "tool", "install", "dotnet-stryker", "--version", VERSION]
    return [InstallStep(argv, job.port.workdir, (manifest,))]


def _serves_tests(project: CSharpProject) -> bool:
    return project.is_test or bool(re.search(r"(^|\.)Test(s|Utils|Utilities|Helpers?)?($|\.)", project.path.stem))


def _is_root_of(folder: Path, project_files: list[Path]) -> bool:
    """Without a solution, the root is the innermost folder that holds all the projects."""
    return _has_solution(folder) or os.path.commonpath([path.parent for path in project_files]) == str(folder)


def _has_solution(folder: Path) -> bool:
    return any(folder.glob("*.sln")) or any(folder.glob("*.slnx"))


def _gate(folder: Path, root: Path, source: Path, tests: list[CSharpProject]) -> Detection:
    """In a folder with a solution, Stryker.NET builds all of it. In a project's folder it builds what is needed."""
    test_files = [root / test.path for test in tests]
    workdir = test_files[0].parent
    args = []
    if len(tests) > 1 or len(tests[0].references) > 1 or _has_solution(workdir):
        workdir = (root / source).parent
        for file in test_files:
            args += ["-tp", os.path.relpath(file, workdir)]
    if any(test.needs_mtp for test in tests):
        args += ["-t", "mtp"]

    keys: dict[str, object] = {"workdir": os.path.relpath(workdir, folder)}
    if (root / source).parent != folder:
        keys["mutate"] = [os.path.relpath((root / source).parent, folder)]
    if args:
        keys["args"] = args
    keys["setup"] = [["dotnet", "tool", "restore"]]
    return Detection(keys, name=source.stem)


def _choose_framework(detection: Detection, tests: list[CSharpProject], runtimes: set[int]) -> None:
    """Left to itself, Stryker.NET takes another of several frameworks on each run, even one that cannot run here."""
    shared = set.intersection(*(set(test.frameworks) for test in tests))
    by_major = {int(match[1]): name for name in shared if (match := re.fullmatch(r"net(?:coreapp)?(\d+)\.\d", name))}
    if not by_major:
        if shared:
            detection.notes.append(f"The tests target only {', '.join(sorted(shared))}, which need Windows.")
        return
    installed = by_major.keys() & runtimes
    older = [major for major in by_major if major < max(runtimes, default=0)]
    framework = by_major[max(installed or older or by_major)]
    detection.keys["framework"] = framework
    if older and not installed:
        detection.keys["env"] = {"DOTNET_ROLL_FORWARD": "Major"}
        detection.notes.append(f"The runtime of {framework} is not installed, so the tests run on a newer one.")
    elif not installed:
        detection.notes.append(f"Install the .NET 10 SDK and the runtime of {framework}.")


def _find_manifest(root: Path, folder: Path) -> Path | None:
    for parent in folders_up_to(root, folder):
        for name in _MANIFEST_NAMES:
            if (parent / name).is_file():
                return parent / name
    return None
