"""Testing all mutants of one package: with its own tests first, and what they leave with those of its importers."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from msgspec import structs

from mutagate.adapters.base import replace_span
from mutagate.adapters.go.analysis import PendingMutant
from mutagate.adapters.go.baseline import SuiteBaseline
from mutagate.adapters.go.binary import Binary, Switch
from mutagate.adapters.go.edits import apply_keeping_names
from mutagate.adapters.go.mutant_run import MutantOutcome, MutantRun
from mutagate.adapters.go.stages import stages_for
from mutagate.adapters.go.suites import Suites
from mutagate.adapters.go.toolchain import Go, Package
from mutagate.core.mutant import UNDETECTED, Mutant

_NOT_REACHED = MutantOutcome("no_coverage", detail="no test reaches it")
_NOT_NOTICED = MutantOutcome("survived", detail="reached, and no test noticed")
_NO_BOUNDARY = MutantOutcome("survived", detail="reached, but no test makes the two sides equal")
_SURVIVED_ITS_BUILD = MutantOutcome("survived", detail="no test noticed")
_DOES_NOT_COMPILE = MutantOutcome("invalid", detail="it does not compile")

_WEIGHT_OF_THE_LAST_KILLER = 100  # in kills of neighbouring mutants


class PackageRun:
    """The test runs for the mutants of one package."""

    def __init__(self, go: Go, package: Package, testers: list[Package], suites: Suites, pool: Executor) -> None:
        """`testers` are the packages whose tests are to be tried, in order."""
        self._go = go
        self._package = package
        self._testers = testers
        self._suites = suites
        self._pool = pool
        self._kills: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)  # by test binary, file and scope

    def run(self, pending: list[PendingMutant]) -> Iterator[Mutant]:
        """Yields each mutant as soon as it has a verdict, and again if its killer turns out to be flaky."""
        if not pending:
            return
        left = [item._replace(mutant=_with_outcome(item.mutant, _NOT_REACHED)) for item in pending]
        for baseline in self._baselines():
            self._go.job.progress("testing mutants")
            undetected = []
            for item in self._test_all(left, baseline):
                if item.mutant.status in UNDETECTED:
                    undetected.append(item)
                else:
                    yield item.mutant
            left = undetected
            if not left:
                return
        yield from self._pool.map(self._unless_invalid, left)

    def _baselines(self) -> Iterator[SuiteBaseline]:
        for tester in self._testers:
            if tester is self._package:
                yield self._suites.of(tester)
            elif baseline := self._suites.of_importer(tester):
                yield baseline

    def _test_all(self, items: list[PendingMutant], baseline: SuiteBaseline) -> Iterator[PendingMutant]:
        while items:
            tested = []
            for item, mutant in zip(items, self._pool.map(partial(self._test, baseline), items), strict=True):
                tested.append((item, mutant))
                yield item._replace(mutant=mutant)
            flaky = set(self._full_names(baseline, baseline.unreliable))
            items = [item for item, mutant in tested if flaky.intersection(mutant.killed_by)]

    def _test(self, baseline: SuiteBaseline, item: PendingMutant) -> Mutant:
        mutant = item.mutant
        if item.planned.plan != "switched" or not baseline.binary.overlay:
            outcome = self._build_and_run(baseline, item)
        elif baseline.reaches(item.planned.site):
            covering = self._full_names(baseline, baseline.covering(item.planned.site))
            mutant = structs.replace(mutant, covered_by=mutant.covered_by + covering)
            outcome = self._switch_on(item, baseline)
        else:
            return mutant
        if outcome == _NO_BOUNDARY and mutant.status == "survived":  # another package's tests may make them equal
            return mutant
        return _with_outcome(mutant, outcome, self._full_names(baseline, [outcome.killer]))

    def _switch_on(self, item: PendingMutant, baseline: SuiteBaseline) -> MutantOutcome:
        planned, mutant, likely_killers = item
        if planned.edge and not baseline.reaches(planned.edge):  # then the mutant computes what the original does
            return _NO_BOUNDARY
        scope = self._go.job.port.checkout[mutant.file].scope_at(mutant.start)
        kills = self._kills[baseline.runner.package.dir, mutant.file, scope]
        last_kills = Counter({name.rpartition(".")[2]: _WEIGHT_OF_THE_LAST_KILLER for name in likely_killers})
        stages = stages_for(baseline, planned.edge or planned.site, last_kills + kills.copy())
        outcome = MutantRun(baseline, baseline.binary, Switch(planned.site, planned.choice)).run(stages)
        if outcome.status == "survived":
            return _NOT_NOTICED
        if outcome.killer:
            kills[outcome.killer] += 1
        return outcome

    def _build_and_run(self, baseline: SuiteBaseline, item: PendingMutant) -> MutantOutcome:
        overlay = self._overlay_with(item)
        path = self._go.build(baseline.runner.package, overlay, logged=False).binary
        if path is None:
            return _DOES_NOT_COMPILE
        binary = Binary(path, overlay)
        try:
            outcome = MutantRun(baseline, binary).run([baseline.tests])
        finally:
            baseline.runner.discard(binary)
        return _SURVIVED_ITS_BUILD if outcome.status == "survived" else outcome

    def _unless_invalid(self, item: PendingMutant) -> Mutant:
        """Only the compiler can tell whether a mutant with no switch is valid, and with no tests it was not asked."""
        never_built = item.planned.plan == "separate" and item.mutant.status == "no_coverage"
        if never_built and not self._go.build(self._package, self._overlay_with(item), logged=False).binary:
            return _with_outcome(item.mutant, _DOES_NOT_COMPILE)
        return item.mutant

    def _overlay_with(self, item: PendingMutant) -> Path:
        planned, mutant, _ = item
        port = self._go.job.port
        apply = apply_keeping_names if port.gate.has_edition_2 else replace_span
        edited = self._go.job.scratch / f"{uuid.uuid4().hex[:12]}.go"
        edited.write_text(apply(port.checkout[mutant.file].text, mutant), "utf-8")
        return self._go.overlay({str(Path(self._package.dir, planned.file)): str(edited)})

    def _full_names(self, baseline: SuiteBaseline, tests: Iterable[str | None]) -> tuple[str, ...]:
        """A test of another package is named with its import path."""
        package = baseline.runner.package
        prefix = "" if package is self._package else f"{package.import_path}."
        return tuple(prefix + test for test in tests if test)


def _with_outcome(mutant: Mutant, outcome: MutantOutcome, killed_by: tuple[str, ...] = ()) -> Mutant:
    return structs.replace(mutant, status=outcome.status, detail=outcome.detail, killed_by=killed_by)
