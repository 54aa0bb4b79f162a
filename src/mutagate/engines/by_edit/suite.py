"""The project's own test command, as the lab sees it: a suite that can only run as a whole."""

import dataclasses
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from mutagate.core.mutant import Mutant, TestId
from mutagate.engines.by_edit import suite_output
from mutagate.engines.by_edit.edits import BROKEN, Apply, DoesNotParse, edited_content
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.lab.baseline import run_until_green
from mutagate.lab.trial import Limits, Reach, Request, Tests, Trial
from mutagate.project.copies.workplace import Workplace
from mutagate.project.copies.workplaces import Workplaces
from mutagate.project.job import Job
from mutagate.system.errors import Code, MutagateError, RedBaseline
from mutagate.system.process.runner import Outcome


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
        self.name = f"`{job.runner.shown(self.command_at(job.port.root))}`"
        job.progress("running the project's tests")
        with workplaces.lend() as workplace:
            baseline, failures = self.executor(workplace).run_baseline()
        self.whole_seconds = baseline.seconds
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

    def loads_any_of(self, files: Iterable[str], limits: Limits) -> bool:
        """Whether the tests load one of these files from the copy."""
        with self.workplaces.lend() as workplace:
            for file in files:
                workplace.write(file, BROKEN)
            return not self.executor(workplace).run_command(limits).passed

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
        trial = self.run_command(request.limits)
        if request.is_control and trial.ending == "invalid":
            return trial._replace(ending="failed")
        return trial

    def further_tests(self, mutant: Mutant) -> Tests:
        return ()

    def settle(self) -> None:
        """The runner ends all processes of a command with it."""

    def close(self) -> None:
        self._workplace.restore()

    def run_command(self, limits: Limits) -> Trial:
        outcome = self._runner.capture(
            self._argv, self._workdir, env=self.env, timeout=limits.wall_seconds, memory=limits.memory_bytes
        )
        return self._as_trial(outcome)

    def run_baseline(self) -> tuple[Trial, list[TestId | None]]:
        outcomes = []

        def run() -> Trial:
            self._workplace.restore()
            outcomes.append(self._runner.run(self._argv, self._workdir, env=self.env))
            return self._as_trial(outcomes[-1])

        trial, failures = run_until_green(run)
        if not trial.passed:
            raise self._baseline_error(outcomes[-1])
        return trial, failures

    def _as_trial(self, outcome: Outcome) -> Trial:
        trial = Trial("passed", None, outcome.seconds, outcome.peak_bytes)
        if outcome.stopped:
            return trial._replace(ending=outcome.stopped)
        if outcome.exit_code == 0 or suite_output.only_missed_a_coverage_floor(outcome):
            return trial
        if suite_output.failed_to_compile(outcome):
            return trial._replace(ending="invalid", output="it does not compile")
        culprit = next((TestId("", name) for name in suite_output.failed_tests(outcome)), None)
        return trial._replace(ending="failed", culprit=culprit, output=self._runner.excerpt(outcome.output))

    def _baseline_error(self, outcome: Outcome) -> MutagateError:
        name, runner = self._suite.name, self._runner
        hint = self._launcher.hint_for_output(outcome.output)
        if suite_output.failed_to_compile(outcome):
            message = f"{name} does not compile on unmutated code. Fix the errors below. {hint}"
            return runner.failure(Code.BUILD_FAILED, message.rstrip(". "), outcome)
        if suite_output.found_no_tests(outcome):
            return runner.failure(Code.NO_TESTS, f"{name} found no tests. Check the gate's `test`", outcome)
        failed = ", ".join(suite_output.failed_tests(outcome)[:3])
        return RedBaseline(failed or name, runner.excerpt(outcome.output), hint)
