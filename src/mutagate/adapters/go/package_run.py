"""Testing all mutants of one package."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Literal

from msgspec import Struct

from mutagate.adapters.go.baseline import RedBaseline, SuiteBaseline
from mutagate.adapters.go.binary import Binary, BinaryRunner, Switch
from mutagate.adapters.go.mutant_run import MutantOutcome, MutantRun
from mutagate.adapters.go.toolchain import Go, Package
from mutagate.core.mutant import Mutant

NEVER_REACHED = "no test reaches it"
UNNOTICED = "reached, and no test noticed"
NO_BOUNDARY = "reached, but no test makes the two sides equal"


class Planned(Struct, rename="pascal"):
    """A mutant as the Go half describes it. Offsets are in bytes."""

    file: str
    start: int
    end: int
    operator: str
    replacement: str
    plan: Literal["switched", "separate", "invalid", "ignored"]
    detail: str
    site: int
    choice: int
    edge: int


class Analysis(Struct, rename="pascal"):
    mutants: list[Planned]
    overlay: dict[str, str]
    generated: list[str]
    problem: str


class PackageRun:
    def __init__(self, go: Go, package: Package, suites: list[BinaryRunner], pool: Executor, workers: int) -> None:
        """`suites` may kill the package's mutants: its own tests, and perhaps those of its importers."""
        self.notes: list[str] = []
        self._go = go
        self._package = package
        self._suites = suites
        self._pool = pool
        self._workers = workers
        self._surveys: list[SuiteBaseline] = []
        self._is_switched = False
        self._killers: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def run(self, mutants: list[tuple[Planned, Mutant]], overlay: dict[str, str], tick: Callable[[], None]) -> None:
        """Gives each pending mutant its status."""
        self._survey(overlay if any(planned.plan == "switched" for planned, _ in mutants) else {})
        while mutants:
            for _ in self._pool.map(self._test, *zip(*mutants, strict=True)):
                tick()
            # A test may have turned out to be flaky after it was credited with kills.
            unreliable = {self._named(survey, test) for survey in self._surveys for test in survey.unreliable}
            mutants = [pair for pair in mutants if unreliable.intersection(pair[1].killed_by)]
        for survey in self._surveys:
            survey.check_still_green()
            path = survey.suite.package.import_path
            self.notes += [
                f"{test} of {path} {why}, so it earns no kill." for test, why in sorted(survey.unreliable.items())
            ]
            if survey.runs_alone:
                self.notes.append(f"The tests of {path} fail beside a second copy of themselves, so one ran at a time.")
            survey.suite.discard(survey.binary)

    def _survey(self, replacements: dict[str, str]) -> None:
        if replacements:  # a red baseline here may be the instrumentation's fault, and the plain build will tell
            with contextlib.suppress(RedBaseline):
                self._surveys = [self._surveyed(suite, self._go.overlay(replacements)) for suite in self._suites]
                self._is_switched = True
                for survey in self._surveys:
                    survey.prove_switch()
                return
            self.notes.append(
                f"{self._package.import_path} fails its tests when instrumented, so each mutant was built apart."
            )
        self._surveys = [self._surveyed(suite, None) for suite in self._suites]

    def _surveyed(self, suite: BinaryRunner, overlay: Path | None) -> SuiteBaseline:
        path, outcome = self._go.build(suite.package, overlay)
        if path is None:
            message = f"the tests of {suite.package.import_path} do not compile. Mend that first"
            raise RedBaseline(str(suite.runner.failure(message, outcome)))
        return SuiteBaseline(suite, Binary(path, overlay), self._pool, self._workers)

    def _test(self, planned: Planned, mutant: Mutant) -> None:
        switched = planned.plan == "switched" and self._is_switched
        finding = MutantOutcome("no_coverage", detail=NEVER_REACHED)
        mutant.covered_by, mutant.killed_by = (), ()
        overlay = None if switched else self._own_overlay(planned)
        if overlay and not self._surveys and self._go.build(self._package, overlay, record=False)[0] is None:
            finding = MutantOutcome("invalid", detail="it does not compile")
        for survey in self._surveys:
            if overlay:
                finding = self._built_apart(survey, overlay)
            elif survey.reaches(planned.site):
                mutant.covered_by += tuple(self._named(survey, test) for test in survey.covering(planned.site))
                earlier, finding = finding, self._switched(survey, planned, mutant)
                finding = earlier if finding.detail == NO_BOUNDARY and earlier.detail == UNNOTICED else finding
            if finding.killer:
                mutant.killed_by = (self._named(survey, finding.killer),)
            if finding.status not in ("survived", "no_coverage"):
                break
        mutant.status, mutant.detail = finding.status, finding.detail

    def _switched(self, survey: SuiteBaseline, planned: Planned, mutant: Mutant) -> MutantOutcome:
        if planned.edge and not survey.reaches(planned.edge):  # then the mutant computes just what the original does
            return MutantOutcome("survived", detail=NO_BOUNDARY)
        covering = survey.covering(planned.edge or planned.site)
        scope = self._go.job.port.checkout[mutant.file].scope_at(mutant.start)
        killers = self._killers[mutant.file, scope]
        likeliest = sorted(covering, key=lambda test: (-killers[test], len(survey.alone[test].sites)))
        rest = [test for test in covering if test not in likeliest[:1]]
        is_quick = survey.whole.outcome.seconds < 0.1  # then one run of all costs less than a run of some and then all
        finding = MutantRun(survey, survey.binary, Switch(planned.site, planned.choice)).run(
            likeliest[:1], [] if is_quick else rest
        )
        if finding.killer:
            killers[finding.killer] += 1
        return finding._replace(detail=UNNOTICED) if finding.status == "survived" else finding

    def _built_apart(self, survey: SuiteBaseline, overlay: Path) -> MutantOutcome:
        path, _ = self._go.build(survey.suite.package, overlay, record=False)
        if path is None:
            return MutantOutcome("invalid", detail="it does not compile")
        try:
            finding = MutantRun(survey, Binary(path, overlay)).run()
        finally:
            survey.suite.discard(Binary(path, overlay))
        return finding._replace(detail="no test noticed") if finding.status == "survived" else finding

    def _own_overlay(self, planned: Planned) -> Path:
        original = Path(self._package.dir, planned.file)
        data = original.read_bytes()
        edited = self._go.job.scratch / f"{id(planned)}-{planned.file}"
        edited.write_bytes(data[: planned.start] + planned.replacement.encode() + data[planned.end :])
        return self._go.overlay({str(original): str(edited)})

    def _named(self, survey: SuiteBaseline, test: str) -> str:
        package = survey.suite.package
        return test if package is self._package else f"{package.import_path}.{test}"
