"""Testing all mutants of one package."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from mutagate.adapters.go.baseline import SuiteBaseline
from mutagate.adapters.go.binary import Binary, BinaryRunner, Switch
from mutagate.adapters.go.mutant_run import MutantOutcome, MutantRun
from mutagate.adapters.go.protocol import PlannedMutant
from mutagate.adapters.go.toolchain import Go, Package
from mutagate.core.mutant import Mutant, ToolResult
from mutagate.system.errors import Code, MutagateError

_NOT_REACHED = MutantOutcome("no_coverage", detail="no test reaches it")
_NOT_NOTICED = MutantOutcome("survived", detail="reached, and no test noticed")
_NO_BOUNDARY = MutantOutcome("survived", detail="reached, but no test makes the two sides equal")
_DOES_NOT_COMPILE = MutantOutcome("invalid", detail="it does not compile")
_QUICK_SUITE_SECONDS = 0.1  # below this, one run of all tests costs less than a run of some and then of all


class PendingMutant(NamedTuple):
    """A mutant that is still to be tested, with the engine's plan for it."""

    planned: PlannedMutant
    mutant: Mutant


class PackageRun:
    """The test runs for the mutants of one package."""

    def __init__(self, go: Go, package: Package, runners: list[BinaryRunner], pool: Executor) -> None:
        """`runners` are for the tests that may kill its mutants: its own, and perhaps those of its importers."""
        self._go = go
        self._package = package
        self._runners = runners
        self._pool = pool
        self._kills_by_scope: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def run(self, pending: list[PendingMutant], overlay: dict[str, str], count_one: Callable[[], None]) -> ToolResult:
        notes = []
        baselines = None
        if overlay and any(item.planned.plan == "switched" for item in pending):
            baselines = self._instrumented_baselines(overlay)
            if baselines is None:
                notes.append(
                    f"{self._package.import_path} fails its tests when instrumented, so each mutant was built apart."
                )
        if baselines is None:
            baselines = [self._baseline(runner, None) for runner in self._runners]
        mutants = self._test_all(pending, baselines, count_one)
        for baseline in baselines:
            baseline.check_still_green()
            notes += baseline.notes()
            baseline.runner.discard(baseline.binary)
        return ToolResult(mutants, notes=notes)

    def _instrumented_baselines(self, overlay: dict[str, str]) -> list[SuiteBaseline] | None:
        """None if the tests fail. That may be the instrumentation's fault, and the plain build will tell."""
        try:
            baselines = [self._baseline(runner, self._go.overlay(overlay)) for runner in self._runners]
        except MutagateError as error:
            if error.code not in (Code.RED_BASELINE, Code.BUILD_FAILED):
                raise
            return None
        for baseline in baselines:
            baseline.check_switch_works()
        return baselines

    def _baseline(self, runner: BinaryRunner, overlay: Path | None) -> SuiteBaseline:
        build = self._go.build(runner.package, overlay)
        if build.binary is None:
            message = f"the tests of {runner.package.import_path} do not compile. Fix the errors below"
            raise self._go.job.runner.failure(Code.BUILD_FAILED, message, build.outcome)
        return SuiteBaseline(runner, Binary(build.binary, overlay), self._pool)

    def _test_all(
        self, pending: list[PendingMutant], baselines: list[SuiteBaseline], count_one: Callable[[], None]
    ) -> list[Mutant]:
        mutants = [item.mutant for item in pending]
        to_test = list(range(len(pending)))
        while to_test:
            tested = self._pool.map(lambda index: self._test(pending[index], baselines), to_test)
            for index, mutant in zip(to_test, tested, strict=True):
                mutants[index] = mutant
                count_one()
            # A test may have turned out to be flaky after it was credited with kills.
            unreliable: set[str] = set()
            for baseline in baselines:
                unreliable.update(self._full_names(baseline, baseline.unreliable))
            to_test = [index for index in to_test if unreliable.intersection(mutants[index].killed_by)]
        return mutants

    def _test(self, item: PendingMutant, baselines: list[SuiteBaseline]) -> Mutant:
        is_instrumented = all(baseline.binary.overlay for baseline in baselines)
        if item.planned.plan == "switched" and is_instrumented:
            return self._test_switched(item, baselines)
        return self._test_built_apart(item, baselines)

    def _test_switched(self, item: PendingMutant, baselines: list[SuiteBaseline]) -> Mutant:
        mutant = _with_outcome(item.mutant, _NOT_REACHED, killed_by=())
        for baseline in baselines:
            if not baseline.reaches(item.planned.site):
                continue
            mutant.covered_by += self._full_names(baseline, baseline.covering(item.planned.site))
            outcome = self._switch_on(item, baseline)
            if outcome == _NO_BOUNDARY and mutant.detail == _NOT_NOTICED.detail:
                continue  # another package's tests do make the two sides equal
            mutant = _with_outcome(mutant, outcome, self._full_names(baseline, [outcome.killer]))
            if outcome.status != "survived":
                break
        return mutant

    def _switch_on(self, item: PendingMutant, baseline: SuiteBaseline) -> MutantOutcome:
        planned, mutant = item
        if planned.edge and not baseline.reaches(planned.edge):  # then the mutant computes what the original does
            return _NO_BOUNDARY
        covering = baseline.covering(planned.edge or planned.site)
        scope = self._go.job.port.checkout[mutant.file].scope_at(mutant.start)
        kills = self._kills_by_scope[mutant.file, scope]
        likeliest = sorted(covering, key=lambda test: (-kills[test], len(baseline.alone[test].sites)))[:1]
        others = []
        if baseline.whole.outcome.seconds >= _QUICK_SUITE_SECONDS:
            others = [test for test in covering if test not in likeliest]
        outcome = MutantRun(baseline, baseline.binary, Switch(planned.site, planned.choice)).run(likeliest, others)
        if outcome.status == "survived":
            return _NOT_NOTICED
        if outcome.killer:
            kills[outcome.killer] += 1
        return outcome

    def _test_built_apart(self, item: PendingMutant, baselines: list[SuiteBaseline]) -> Mutant:
        overlay = self._overlay_with_edit(item.planned)
        if not baselines:
            compiles = self._go.build(self._package, overlay, logged=False).binary is not None
            return _with_outcome(item.mutant, _NOT_REACHED if compiles else _DOES_NOT_COMPILE, killed_by=())
        for baseline in baselines:
            outcome = self._build_and_run(baseline, overlay)
            if outcome.status != "survived":
                return _with_outcome(item.mutant, outcome, self._full_names(baseline, [outcome.killer]))
        return structs.replace(item.mutant, status="survived", detail="no test noticed")

    def _build_and_run(self, baseline: SuiteBaseline, overlay: Path) -> MutantOutcome:
        path = self._go.build(baseline.runner.package, overlay, logged=False).binary
        if path is None:
            return _DOES_NOT_COMPILE
        binary = Binary(path, overlay)
        try:
            return MutantRun(baseline, binary).run()
        finally:
            baseline.runner.discard(binary)

    def _overlay_with_edit(self, planned: PlannedMutant) -> Path:
        original = Path(self._package.dir, planned.file)
        content = original.read_bytes()
        edited = self._go.job.scratch / f"{uuid.uuid4().hex[:12]}-{planned.file}"
        edited.write_bytes(content[: planned.start] + planned.replacement.encode() + content[planned.end :])
        return self._go.overlay({str(original): str(edited)})

    def _full_names(self, baseline: SuiteBaseline, tests: Iterable[str | None]) -> tuple[str, ...]:
        """A test of another package is named with its import path."""
        package = baseline.runner.package
        prefix = "" if package is self._package else f"{package.import_path}."
        return tuple(prefix + test for test in tests if test)


def _with_outcome(mutant: Mutant, outcome: MutantOutcome, killed_by: tuple[str, ...]) -> Mutant:
    return structs.replace(mutant, status=outcome.status, detail=outcome.detail, killed_by=killed_by)
