"""The test binaries of a run. Each is built once, with the switches of all packages, when it is first needed."""

from concurrent.futures import Executor
from pathlib import Path
from typing import cast

from mutagate.adapters.go.baseline import FailingTests, SuiteBaseline
from mutagate.adapters.go.binary import Binary, BinaryRunner
from mutagate.adapters.go.gate import GoGate
from mutagate.adapters.go.toolchain import Go, Package
from mutagate.system.errors import Code, MutagateError
from mutagate.system.files import MIB

_BROKEN_SUITE = (Code.RED_BASELINE, Code.BUILD_FAILED)


class Suites:
    """The baseline of each package whose tests have been asked for."""

    def __init__(self, go: Go, overlay: dict[str, str], pool: Executor) -> None:
        self._go = go
        self._overlay = go.overlay(overlay) if overlay else None
        self._pool = pool
        self._baselines: dict[str, SuiteBaseline] = {}
        self._broken: dict[str, MutagateError] = {}
        self._notes: list[str] = []

    def of(self, package: Package) -> SuiteBaseline:
        if package.dir in self._broken:
            raise self._broken[package.dir]
        if package.dir not in self._baselines:
            self._go.job.progress("building and running the tests")
            self._baselines[package.dir] = self._open(package)
        return self._baselines[package.dir]

    def of_importer(self, package: Package) -> SuiteBaseline | None:
        """An importer's tests can only add kills, so broken ones do not stop the gate of another package."""
        if package.dir in self._broken:
            return None
        try:
            return self.of(package)
        except MutagateError as error:
            if error.code not in _BROKEN_SUITE:
                raise
            self._broken[package.dir] = error
            self._notes.append(f"The tests of {package.import_path} do not build or do not pass, so they kill nothing.")
            return None

    def finish(self) -> list[str]:
        """Checks that no mutant has broken the tests for those after it. Returns the notes."""
        notes = list(self._notes)
        for baseline in self._baselines.values():
            baseline.check_still_green()
            notes += baseline.notes()
        return notes

    def _open(self, package: Package) -> SuiteBaseline:
        runner = BinaryRunner(self._go, package, cast(GoGate, self._go.job.port.gate).memory_mb * MIB)
        if self._overlay is None:
            return SuiteBaseline(runner, self._build(package, None), self._pool)
        if instrumented := self._open_instrumented(runner):
            instrumented.check_switch_works()
            return instrumented
        plain = SuiteBaseline(runner, self._build(package, None), self._pool)
        self._notes.append(f"{package.import_path} fails its tests when instrumented, so each mutant was built apart.")
        return plain

    def _open_instrumented(self, runner: BinaryRunner) -> SuiteBaseline | None:
        """None if the tests fail. That may be the instrumentation's fault, and the plain build will tell."""
        try:
            binary = self._build(runner.package, self._overlay)
            try:
                return SuiteBaseline(runner, binary, self._pool)
            except FailingTests as error:
                # Such as a test that asks the compiler what it inlines.
                if not 0 < len(error.tests) < len(runner.list_tests(binary)):
                    raise
                if not runner.run(self._build(runner.package, None), None).passed:
                    raise
                return SuiteBaseline(runner, binary, self._pool, set_aside=error.tests)
        except MutagateError as error:
            if error.code not in _BROKEN_SUITE:
                raise
            return None

    def _build(self, package: Package, overlay: Path | None) -> Binary:
        build = self._go.build(package, overlay)
        if build.binary is None:
            raise self._go.build_error(package, build.outcome)
        return Binary(build.binary, overlay)
