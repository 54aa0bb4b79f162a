"""Which projects are tests, which are the libraries that those reach, and which are neither."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from mutagate.adapters.detection import is_auxiliary
from mutagate.adapters.dotnet.msbuild import CannotEvaluate, MsBuild, Project

AUXILIARY = "is a benchmark, a sample or a tool"

# `IsTestProject` is empty until a project is restored, so its packages are asked as well.
_RUNNER_PACKAGES = re.compile(
    r"microsoft\.net\.test\.sdk|mstest(\.testadapter)?|nunit3testadapter|tunit|xunit\.v3(\.core)?(\.mtp.*)?"
)
_ONLY_AS_A_PROGRAM = re.compile(r"tunit|xunit\.v3(\.core)?(\.mtp.*)?")
_TEST_ATTRIBUTE = re.compile(rb"[\[,]\s*[\w.]*(Fact|Theory|Test|TestCase\w*|TestMethod|TestFixture|Property)\s*[\](,]")
_TEST_FOLDER = re.compile(r"(?i)tests?|specs?|.*\.(unit|integration)?tests?")
_HELPER_NAME = re.compile(r"(^|\.)Test(s|Utils?|Utilities|Helpers?|Dummies|Doubles|Common|Base|Support|App)?($|\.)")
_RUNS_HERE = re.compile(r"net(?:coreapp)?(\d+)\.\d")


class Projects:
    """Some projects and all that they reference, each evaluated for the framework that is tested."""

    def __init__(
        self, msbuild: MsBuild, paths: Iterable[str], configuration: str = "", newest_runtime: int = 0
    ) -> None:
        """With `newest_runtime`, a project's newer frameworks are passed over where it has others."""
        self.root = msbuild.root
        self.by_path: dict[str, Project] = {}
        self.frameworks: dict[str, list[str]] = {}  # all of each project's
        self.failures: dict[str, CannotEvaluate] = {}
        self._msbuild = msbuild
        self._configuration = configuration
        self._newest_runtime = newest_runtime
        waiting = sorted(set(paths))
        while waiting:
            self._evaluate(waiting)
            named = {path for project in self.by_path.values() for path in _all_references(project)}
            waiting = sorted(named - self.by_path.keys() - self.failures.keys())
        self.tests = [project for _, project in sorted(self.by_path.items()) if self._holds_tests(project)]

    def reached_by(self, project: Project, *, for_a_build: bool = False) -> set[str]:
        """Directly or not, and with itself."""
        reached = [project.path]
        for path in reached:
            if known := self.by_path.get(path):
                references = _all_references(known) if for_a_build else known.references
                reached += [other for other in references if other not in reached]
        return set(reached)

    def tests_of(self, library: Project) -> list[Project]:
        return [test for test in self.tests if library.path in self.reached_by(test)]

    def why_not_a_library(self, project: Project) -> str | None:
        """None for a project that is there to be gated."""
        path = PurePosixPath(project.path)
        if _is_benchmark(project) or is_auxiliary_project(project.path):
            return AUXILIARY
        if project in self.tests:
            return "holds tests"
        is_among_tests = any(map(_TEST_FOLDER.fullmatch, path.parent.parts))
        has_helper_name = _HELPER_NAME.search(path.stem) and project.properties["IsPackable"] == "false"
        if is_among_tests or has_helper_name or _has_a_runner(project):
            return "serves the tests"
        return None

    def _evaluate(self, paths: list[str]) -> None:
        """One with several frameworks is asked again, for one of them."""
        with_several = {}
        for path, answer in self._msbuild.evaluate(dict.fromkeys(paths, ""), self._configuration).items():
            self._keep(path, answer)
            if isinstance(answer, Project):
                self.frameworks[path] = answer.frameworks
                if not answer.framework and answer.frameworks and not _is_benchmark(answer):
                    with_several[path] = best_framework(answer.frameworks, self._newest_runtime)
        for path, answer in self._msbuild.evaluate(with_several, self._configuration).items():
            self._keep(path, answer)

    def _keep(self, path: str, answer: Project | CannotEvaluate) -> None:
        if isinstance(answer, Project):
            self.by_path[path] = answer
        else:
            self.by_path.pop(path, None)
            self.failures[path] = answer

    def _holds_tests(self, project: Project) -> bool:
        """A helper often gets a runner from the settings of the folder that it shares with the tests."""
        if not _has_a_runner(project) or _is_benchmark(project) or is_auxiliary_project(project.path):
            return False
        if not any(project.path in other.references for other in self.by_path.values()):
            return True
        sources = filter(lambda path: path.is_file(), (self.root / file for file in project.compiled))
        return any(_TEST_ATTRIBUTE.search(path.read_bytes()) for path in sources)


def is_auxiliary_project(path: str) -> bool:
    project_file = PurePosixPath(path)
    return any(map(is_auxiliary, (*project_file.parent.parts, project_file.stem)))


def runs_as_a_program(test: Project) -> bool:
    """Whether its tests run on Microsoft.Testing.Platform, or on xUnit's own runner, and not under VSTest."""
    if any(map(_ONLY_AS_A_PROGRAM.fullmatch, test.packages)):
        return True
    has_no_test_host = "microsoft.net.test.sdk" not in test.packages or test.properties["UsingMSTestSdk"] == "true"
    switches = ("IsTestingPlatformApplication", "EnableNUnitRunner", "EnableMSTestRunner")
    return has_no_test_host and any(test.properties[switch] == "true" for switch in switches)


def runtime_of(framework: str) -> int | None:
    """None for a framework that is tied to one system, or that is no runtime."""
    match = _RUNS_HERE.fullmatch(framework)
    return int(match[1]) if match else None


def best_framework(frameworks: list[str], newest_runtime: int) -> str:
    """The newest that a runtime can load, as NuGet would choose it."""

    def rank(framework: str) -> tuple[int, int, str]:
        if runtime := runtime_of(framework):
            return (3, runtime, "") if runtime <= (newest_runtime or runtime) else (1, -runtime, "")
        return (2 if framework.startswith("netstandard") else 0), 0, framework

    return max(frameworks, key=rank)


def _has_a_runner(project: Project) -> bool:
    properties = project.properties
    if properties["IsTestProject"] == "false":
        return False
    is_declared = "true" in (properties["IsTestProject"], properties["IsTestingPlatformApplication"])
    return is_declared or any(map(_RUNNER_PACKAGES.fullmatch, project.packages))


def _is_benchmark(project: Project) -> bool:
    return "benchmarkdotnet" in project.packages


def _all_references(project: Project) -> list[str]:
    return [*project.references, *project.build_references]
