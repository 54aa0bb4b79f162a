"""The tests of one Go package, as the lab sees them."""

import uuid
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from mutagate.core.mutant import Mutant, TestId, Visit, replace_span
from mutagate.core.observation import WHOLE_FILE, Observed
from mutagate.engines.go.analysis import PendingMutant
from mutagate.engines.go.binary import OFF, BinaryResult, Switch, TestBinary
from mutagate.engines.go.edits import apply_keeping_names
from mutagate.engines.go.hints import skip_hint
from mutagate.engines.go.patterns import go_name
from mutagate.engines.go.toolchain import Go
from mutagate.engines.go.trace import SuiteTrace
from mutagate.lab.trial import Reach, Request, Tests, Trial
from mutagate.project.copies.workplace import Workplace

_QUICK_SUITE_SECONDS = 0.1  # below this, one run of all tests costs less than choosing among them
_LEAST_SECONDS = 0.0005


class GoSuite:
    """One test binary, with the switches of all packages that it links."""

    def __init__(self, trace: SuiteTrace, pending: Mapping[object, PendingMutant]) -> None:
        """`pending` are the mutants that the lab may ask about, by their edits."""
        self.trace = trace
        self.pending = pending
        self.name = trace.binary.package.import_path
        self.whole_seconds = trace.whole.outcome.seconds
        trace.split_slow_tests([item.planned.edge or item.planned.site for item in pending.values()])
        self.seconds = {}
        self.failing_alone = []
        self._tests_by_site: dict[int, list[TestId]] = defaultdict(list)
        self._readers: dict[str, list[TestId]] = defaultdict(list)
        for test, result in trace.alone.items():
            self.seconds[test] = max(result.outcome.seconds - trace.start_seconds, _LEAST_SECONDS)
            if not result.passed:
                self.failing_alone.append(test)
                continue
            for site in result.seen.sites:
                self._tests_by_site[site].append(test)
            for file in result.seen.files:
                self._readers[file].append(test)

    def label(self, test: TestId) -> str:
        return go_name(test)

    def how_to_leave_out(self, test: TestId | None) -> str:
        return skip_hint([test.name if test else "TEST"])

    def executor(self, workplace: Workplace) -> "GoExecutor":
        return GoExecutor(self, workplace)

    def reach(self, mutant: Mutant) -> Reach:
        start_seconds = self.trace.start_seconds
        if not self.has_switch(mutant):
            return Reach((), start_seconds, needs_whole_suite=True)
        planned = self.pending[mutant.edit_key].planned
        site = (
            planned.edge or planned.site
        )  # unless its two sides are equal, a boundary computes what the original does
        tests = list(dict.fromkeys([*self.covering(site), *self._readers.get(mutant.file, ())]))
        if not self.reaches(site):
            return Reach(tests, start_seconds, is_covered=False)
        # State may pass from one test to the next. In a slow suite, that is left to the confirmation of survivors.
        return Reach(tests, start_seconds, needs_whole_suite=self.whole_seconds < _QUICK_SUITE_SECONDS or not tests)

    def reaches(self, site: int) -> bool:
        return site in self.trace.whole.seen.sites or site in self._tests_by_site

    def covering(self, site: int) -> list[TestId]:
        return self._tests_by_site.get(site, [])

    def has_switch(self, mutant: Mutant) -> bool:
        """A test that reads the source goes by the line numbers in the binary, so those have to be the file's."""
        if self.pending[mutant.edit_key].planned.plan != "switched" or not self.trace.binary.replacements:
            return False
        if not self.is_read(mutant.file):
            return True
        go = self.trace.binary.go
        return edited_text(go, mutant).count("\n") == go.job.port.checkout[mutant.file].text.count("\n")

    def is_read(self, file: str) -> bool:
        return file in self.trace.whole.seen.files

    def hit_limit(self, tests: list[TestId] | None) -> int:
        hits = self.trace.whole.seen.hits
        if tests and not self.failing_alone:
            hits = min(hits, sum(self.trace.alone[test].seen.hits for test in tests))
        return 3_000_000 + 300 * hits

    def observed(self) -> Observed:
        visits = []
        for file, tests in self._readers.items():
            visits.append(Visit(file, WHOLE_FILE, tuple(f"{test.suite}::{test.name}" for test in tests)))
        if all(self.reaches(pending.planned.site) for pending in self.pending.values()):
            return Observed(visits)  # skipped tests only explain unreached code, and finding them takes another run
        return Observed(visits, skipped={test.name: why for test, why in self.trace.skipped().items()})

    def notes(self) -> list[str]:
        notes = []
        for test in self.trace.set_aside:
            notes.append(f"{test.name} of {self.name} fails when the code is instrumented, so it earns no kill.")
        for test in self.failing_alone:
            notes.append(f"{test.name} of {self.name} fails when run alone, so survivors met the whole suite.")
        return notes


class GoExecutor:
    """Runs the instrumented binary or, for a mutant with no switch, one that is built for it."""

    def __init__(self, suite: GoSuite, workplace: Workplace) -> None:
        self._suite = suite
        self._workplace = workplace
        self._go = suite.trace.binary.go
        self._built: tuple[Mutant, TestBinary | None] | None = None

    def run(self, request: Request) -> Trial:
        suite = self._suite
        mutant = None if request.is_control else request.mutant
        self._workplace.undo_writes()
        binary: TestBinary | None = suite.trace.binary
        switch = OFF
        if mutant and suite.has_switch(mutant):
            planned = suite.pending[mutant.edit_key].planned
            switch = Switch(planned.site, planned.choice)
        elif mutant:
            binary = self._built_for(mutant)
        if binary is None:
            return Trial("invalid", output="it does not compile")
        if request.tests == ():
            return Trial("passed")
        tests = self._tests_to_name(request)
        if mutant:
            switch = switch._replace(hit_limit=suite.hit_limit(tests))
            if suite.is_read(mutant.file):
                self._workplace.write(mutant.file, edited_text(self._go, mutant).encode())
        result = binary.run(self._workplace, tests, switch, request.limits, ["-test.failfast"])
        trial = Trial(result.ending, None, result.outcome.seconds, result.outcome.peak_bytes)
        if result.passed:
            return trial
        output = self._go.job.runner.excerpt(result.outcome.output) if request.is_control else ""
        return trial._replace(culprit=self._culprit(tests, result), output=output)

    def further_tests(self, mutant: Mutant) -> Tests:
        """A test that fails alone has shown only a part of what it reaches."""
        return None if self._suite.failing_alone else ()

    def settle(self) -> None:
        """The runner ends all processes of a binary with it."""

    def close(self) -> None:
        if self._built and self._built[1]:
            self._built[1].discard()
        self._built = None

    def _tests_to_name(self, request: Request) -> list[TestId] | None:
        if request.tests is not None:
            return list(request.tests)
        if not request.skipped and not self._suite.trace.set_aside:
            return None
        return [test for test in self._suite.seconds if test not in request.skipped]

    def _culprit(self, tests: list[TestId] | None, result: BinaryResult) -> TestId | None:
        if tests and len(tests) == 1:  # it may have ended the process before its failure was printed
            return tests[0]
        known = [test for test in result.failed_tests if test in self._suite.seconds]
        return next(iter(known or result.failed_tests), None)

    def _built_for(self, mutant: Mutant) -> TestBinary | None:
        """None if it does not compile."""
        if self._built is None or self._built[0] is not mutant:
            self.close()
            item = self._suite.pending[mutant.edit_key]
            binary = TestBinary(self._go, self._suite.trace.binary.package, replacements_for(self._go, item))
            self._built = mutant, None if binary.build(self._workplace, logged=False) else binary
        return self._built[1]


def edited_text(go: Go, mutant: Mutant) -> str:
    port = go.job.port
    apply = apply_keeping_names if port.gate.has_edition_2 else replace_span
    return apply(port.checkout[mutant.file].text, mutant)


def replacements_for(go: Go, item: PendingMutant) -> dict[str, str]:
    """For a build with the mutant written into its file."""
    edited = go.job.scratch / f"{uuid.uuid4().hex[:12]}.go"
    edited.write_text(edited_text(go, item.mutant), "utf-8")
    return {str(Path(item.package.dir, item.planned.file)): str(edited)}
