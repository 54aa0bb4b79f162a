"""The project's own test command, as the lab sees it: a suite that can only run as a whole."""

import dataclasses
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from mutagate.core.mutant import Mutant, TestId
from mutagate.engines.by_edit import suite_output
from mutagate.engines.by_edit.edits import BROKEN, Apply, DoesNotParse, edited_content
from mutagate.engines.by_edit.launcher import SuiteLauncher, TestRun
from mutagate.lab.baseline import run_until_green
from mutagate.lab.limits import LimitRule
from mutagate.lab.trial import NO_MEMORY_CAP, Limits, Reach, Request, Tests, Trial
from mutagate.project.copies.workplace import Workplace
from mutagate.project.copies.workplaces import Workplaces
from mutagate.project.job import Job
from mutagate.system.errors import Code, MutagateError, RedBaseline


class CommandSuite:
    """Creating it runs the tests on unmutated code."""

    def __init__(
        self, job: Job, workplaces: Workplaces, launcher_for: Callable[[Job], SuiteLauncher], apply: Apply | None
    ) -> None:
        self.job = job
        self.apply = apply
        self.workplaces = workplaces
        self.seconds: dict[TestId, float] = {}
        self.launcher_at = cache(lambda root: launcher_for(dataclasses.replace(job, port=job.port.in_copy(root))))
        self.steps = None if job.port.gate.test else self.launcher_at(job.port.root).default_steps
        self.name = self.steps.name if self.steps else f"`{job.runner.shown(self.command_at(job.port.root))}`"
        self._is_loaded: dict[frozenset[str], bool] = {}
        job.progress("running the project's tests")
        with workplaces.lend() as workplace:
            started = time.monotonic()
            baseline, failures = self.executor(workplace).run_baseline()
        self.whole_seconds = baseline.seconds
        self.seconds_with_build = (time.monotonic() - started) / (1 + len(failures))
        self.is_flaky = bool(failures)

    def label(self, test: TestId) -> str:
        return test.name

    def how_to_leave_out(self, test: TestId | None) -> str:
        return "leave it out in the gate's `test`"

    def reach(self, mutant: Mutant) -> Reach:
        return Reach((), start_seconds=0, needs_whole_suite=True)

    def executor(self, workplace: Workplace) -> "CommandExecutor":
        return CommandExecutor(self, workplace)

    def command_at(self, root: Path) -> list[str]:
        return self.job.port.in_copy(root).argv(self.job.port.gate.test) or self.launcher_at(root).default_command

    def loads_any_of(self, files: Iterable[str]) -> bool:
        """Whether the tests load one of these files from the copy."""
        files = frozenset(files)
        if files not in self._is_loaded:
            with self.workplaces.lend() as workplace:
                for file in files:
                    workplace.write(file, BROKEN)
                run = self.executor(workplace).build_and_test(LimitRule(0).for_control(self.whole_seconds))
            self._is_loaded[files] = run.ending != "passed"
        return self._is_loaded[files]

    def find_order_dependent(self, tests: list[str], seconds: float) -> list[str]:
        """Those of the tests that are found to fail when run alone, where the runner lets us try."""
        with self.workplaces.lend() as workplace:
            find = self.launcher_at(workplace.root).find_order_dependent
            return find(tests, seconds, self.executor(workplace).env) if find else []


class CommandExecutor:
    """Runs the test command in one workplace."""

    def __init__(self, suite: CommandSuite, workplace: Workplace) -> None:
        self._suite = suite
        self._workplace = workplace
        self._runner = suite.job.runner
        self._launcher = suite.launcher_at(workplace.root)
        self._argv = suite.command_at(workplace.root)
        self._is_built_unmutated = False
        self._workdir = workplace.path_of(suite.job.port.workdir)
        self.env = {**self._launcher.env, **workplace.env({**self._runner.env, **self._launcher.env})}
        # In a copy, bytecode stays where an edit can remove it.
        self.env |= {"PYTHONPYCACHEPREFIX": ""} if workplace.is_private else {"PYTHONDONTWRITEBYTECODE": "1"}

    def run(self, request: Request) -> Trial:
        self._workdir.mkdir(parents=True, exist_ok=True)  # a mutant may have removed it
        self._workplace.undo_writes()
        mutant, apply = request.mutant, self._suite.apply
        if mutant and not request.is_control:
            assert apply and self._workplace.is_private
            try:
                self._workplace.write(mutant.file, edited_content(self._suite.job.port, mutant, apply))
            except DoesNotParse as error:
                return Trial("invalid", output=str(error))
            self._is_built_unmutated = False
        run = self.build_and_test(request.limits)
        self._is_built_unmutated = request.is_control and run.ending == "passed"
        return self._as_trial(run, is_control=request.is_control)

    def further_tests(self, mutant: Mutant) -> Tests:
        return ()

    def settle(self) -> None:
        """The runner ends all processes of a command with it."""

    def close(self) -> None:
        self._workplace.restore()

    def build_and_test(self, limits: Limits) -> TestRun:
        """The limits are for the tests alone, where the build is a step of its own."""
        steps = self._suite.steps
        if steps is None:
            outcome = self._runner.capture(
                self._argv, self._workdir, env=self.env, timeout=limits.wall_seconds, memory=limits.memory_bytes
            )
            return suite_output.read_ending(outcome)
        if not self._is_built_unmutated and (build := steps.build(self._workplace, self.env)).exit_code:
            return TestRun("invalid", build)
        return steps.test(self._workplace, self.env, limits)

    def run_baseline(self) -> tuple[Trial, list[TestId | None]]:
        runs = []

        def run() -> Trial:
            self._workplace.restore()
            if self._suite.steps:
                runs.append(self.build_and_test(Limits(self._runner.timeout, self._runner.timeout, NO_MEMORY_CAP)))
            else:
                runs.append(suite_output.read_ending(self._runner.run(self._argv, self._workdir, env=self.env)))
            return self._as_trial(runs[-1], is_control=False)

        trial, failures = run_until_green(run)
        if not trial.passed:
            raise self._baseline_error(runs[-1])
        return trial, failures

    def _as_trial(self, run: TestRun, *, is_control: bool) -> Trial:
        """Only tests that ran can say anything of a mutant."""
        trial = Trial(run.ending, next(iter(run.failed), None), run.outcome.seconds, run.outcome.peak_bytes)
        if run.ending == "failed" or (is_control and run.ending in ("invalid", "missing")):
            return trial._replace(ending="failed", output=self._runner.excerpt(run.outcome.output))
        if run.ending == "missing":
            return trial._replace(ending="invalid", output="no test ran")
        if run.ending == "invalid":
            error = self._runner.redact(suite_output.first_build_error(run.outcome))
            return trial._replace(output=f"it does not compile: {error}".removesuffix(": "))
        return trial

    def _baseline_error(self, run: TestRun) -> MutagateError:
        name, runner, outcome = self._suite.name, self._runner, run.outcome
        hint = self._launcher.hint_for_output(outcome.output)
        if run.ending == "invalid":
            message = f"{name} does not compile on unmutated code. Fix the errors below. {hint}"
            return runner.failure(Code.BUILD_FAILED, message.rstrip(". "), outcome)
        if run.ending == "missing":
            return runner.failure(Code.NO_TESTS, f"{name} found no tests. Check the gate's `test`", outcome)
        if run.ending == "deadline":
            return runner.failure(Code.COMMAND_TIMEOUT, f"{name} did not end in time. Raise `timeout`", outcome)
        failed = ", ".join(test.name for test in run.failed[:3])
        return RedBaseline(failed or name, runner.excerpt(outcome.output), hint)
