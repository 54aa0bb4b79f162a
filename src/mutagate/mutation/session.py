"""What a run needs once it cannot use the cache: the port set up, its tool, and its own tests."""

import contextlib
import dataclasses
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from mutagate.adapters import runner_name, tool_of
from mutagate.adapters.base import Adapter
from mutagate.core.mutant import Mutant
from mutagate.core.rules import Verify
from mutagate.engines.by_edit.suite import CommandSuite
from mutagate.mutation.reuse.store import VerdictStore
from mutagate.mutation.verification.checker import CannotVerify, MutantChecker
from mutagate.project.copies.workplaces import PrivateCopies, copy_of
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.run_context import RunContext
from mutagate.project.walk import MOVED_FOLDER
from mutagate.system.errors import BROKEN_SUITE, Code, MutagateError, RedBaseline
from mutagate.system.process.posix import available_cpus
from mutagate.system.tempdir import scratch_folder


class PortSession(contextlib.ExitStack):
    """The resources of one gate's run. Each is set up when first used, and all are removed at the end."""

    def __init__(self, port: Port, context: RunContext, *, may_install: bool = True) -> None:
        super().__init__()
        self._may_install = may_install
        self._earlier_notes: list[str] = []
        self.port = port.reread()
        self.context = context
        self.push(self._add_way_out)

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
        return VerdictStore(self.port)

    def require_green_suite(self) -> None:
        """An outside tool may run other tests than the project's command does, or take a red suite for kills."""
        gate = self.port.gate
        if self.verify_rules and (gate.test or not tool_of(self.port).abilities(gate).uses_lab):
            _ = self.suite

    @cached_property
    def job(self) -> Job:
        if not self.port.gate.sandbox:
            return self.enter_context(new_job(self.port, self.context))
        copy = self.enter_context(copy_of(self.port))
        job = self.enter_context(new_job(self.port.in_copy(copy.root), self.context))
        self.enter_context(job.runner.removed_if_killed(copy.folder))
        return job

    @cached_property
    def adapter(self) -> Adapter:
        job = self.job
        if self._may_install:
            self._set_up()
        job.port.check_patterns()
        if job.port.gate.setup:
            self.port.require_checked_out(tool_of(self.port).sources.suffixes)
        adapter = tool_of(job.port).open(job)
        self.context.log.tool_version = adapter.toolchain.version
        return adapter

    def prepared_job(self) -> Job:
        """Once the port is set up, and its tool has been found."""
        _ = self.adapter
        return self.job

    def _set_up(self) -> None:
        job, port = self.job, self.job.port
        for argv in port.gate.setup:
            job.progress(f"setting up: {' '.join(argv)}")
            job.runner.check(port.argv(argv), port.folder)
        install = tool_of(port).install
        if install:
            install(job)
        if port.gate.setup:
            port.forget_files()
            self.port.forget_files()
            if "store" in vars(self):  # it is for the files as they were before
                self._earlier_notes = vars(self).pop("store").notes

    @cached_property
    def suite(self) -> CommandSuite | CannotVerify:
        """The project's test command, or why it cannot be used. Raises if it fails on unmutated code."""
        adapter = self.adapter
        launcher = None if self.port.gate.test else adapter.suite_launcher(self.job)
        if launcher and not (launcher.default_command or launcher.default_steps):
            return CannotVerify("the gate has no `test` command, and the tool has no default. Add that key.")
        job = dataclasses.replace(self.job, scratch=self.enter_context(scratch_folder()))
        self.enter_context(job.runner.removed_if_killed(job.scratch))
        try:
            return CommandSuite(job, job.copies, adapter.suite_launcher, tool_of(self.port).apply)
        except MutagateError as error:
            gate = self.port.gate
            if error.code not in BROKEN_SUITE or gate.sandbox or tool_of(self.port).abilities(gate).needs_a_copy:
                raise
        CommandSuite(job, job.copies.own_tree, adapter.suite_launcher, None)
        return CannotVerify(f"the tests pass in {self.port.path}, but not in a private copy of the repository.")

    @contextlib.contextmanager
    def explaining_a_red_baseline(self) -> Iterator[None]:
        """Around a start of the tool. If the tests pass by themselves, it is the tool that makes them fail."""
        try:
            yield
        except RedBaseline as error:
            port, tool = self.port, tool_of(self.port)
            uses_lab = tool.abilities(port.gate).uses_lab
            if (uses_lab and not port.gate.test) or not self.verify_rules or not isinstance(self.suite, CommandSuite):
                raise
            hint = "Give the engine the same arguments, in `args`." if uses_lab else tool.baseline_hint
            raise MutagateError(
                Code.TOOL_BASELINE,
                f"{self.suite.name} passes on unmutated code, but {error.failed_tests} fails when {runner_name(port)} "
                f"runs it. {hint}\n{error.output}".rstrip(),
            ) from None

    def _add_way_out(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, RedBaseline):
            error.add_way_out(tool_of(self.port).how_to_skip(self.port.gate, error.failed_tests))

    def checker(self, mutants: list[Mutant]) -> MutantChecker:
        if isinstance(self.suite, CannotVerify):
            raise self.suite
        if tool_of(self.port).apply is None:
            raise CannotVerify(f"{self.port.gate.tool} gives no replacement code, so its mutants cannot be applied.")
        return MutantChecker(self.suite, mutants, self.store.record_check)

    def notes(self) -> list[str]:
        """What the run did with the store, and in the user's own tree."""
        notes = list(self._earlier_notes)
        if "store" in vars(self):
            notes += self.store.notes
        if "job" in vars(self):
            notes += self.job.copies.own_tree.notes()
        return notes


@contextlib.contextmanager
def new_job(port: Port, context: RunContext, cache: Path | None = None) -> Iterator[Job]:
    workers = context.options.workers
    with (
        scratch_folder() as scratch,
        context.runner(port.gate, port.root) as runner,
        runner.removed_if_killed(scratch),
    ):
        for name in ("job", "copies", "cache"):
            (scratch / name).mkdir()
        rules, moved_folder = tool_of(port).copy_rules, context.log.folder / MOVED_FOLDER
        with PrivateCopies(port, rules, workers or available_cpus(), scratch / "copies", moved_folder) as copies:
            yield Job(port, runner, scratch / "job", cache or scratch / "cache", workers, context.progress, copies)
