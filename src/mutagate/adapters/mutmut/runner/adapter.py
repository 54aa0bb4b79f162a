"""The adapter for `runner: mutagate`."""

import contextlib
import itertools
import queue
from collections.abc import Collection, Iterator
from concurrent.futures import as_completed
from functools import cache, cached_property
from pathlib import Path

from mutagate.adapters.base import Job, SuiteLauncher
from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.environment import Environment
from mutagate.adapters.mutmut.listing.cache import cached_mutants
from mutagate.adapters.mutmut.listing.listed_mutant import ListedMutant
from mutagate.adapters.mutmut.pytest_launcher import pytest_launcher
from mutagate.adapters.mutmut.runner.launcher import Launcher
from mutagate.adapters.mutmut.runner.suite import Suite
from mutagate.adapters.mutmut.runner.trace import trace_suite
from mutagate.adapters.mutmut.runner.worker import Worker
from mutagate.adapters.mutmut.skipped_code import hiding_settings_notes
from mutagate.adapters.mutmut.toolchain import runner_toolchain
from mutagate.core.mutant import Mutant, ToolResult, Visit
from mutagate.project.selection import FileTarget, Selection
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.pool import worker_pool
from mutagate.system.text import pluralize, truncate

_BATCH_SIZE = 12


class OwnRunner:
    """Lists mutants with mutmut's operators, and tests them in forks of pytest. It narrows a run to single mutants."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._python = Environment(job).python() or job.command()
        self.toolchain = runner_toolchain(job, self._python)

    def mutable_files(self) -> Collection[str]:
        return self._modules.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        settings = config.read_settings(job.port.workdir)
        launcher = Launcher(job, self._python, selection)
        job.progress("listing the mutants, and tracing the tests")
        with worker_pool(job.runner, 1) as pool:
            tracing = pool.submit(Suite, launcher, selection)
            mutants = self._list(selection, settings.get("do_not_mutate_patterns", []))
            suite = tracing.result()
        selection.earlier.learn_reach(self._visits(suite))
        known = ToolResult(notes=hiding_settings_notes(settings))
        untested = []
        for listed in mutants:
            if verdict := selection.earlier.verdict_on(listed.mutant):
                known.mutants.append(verdict)
            else:
                untested.append(listed)
        yield known
        drops_uncovered = config.is_set(settings, "mutate_only_covered_lines")
        for batch in self._test(suite, untested):
            yield ToolResult([mutant for mutant in batch if not (drops_uncovered and mutant.status == "no_coverage")])
        if dependent := sorted(suite.prerequisites.by_test):
            note = f"{pluralize(len(dependent), 'test')} passed only after an earlier one, and always ran after it: "
            yield ToolResult(notes=[note + truncate(", ".join(dependent), 300)])

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        return pytest_launcher(copy, self._python)

    def dry_run(self) -> None:
        selection = Selection(self._job.port.checkout, map(FileTarget, filter(self._job.port.covers, self._modules)))
        for file in selection.files:
            self._require_utf8(file)
        trace_suite(Launcher(self._job, self._python, selection))

    @cached_property
    def _modules(self) -> dict[str, str]:
        return config.mutated_modules(self._job.port)

    def _require_utf8(self, file: str) -> None:
        try:
            (self._job.port.root / file).read_bytes().decode()
        except UnicodeDecodeError:
            message = f"{file} is not UTF-8. Save it as UTF-8, or `exclude` it."
            raise MutagateError(Code.CANNOT_MUTATE, message) from None

    def _list(self, selection: Selection, skip_patterns: list[str]) -> list[ListedMutant]:
        port = self._job.port
        listed = []
        for file in selection.files:
            self._require_utf8(file)
            listed += cached_mutants(port, file, self._modules[file], skip_patterns)
        selected = {mutant.edit_key for mutant in selection.select(item.mutant for item in listed)}
        return [item for item in listed if item.mutant.edit_key in selected]

    def _visits(self, suite: Suite) -> Iterator[Visit]:
        port = self._job.port
        file_at = cache(lambda path: files.within(port.root, Path(path)))
        for (path, line), tests in suite.coverage.tests_by_line():
            if (file := file_at(path)) and line:
                source = port.checkout[file]
                end_of_code = source.line_starts[line - 1] + len(source.lines[line - 1].rstrip())
                yield Visit(file, end_of_code - 1, tests)
        for test in suite.coverage.trace.tests:
            for file in filter(None, map(file_at, test.files_read)):
                yield Visit(file, 0, (test.id,))

    def _test(self, suite: Suite, mutants: list[ListedMutant]) -> Iterator[list[Mutant]]:
        job = self._job
        idle: queue.LifoQueue[Worker] = queue.LifoQueue()

        def test_batch(batch: list[ListedMutant]) -> list[Mutant]:
            worker = idle.get()
            try:
                return list(map(worker.test, batch))
            finally:
                idle.put(worker)

        with contextlib.ExitStack() as workers, worker_pool(job.runner, job.worker_count) as pool:
            for _ in range(job.worker_count):
                worker = workers.enter_context(contextlib.closing(Worker(suite)))
                idle.put(worker)
            if suite.coverage.failed:
                worker.require_green_suite()
            if mutants and not suite.is_partial:
                pool.submit(suite.reverse_coverage)  # the first survivor will wait for it
            done = 0
            job.progress("testing mutants", done, len(mutants))
            for future in as_completed([pool.submit(test_batch, batch) for batch in _batches(suite, mutants)]):
                done += len(future.result())
                job.progress("testing mutants", done, len(mutants))
                yield future.result()


def _batches(suite: Suite, mutants: list[ListedMutant]) -> Iterator[list[ListedMutant]]:
    """Neighbours stay together, since they share killers and, if they need an import, a server."""

    def server_of(listed: ListedMutant) -> str:
        return listed.mutant.file if suite.needs_import(listed) else ""

    for _, group in itertools.groupby(sorted(mutants, key=server_of), key=server_of):
        neighbours = list(group)
        for start in range(0, len(neighbours), _BATCH_SIZE):
            yield neighbours[start : start + _BATCH_SIZE]
