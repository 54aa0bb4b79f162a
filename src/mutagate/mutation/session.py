"""What a run needs once it cannot use the cache: the port set up, its tool, and its own tests."""

import contextlib
from collections.abc import Iterator
from functools import cached_property

from mutagate.adapters import tool_of
from mutagate.adapters.base import Adapter, Job
from mutagate.core.mutant import Mutant
from mutagate.core.rules import Verify
from mutagate.mutation.reuse.store import VerdictStore
from mutagate.mutation.verification.checker import MutantChecker
from mutagate.mutation.verification.project_suite import CannotVerify, ProjectSuite
from mutagate.project.port import Port
from mutagate.project.run_context import RunContext
from mutagate.project.sandbox import CopyRules, copy_of
from mutagate.system.errors import Code, MutagateError
from mutagate.system.tempdir import scratch_folder


class PortSession(contextlib.ExitStack):
    """The resources of one gate's run. Each is set up when first used, and all are removed at the end."""

    def __init__(self, port: Port, context: RunContext, *, may_install: bool = True) -> None:
        super().__init__()
        self._may_install = may_install
        self.port = port
        self.context = context

    @property
    def verify_rules(self) -> Verify | None:
        """None if the gate does not check its tool."""
        gate = self.port.gate
        if isinstance(gate.verify, Verify):
            return gate.verify
        if gate.verify is False:
            return None
        default = tool_of(self.port).default_verify(gate)
        if gate.verify or gate.test:
            return default or Verify()
        return default

    @cached_property
    def store(self) -> VerdictStore:
        return VerdictStore(self.port.reread())

    def require_green_suite(self) -> None:
        _ = self.suite

    @cached_property
    def job(self) -> Job:
        if self.port.gate.sandbox:
            return self._job_in_copy(self.port, CopyRules())
        return self.enter_context(new_job(self.port.reread(), self.context))

    @cached_property
    def adapter(self) -> Adapter:
        job = self.job
        if self._may_install:
            self._set_up()
        job.port.check_patterns()
        adapter = tool_of(job.port).open(job)
        self.context.log.tool_version = adapter.toolchain.version
        return adapter

    def _set_up(self) -> None:
        job, port = self.job, self.job.port
        for argv in port.gate.setup:
            job.progress(f"setting up: {' '.join(argv)}")
            job.runner.check(port.argv(argv), port.folder)
        install = tool_of(port).install
        if install:
            install(job)
        if install or port.gate.setup:
            vars(self).pop("store", None)  # it is for the files as they were before

    @cached_property
    def suite(self) -> ProjectSuite | CannotVerify:
        """The project's tests, or why they cannot be used. Raises if they fail on unmutated code."""
        adapter = self.adapter
        if not self.port.gate.test and not adapter.suite_launcher(self.job).default_command:
            return CannotVerify("the gate has no `test` command, and the tool has no default. Add that key.")
        copy = self._job_in_copy(self.job.port, tool_of(self.port).copy_rules)
        try:
            return ProjectSuite(copy, self.job.port, adapter.suite_launcher(copy))
        except MutagateError as error:
            if error.code in (Code.RED_BASELINE, Code.BUILD_FAILED) and self._tests_pass_in_place():
                return CannotVerify(
                    f"the tests pass in {self.port.path}, but not in a copy of the repository without .git."
                )
            raise

    def checker(self, mutants: list[Mutant]) -> MutantChecker:
        if isinstance(self.suite, CannotVerify):
            raise self.suite
        if tool_of(self.port).apply is None:
            raise CannotVerify(f"{self.port.gate.tool} gives no replacement code, so its mutants cannot be applied.")
        return MutantChecker(self.suite, mutants)

    def _tests_pass_in_place(self) -> bool:
        job = self.job
        launcher = self.adapter.suite_launcher(job)
        argv = job.port.argv(job.port.gate.test) or launcher.default_command
        env = {**launcher.env, "PYTHONDONTWRITEBYTECODE": "1"}
        return job.runner.run(argv, job.port.workdir, env=env).exit_code == 0

    def _job_in_copy(self, port: Port, rules: CopyRules) -> Job:
        copy = self.enter_context(copy_of(port, rules))
        job = self.enter_context(new_job(copy, self.context))
        self.enter_context(job.runner.removed_if_killed(copy.root.parent))
        return job


@contextlib.contextmanager
def new_job(port: Port, context: RunContext) -> Iterator[Job]:
    with scratch_folder() as scratch, context.runner(port.gate, port.root) as runner, runner.removed_if_killed(scratch):
        yield Job(port, runner, scratch, context.options.workers, context.progress)
