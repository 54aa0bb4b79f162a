"""Building the test projects and then running them, as two steps."""

import os
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path

from msgspec import structs

from mutagate.adapters.dotnet.endings import program_ending, vstest_ending
from mutagate.adapters.dotnet.msbuild import Project, property_flags
from mutagate.adapters.dotnet.projects import runs_as_a_program
from mutagate.adapters.dotnet.settings import Settings
from mutagate.adapters.dotnet.solution import Solution
from mutagate.engines.by_edit.launcher import TestRun
from mutagate.lab.trial import Limits
from mutagate.project.copies.workplace import Workplace
from mutagate.project.job import Job
from mutagate.system.process.runner import Outcome

# The tool runs no analyzers either, and a warning says nothing about the tests.
_LENIENT = (
    "RunAnalyzers=false",
    "EnforceCodeStyleInBuild=false",
    "TreatWarningsAsErrors=false",
    "WarningsAsErrors=",
    "MSBuildTreatWarningsAsErrors=false",
    "GeneratePackageOnBuild=false",
)


class TestSteps:
    """The project's own tests, with the configuration, the framework and the filter that the tool has."""

    name = "`dotnet build` and `dotnet test`"

    def __init__(self, job: Job, settings: Settings, solution: Solution) -> None:
        self._runner = job.runner
        self._settings = settings
        self._solution = solution
        self._restored: set[Path] = set()
        self._compiler_server = f"SharedCompilationId=mutagate-{uuid.uuid4().hex[:12]}"  # ours ends with the gate

    def build(self, workplace: Workplace, env: Mapping[str, str]) -> Outcome:
        solution = self._solution
        if workplace.root not in self._restored or not workplace.is_private:
            solution.restored_in(workplace, solution.tests)
            self._restored.add(workplace.root)
        outcome = Outcome(0, 0, "", "", None)
        for test in solution.tests:
            argv = ["dotnet", "build", str(workplace.root / test.path), "--no-restore", "-clp:ErrorsOnly"]
            argv += property_flags(self._settings.configuration, solution.framework_of(test))
            argv += [f"-p:{setting}" for setting in (*_LENIENT, self._compiler_server)]
            outcome = self._runner.capture(argv, (workplace.root / test.path).parent, env=env, keeps_helpers=True)
            if outcome.exit_code:
                break
        return outcome

    def test(self, workplace: Workplace, env: Mapping[str, str], limits: Limits) -> TestRun:
        """A filter may leave one of several projects with no test."""
        runs: list[TestRun] = []
        for test in self._solution.tests:
            seconds = sum(run.outcome.seconds for run in runs)
            runs.append(
                self._run(test, workplace, env, limits._replace(wall_seconds=max(limits.wall_seconds - seconds, 1)))
            )
            if runs[-1].ending not in ("passed", "missing"):
                break
        telling = next((run for run in reversed(runs) if run.ending != "missing"), runs[-1])
        total = structs.replace(
            telling.outcome,
            seconds=sum(run.outcome.seconds for run in runs),
            peak_bytes=max(run.outcome.peak_bytes for run in runs),
        )
        return telling._replace(outcome=total)

    def _run(self, test: Project, workplace: Workplace, env: Mapping[str, str], limits: Limits) -> TestRun:
        assembly = workplace.root / test.assembly

        def start(argv: list[str]) -> Outcome:
            return self._runner.capture(
                argv, assembly.parent, env=env, timeout=limits.wall_seconds, memory=limits.memory_bytes
            )

        if runs_as_a_program(test):
            return program_ending(start(["dotnet", str(assembly)]))
        with tempfile.TemporaryDirectory(dir=workplace.temp) as results:
            argv = ["dotnet", "test", str(assembly), "--logger", "trx;LogFileName=run.trx"]
            argv += ["--results-directory", results]
            if self._settings.test_filter:
                argv += ["--filter", self._settings.test_filter]
            if test.run_settings:
                argv += ["--settings", os.fspath(workplace.root / test.run_settings)]
            outcome = start([*argv, "--", "RunConfiguration.TreatNoTestsAsError=true"])
            return vstest_ending(outcome, Path(results, "run.trx"))
