"""Running the project's own tests in a throwaway copy."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from mutagate.adapters.base import Job, SuiteLauncher
from mutagate.core.mutant import Mutant
from mutagate.mutation.verification import suite_output
from mutagate.mutation.verification.edited_copy import DoesNotParse, EditedCopy
from mutagate.project.port import Port
from mutagate.system.errors import Code, MutagateError, RedBaseline
from mutagate.system.files import MIB
from mutagate.system.process.runner import Outcome

_BASELINE_TRIES = 3
_MEMORY_LIMIT = 4096 * MIB


class SuiteRun(NamedTuple):
    """How one run of the project's tests ended."""

    ending: Literal["passed", "failed", "timeout", "invalid"]
    failed_tests: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.ending == "passed"


class CannotVerify(MutagateError):
    """The tool's verdicts cannot be checked. A run goes on, and says so."""

    def __init__(self, why: str) -> None:
        super().__init__(Code.CANNOT_VERIFY, why)


class ProjectSuite:
    """The project's test command, in a copy of the port. Creating it runs the tests on unmutated code."""

    def __init__(self, job: Job, original: Port, launcher: SuiteLauncher) -> None:
        self.copy = EditedCopy(job.port, original)
        self.launcher = launcher
        self._job = job
        self._argv = job.port.argv(job.port.gate.test) or launcher.default_command
        self.name = job.runner.shown(self._argv)
        self.is_flaky = False
        self.green_runs = 1
        self._noticed_when_broken: dict[frozenset[str], bool] = {}
        self.seconds = self._run_baseline()

    def run_with(self, mutant: Mutant) -> SuiteRun:
        try:
            with self.copy.with_mutant(mutant):
                return self._run()
        except DoesNotParse:
            return SuiteRun("invalid")

    def run_unmutated(self) -> SuiteRun:
        """The control: a failure with a mutant means something only while this passes."""
        run = self._run()
        if run.passed:
            self.green_runs += 1
        else:
            self.is_flaky = True
        return run

    def runs_any_of(self, files: Iterable[str]) -> bool:
        """Whether the tests load one of these files from the copy."""
        files = frozenset(files)
        if files not in self._noticed_when_broken:
            with self.copy.with_broken(files):
                self._noticed_when_broken[files] = not self._run().passed
        return self._noticed_when_broken[files]

    def _run_baseline(self) -> float:
        """Returns the seconds that the tests take."""
        runner = self._job.runner
        self._job.progress("running the project's tests")
        for _ in range(_BASELINE_TRIES):
            with self._fresh_env() as env:
                outcome = runner.run(self._argv, self._job.port.workdir, env=env)
            if _classify(outcome).passed:
                return outcome.seconds
            self.is_flaky = True
            if suite_output.failed_to_compile(outcome):
                hint = self.launcher.hint_for_output(outcome.output)
                message = f"`{self.name}` does not compile on unmutated code. Fix the errors below. {hint}"
                raise runner.failure(Code.BUILD_FAILED, message.rstrip(". "), outcome)
        if suite_output.found_no_tests(outcome):
            raise runner.failure(Code.NO_TESTS, f"`{self.name}` found no tests. Check the gate's `test`", outcome)
        failed = ", ".join(suite_output.failed_tests(outcome)[:3])
        hint = self.launcher.hint_for_output(outcome.output)
        raise RedBaseline(failed or f"`{self.name}`", runner.excerpt(outcome.output), hint)

    def _run(self) -> SuiteRun:
        deadline = 10 + 5 * self.seconds
        with self._fresh_env() as env:
            outcome = self._job.runner.capture(
                self._argv, self._job.port.workdir, env=env, timeout=deadline, memory=_MEMORY_LIMIT
            )
        return _classify(outcome)

    @contextlib.contextmanager
    def _fresh_env(self) -> Iterator[dict[str, str]]:
        """The variables for one run. Afterwards nothing is left of that run in the copy."""
        try:
            yield {**self.launcher.env, "PYTHONPYCACHEPREFIX": ""}  # keeps bytecode where an edit can remove it
        finally:
            self.copy.clean()


def _classify(outcome: Outcome) -> SuiteRun:
    if outcome.stopped:
        return SuiteRun("timeout")
    if outcome.exit_code == 0 or suite_output.only_missed_a_coverage_floor(outcome):
        return SuiteRun("passed")
    if suite_output.failed_to_compile(outcome):
        return SuiteRun("invalid")
    return SuiteRun("failed", tuple(suite_output.failed_tests(outcome)[:1]))
