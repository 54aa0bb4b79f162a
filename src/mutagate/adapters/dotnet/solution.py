"""The projects of one gate: those that it mutates, the tests that reach them, and a solution of just these."""

import os
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement, tostring

from mutagate.adapters.dotnet.msbuild import QUIET, MsBuild, Project, major_of, property_flags
from mutagate.adapters.dotnet.projects import Projects, is_auxiliary_project, runtime_of
from mutagate.adapters.dotnet.settings import Settings
from mutagate.project.copies.workplace import Workplace
from mutagate.project.job import Job
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError

_NAME = "Mutagate"
_LISTED_PROJECT = re.compile(r'"([^"]+\.csproj)"')


class Solution:
    """Creating it asks MSBuild, unless its answers are stored."""

    def __init__(self, job: Job, settings: Settings, sdk: str) -> None:
        self._job = job
        self._settings = settings
        self._sdk = sdk
        port = job.port
        job.progress("reading the projects")
        msbuild = MsBuild(port.root, port.generated, job.runner, port.workspace.state_folder("msbuild"), sdk)
        named_tests = self._relative(settings.test_projects)
        candidates = named_tests or self._projects_in_reach()
        self.projects = Projects(msbuild, candidates, settings.configuration, runtime_of(settings.framework) or 0)
        needed = {path for project in self.projects.tests for path in self.projects.reached_by(project)}
        for path, failure in self.projects.failures.items():
            if path in needed or path in named_tests or not port.excludes(path):
                raise failure
        by_path = self.projects.by_path
        tests = [by_path[path] for path in named_tests] or self.projects.tests
        tests = [test for test in tests if test.path in candidates]
        reached = sorted({path for test in tests for path in self.projects.reached_by(test)})
        self.libraries = self._chosen([by_path[path] for path in reached if by_path[path] not in tests])
        self.tests = self.tests_reaching(self.libraries, tests) or tests

    def tests_reaching(self, libraries: Collection[Project], tests: list[Project]) -> list[Project]:
        paths = {library.path for library in libraries}
        return [test for test in tests if not paths.isdisjoint(self.projects.reached_by(test))]

    def libraries_compiling(self, wanted: Collection[str]) -> list[Project]:
        return [library for library in self.libraries if not set(library.compiled).isdisjoint(wanted)]

    def framework_of(self, test: Project) -> str:
        """Empty where the project has only one."""
        frameworks = self.projects.frameworks[test.path]
        if len(frameworks) < 2:
            return ""
        return self._settings.framework if self._settings.framework in frameworks else test.framework

    def restored_in(self, workplace: Workplace, tests: list[Project]) -> Path:
        """Writes a solution of these tests and all that they need into a workplace, and restores it."""
        job = self._job
        paths = sorted({path for test in tests for path in self.projects.reached_by(test, for_a_build=True)})
        workplace.keep_builds_in(folder for path in paths for folder in self.projects.by_path[path].build_folders)
        project_files = [workplace.root / path for path in paths]
        # The tool fails on a solution with `..` in its paths.
        folder = Path(os.path.commonpath([workplace.path_of(job.port.folder), *project_files]))
        solution = self._write(folder, [file.relative_to(folder).as_posix() for file in project_files])
        job.progress("restoring packages")
        argv = ["dotnet", "restore", solution.name, *property_flags(self._settings.configuration)]
        outcome = job.runner.run(argv, folder, env=QUIET | workplace.env(job.runner.env))
        if outcome.exit_code:
            failed = [path for path in paths if re.search(rf"{re.escape(path)} ?: error", outcome.output)]
            message = (
                f"{', '.join(failed or [test.path for test in tests])} cannot be restored. Check the package sources "
                "and their credentials, until `dotnet restore` works in a fresh clone"
            )
            raise job.runner.failure(Code.BUILD_FAILED, message, outcome)
        return solution

    def _write(self, folder: Path, paths: list[str]) -> Path:
        if major_of(self._sdk) < 10:  # it may not know the XML format
            self._job.runner.check(["dotnet", "new", "sln", "--name", _NAME], folder, env=QUIET)
            self._job.runner.check(["dotnet", "sln", f"{_NAME}.sln", "add", *paths], folder, env=QUIET)
            return folder / f"{_NAME}.sln"
        solution = Element("Solution")
        if self._settings.configuration.lower() not in ("", "debug", "release"):
            SubElement(SubElement(solution, "Configurations"), "BuildType", Name=self._settings.configuration)
        for path in paths:
            SubElement(solution, "Project", Path=path)
        (folder / f"{_NAME}.slnx").write_bytes(tostring(solution))
        return folder / f"{_NAME}.slnx"

    def _projects_in_reach(self) -> list[str]:
        """Where the tool would look for tests: in a solution or a test project's folder. Or else in the whole port."""
        port, settings = self._job.port, self._settings
        in_port = [file for file in port.files if file.endswith(".csproj")]
        if not settings.project_file:
            solutions = [settings.solution] if settings.solution else sorted(port.workdir.glob("*.sln*"))
            for solution in (path for path in solutions if path.suffix in (".sln", ".slnx")):
                listed = _LISTED_PROJECT.findall(
                    files.read_bytes(solution, files.MAX_YAML_BYTES).decode(errors="replace")
                )
                in_port = self._relative([solution.parent / path.replace("\\", "/") for path in listed])
                break
            else:
                in_port = [file for file in in_port if (port.root / file).parent == port.workdir] or in_port
        return [file for file in in_port if not is_auxiliary_project(port.entry_path(file))]

    def _chosen(self, reached: list[Project]) -> list[Project]:
        port, settings = self._job.port, self._settings
        if settings.project_file:
            chosen = [project for project in reached if port.root / project.path == settings.project_file]
        elif settings.project_name:
            chosen = [project for project in reached if PurePosixPath(settings.project_name).name in project.path]
        else:
            in_workdir = [project for project in reached if (port.root / project.path).parent == port.workdir]
            return (settings.test_projects and in_workdir) or reached
        if not chosen:
            name = port.entry_path(self._relative([settings.project_file])[0]) if settings.project_file else None
            message = f"no test project reaches {name or settings.project_name}. Correct `project`, or add a reference."
            raise MutagateError(Code.NO_TESTS, message)
        return chosen

    def _relative(self, paths: list[Path]) -> list[str]:
        relative = []
        for path in paths:
            file = files.within(self._job.port.root, path)
            if file is None:
                raise MutagateError(Code.OUTSIDE_REPOSITORY, f"{path} is outside the repository. Correct its path.")
            relative.append(file)
        return relative
