"""The test binaries of a run. Each is built once, with the switches of all packages, when it is first needed."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from mutagate.engines.go.analysis import PendingMutant
from mutagate.engines.go.binary import TestBinary
from mutagate.engines.go.suite import GoSuite
from mutagate.engines.go.toolchain import Go, Package
from mutagate.engines.go.trace import FailingTests, SuiteTrace
from mutagate.project.copies.workplaces import Workplaces
from mutagate.system.errors import BROKEN_SUITE, Code, MutagateError


class Suites:
    """The suite of each package whose tests have been asked for."""

    def __init__(
        self, go: Go, replacements: Mapping[str, str], pending: Mapping[object, PendingMutant], pool: Executor
    ) -> None:
        self._go = go
        self._replacements = replacements
        self._pending = pending
        self._pool = pool
        self._broken: dict[str, MutagateError] = {}
        self.opened: dict[str, GoSuite] = {}
        self.notes: list[str] = []

    def of(self, package: Package) -> GoSuite:
        if package.dir in self._broken:
            raise self._broken[package.dir]
        if package.dir not in self.opened:
            self._go.job.progress("building and running the tests")
            trace = self._go.job.copies.wherever_tests_pass(partial(self._trace, package))
            self.opened[package.dir] = GoSuite(trace, self._pending)
            self.notes += self.opened[package.dir].notes()
            self._go.job.copies.reads.files.update(trace.whole.seen.files)
        return self.opened[package.dir]

    def of_importer(self, package: Package) -> GoSuite | None:
        """An importer's tests can only add kills, so broken ones do not stop the gate of another package."""
        if package.dir in self._broken:
            return None
        try:
            return self.of(package)
        except MutagateError as error:
            if error.code not in BROKEN_SUITE:
                raise
            self._broken[package.dir] = error
            self.notes.append(f"The tests of {package.import_path} do not build or do not pass, so they kill nothing.")
            return None

    def _trace(self, package: Package, workplaces: Workplaces) -> SuiteTrace:
        self._require_the_same_workspace(workplaces)
        if self._replacements and (instrumented := self._trace_instrumented(package, workplaces)):
            return instrumented
        plain = SuiteTrace(self._build(package, {}, workplaces), workplaces, self._pool)
        if self._replacements:
            self.notes.append(
                f"{package.import_path} fails its tests when instrumented, so each mutant was built apart."
            )
        return plain

    def _trace_instrumented(self, package: Package, workplaces: Workplaces) -> SuiteTrace | None:
        """None if the tests fail. That may be the instrumentation's fault, and the plain build will tell."""
        try:
            binary = self._build(package, self._replacements, workplaces)
            try:
                return SuiteTrace(binary, workplaces, self._pool)
            except FailingTests as error:
                # Such as a test that asks the compiler what it inlines.
                plain = self._build(package, {}, workplaces)
                with workplaces.lend() as workplace:
                    all_tests, _ = binary.list_tests(workplace)
                    if not 0 < len(error.tests) < len(all_tests) or not plain.run(workplace, None).passed:
                        raise
                return SuiteTrace(binary, workplaces, self._pool, set_aside=error.tests)
        except MutagateError as error:
            if error.code not in BROKEN_SUITE:
                raise
            return None

    def _build(self, package: Package, replacements: Mapping[str, str], workplaces: Workplaces) -> TestBinary:
        binary = TestBinary(self._go, package, replacements)
        with workplaces.lend() as workplace:
            binary.require_build(workplace)
        return binary

    def _require_the_same_workspace(self, workplaces: Workplaces) -> None:
        """Without it the build may succeed all the same, with other versions of its modules."""
        workspace = self._go.settings.get("GOWORK", "")
        if workspace in ("", "off"):
            return
        with workplaces.lend() as workplace:
            if workplace.is_private and not Path(workspace).is_relative_to(workplace.tree.top):
                raise MutagateError(Code.BUILD_FAILED, f"{workspace} is missing, as it lies outside the repository.")
