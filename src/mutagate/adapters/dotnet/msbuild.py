"""Asking MSBuild what a project is, with its imports and conditions resolved."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from mutagate.project.walk import FileListing, GeneratedFolders
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError, NotRun
from mutagate.system.hashing import file_digest, value_digest
from mutagate.system.process.pool import worker_pool
from mutagate.system.process.posix import available_cpus
from mutagate.system.process.runner import Outcome, Runner

QUIET = {"DOTNET_NOLOGO": "1", "DOTNET_CLI_UI_LANGUAGE": "en", "MSBUILDDISABLENODEREUSE": "1"}
# An evaluation takes half a second, of which these save a third.
_QUICK_START = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_TieredPGO": "0",
    "DOTNET_gcConcurrent": "0",
    "DOTNET_EnableDiagnostics": "0",
}

_PROPERTIES = (
    "TargetFramework,TargetFrameworks,TargetPath,OutputType,IsPackable,IsTestProject,IsTestingPlatformApplication,"
    "RunSettingsFilePath,BaseOutputPath,BaseIntermediateOutputPath,UsingMSTestSdk,EnableNUnitRunner,EnableMSTestRunner"
)
_READ_BY_MSBUILD = re.compile(r"(?i).*\.(\w*proj|projitems|props|targets|rsp|user)|global\.json|nuget\.config")
_ABOVE_THE_REPOSITORY = ("Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props", "global.json")
_MOST_KEPT = 8  # states of the repository, such as a branch and its merge base


class Project(Struct, kw_only=True):
    """What MSBuild says of one project, for one of its target frameworks. Paths are from the repository root."""

    path: str
    frameworks: list[str]
    framework: str  # empty if it has several, and none was named. MSBuild then gives no files
    compiled: list[str]
    references: list[str]  # the projects whose code it runs
    build_references: list[str]  # the others, such as analyzers
    packages: list[str]
    assembly: str
    build_folders: list[str]
    run_settings: str
    properties: dict[str, str]  # in lower case


class CannotEvaluate(MutagateError):
    """MSBuild refuses a project."""

    def __init__(self, path: str, outcome: Outcome, runner: Runner) -> None:
        self.cause = runner.excerpt(outcome.output) or f"it exited with {outcome.exit_code}"
        remedy = f"Fix what it reports, so that `dotnet build {path}` works here, or `exclude` the project"
        super().__init__(Code.BUILD_FAILED, f"MSBuild cannot evaluate {path}. {remedy}.\n{self.cause}")


class MsBuild:
    """Its answers are kept in `cache_folder` until a file changes that it may have read."""

    def __init__(self, root: Path, generated: GeneratedFolders, runner: Runner, cache_folder: Path, sdk: str) -> None:
        self.root = root
        self.files = list(FileListing(root, root, generated).aliases)
        self._runner = runner
        self._cache_file = cache_folder / f"{value_digest([sdk, self._inputs()])[:16]}.json"
        self._answers: dict[str, Project] = {}
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self._answers = msgspec.json.decode(self._cache_file.read_bytes(), type=dict[str, Project])

    def evaluate(self, frameworks: Mapping[str, str], configuration: str) -> dict[str, Project | CannotEvaluate]:
        """`frameworks` has the path of each project, with the framework to evaluate it for, or an empty text."""
        known = len(self._answers)
        with worker_pool(self._runner, available_cpus()) as pool:
            answers = list(pool.map(lambda path: self._answer(path, frameworks[path], configuration), frameworks))
        if len(self._answers) > known:
            self._save()
        return dict(zip(frameworks, answers, strict=True))

    def _answer(self, path: str, framework: str, configuration: str) -> Project | CannotEvaluate:
        key = f"{path} {framework} {configuration}"
        if key in self._answers:
            return self._answers[key]
        project_file = self.root / path
        argv = ["dotnet", "msbuild", str(project_file), f"-getProperty:{_PROPERTIES}"]
        argv += ["-getItem:Compile,ProjectReference,PackageReference", *property_flags(configuration, framework)]
        # Started in the project's folder, `dotnet` goes by the global.json that a build of it would.
        folder = project_file.parent if project_file.parent.is_dir() else self.root
        outcome = self._runner.capture(argv, folder, env=QUIET | _QUICK_START)
        try:
            answer = msgspec.json.decode(outcome.stdout[outcome.stdout.find("{") :])
            self._answers[key] = self._project(path, answer["Properties"], answer["Items"])
        except (msgspec.DecodeError, KeyError, TypeError):
            return CannotEvaluate(path, outcome, self._runner)
        return self._answers[key]

    def _project(self, path: str, properties: dict[str, str], items: dict[str, list[dict[str, Any]]]) -> Project:
        def from_root(values: Iterable[str]) -> list[str]:
            folder = (self.root / path).parent
            paths = (files.within(self.root, folder / value.replace("\\", "/")) for value in values if value)
            return list(dict.fromkeys(filter(None, paths)))

        references, build_references = [], []
        for item in items["ProjectReference"]:
            if item.get("ReferenceOutputAssembly", "").lower() == "false":
                build_references.append(item["FullPath"])
            else:
                references.append(item["FullPath"])
        frameworks = properties["TargetFramework"] or properties["TargetFrameworks"]
        return Project(
            path=path,
            frameworks=re.findall(r"[^;\s]+", frameworks),
            framework=properties["TargetFramework"],
            compiled=from_root(item["FullPath"] for item in items["Compile"]),
            references=from_root(references),
            build_references=from_root(build_references),
            packages=[item["Identity"].lower() for item in items["PackageReference"]],
            assembly="".join(from_root([properties["TargetPath"]])) or properties["TargetPath"],
            build_folders=from_root([properties["BaseOutputPath"], properties["BaseIntermediateOutputPath"]]),
            run_settings="".join(from_root([properties["RunSettingsFilePath"]])),
            properties={name: value.lower() for name, value in properties.items() if not name.endswith("Path")},
        )

    def _inputs(self) -> object:
        """The project files, the files and the variables that those name, and which sources there are."""
        own = [self.root / file for file in self.files if _READ_BY_MSBUILD.fullmatch(file.rpartition("/")[2])]
        text = "\n".join(path.read_text("utf-8", "replace") for path in own)
        words = set(re.findall(r"[\w.-]+", text))
        sources = [file for file in self.files if file.endswith(".cs")]
        named = [self.root / file for file in set(self.files) - set(sources) if file.rpartition("/")[2] in words]
        variables = {name: value for name, value in self._runner.env.items() if f"$({name})" in text}
        digests = {os.path.relpath(path, self.root): file_digest(path) for path in sorted({*own, *named})}
        return [_PROPERTIES, digests, settings_above(self.root), variables, sources]

    def _save(self) -> None:
        files.write_atomically(self._cache_file, msgspec.json.encode(self._answers))
        with contextlib.suppress(OSError):  # another run may be doing the same
            for old in sorted(self._cache_file.parent.glob("*.json"), key=os.path.getmtime)[:-_MOST_KEPT]:
                old.unlink()


def property_flags(configuration: str, framework: str = "") -> list[str]:
    values = {"Configuration": configuration, "TargetFramework": framework}
    return [f"-p:{name}={value}" for name, value in values.items() if value]


def settings_above(root: Path) -> list[str]:
    """The digests of what MSBuild imports from the folders above a repository."""
    paths = [folder / name for folder in root.parents for name in _ABOVE_THE_REPOSITORY]
    return [file_digest(path) for path in paths if path.is_file()]


def sdk_version(runner: Runner, folder: Path) -> str:
    """That of the SDK which `dotnet` picks in a folder."""
    try:
        outcome = runner.capture(["dotnet", "--version"], folder, env=QUIET)
    except NotRun:
        raise NotRun(Code.TOOL_MISSING, "`dotnet` was not found. Install the .NET 10 SDK.") from None
    if outcome.exit_code:
        message = "no installed .NET SDK fits. Install the one that global.json pins, or allow a newer one there."
        raise NotRun(Code.TOOL_MISSING, f"{message}\n{runner.excerpt(outcome.output)}")
    return outcome.stdout.strip()


def major_of(version: str) -> int:
    number = re.match(r"\d+", version)
    return int(number[0]) if number else 0
