"""The adapter for `runner: mutagate`."""

from collections.abc import Collection, Iterator
from functools import cached_property

from msgspec import structs

from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.environment import Environment
from mutagate.adapters.mutmut.pytest_launcher import pytest_args, pytest_launcher
from mutagate.adapters.mutmut.skipped_code import hiding_settings_notes
from mutagate.adapters.mutmut.toolchain import runner_toolchain
from mutagate.core.mutant import ToolResult
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.engines.python.launcher import Launcher, PytestProject
from mutagate.engines.python.listing.cache import cached_mutants
from mutagate.engines.python.listing.listed_mutant import ListedMutant
from mutagate.engines.python.node_ids import node_id
from mutagate.engines.python.observed import observed_in
from mutagate.engines.python.suite import PytestSuite
from mutagate.lab.opening import open_lab, with_decision
from mutagate.project.job import Job
from mutagate.project.selection import FileTarget, Selection
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.pool import worker_pool


class OwnRunner:
    """Lists mutants with mutmut's operators, and has the lab test them. It narrows a run to single mutants."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._python = Environment(job).python() or job.command()
        self.toolchain = runner_toolchain(job, self._python)

    def mutable_files(self) -> Collection[str]:
        return self._modules.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        settings = config.read_settings(job.port.workdir)
        job.progress("listing the mutants, and tracing the tests")
        with worker_pool(job.runner, 1) as pool:
            tracing = pool.submit(self._open_suite, selection)
            mutants = self._list(selection, settings.get("do_not_mutate_patterns", []))
            suite = tracing.result()
        selection.earlier.learn(observed_in(suite.coverage.trace, job.port.checkout, is_whole=not selection.only_tests))
        for seen in suite.coverage.trace.observations:
            job.copies.reads.files.update(seen.read, seen.functions)
        known = ToolResult(notes=hiding_settings_notes(settings))
        for listed in mutants:
            if verdict := selection.earlier.verdict_on(listed.mutant):
                known.mutants.append(verdict)
            else:
                suite.listed[listed.mutant.edit_key] = listed
        yield known
        drops_uncovered = config.is_set(settings, "mutate_only_covered_lines")
        for result in self._test(suite, selection):
            if not (drops_uncovered and any(mutant.status == "no_coverage" for mutant in result.mutants)):
                yield result

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        return pytest_launcher(copy, self._python)

    def dry_run(self) -> None:
        selection = Selection(self._job.port.checkout, map(FileTarget, filter(self._job.port.covers, self._modules)))
        for file in selection.files:
            self._require_utf8(file)
        self._open_suite(selection)

    @cached_property
    def _modules(self) -> dict[str, str]:
        return config.mutated_modules(self._job.port)

    def _open_suite(self, selection: Selection) -> PytestSuite:
        job = self._job
        hint_for_output = Environment(job).hint_for_output
        project = PytestProject(self._python, pytest_args(job), config.import_roots(job.port), hint_for_output)
        launcher = Launcher(job, project, selection)
        return job.copies.wherever_tests_pass(lambda workplaces: PytestSuite(launcher, workplaces))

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
            listed += cached_mutants(port, file, self._modules[file], skip_patterns, selection.part_names(file))
        selected = {mutant.edit_key for mutant in selection.select(item.mutant for item in listed)}
        return [item for item in listed if item.mutant.edit_key in selected]

    def _test(self, suite: PytestSuite, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        lab = open_lab(job, suite, suite.workplaces, suite.flaky, selection.earlier.likely_killers)
        # Mutants that need the same server stay together.
        by_server = sorted(
            suite.listed.values(),
            key=lambda listed: (not selection.is_urgent(listed.mutant), suite.stop_point(listed).before_file or ""),
        )
        job.progress("testing mutants", 0, len(by_server))
        for done, tested in enumerate(lab.test([listed.mutant for listed in by_server]), 1):
            job.progress("testing mutants", min(done, len(by_server)), len(by_server))
            mutant = with_decision(tested.mutant, tested.decision, node_id)
            if mutant.status == "survived":
                reaching = suite.coverage.counts_by_test(suite.listed[mutant.edit_key])
                mutant = structs.replace(mutant, covered_by=tuple(map(node_id, reaching)))
            yield ToolResult([mutant])
        yield ToolResult(notes=lab.notes())
