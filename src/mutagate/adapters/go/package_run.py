"""Testing all mutants of one package: with its own tests first, and what they leave with those of its importers."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor

from msgspec import structs

from mutagate.core.mutant import UNDETECTED, Mutant, TestId
from mutagate.engines.go.analysis import PendingMutant
from mutagate.engines.go.patterns import go_name
from mutagate.engines.go.suite import GoSuite, replacements_for
from mutagate.engines.go.toolchain import Go, Package
from mutagate.lab.kill_rule import NOT_COVERED, Decision
from mutagate.lab.lab import Lab
from mutagate.lab.opening import with_decision

_NOT_NOTICED = Decision("survived", "reached, and no test noticed")
_NO_BOUNDARY = Decision("survived", "reached, but no test makes the two sides equal")
_SURVIVED_ITS_BUILD = Decision("survived", "no test noticed")
_DOES_NOT_COMPILE = Decision("invalid", "it does not compile")


class PackageRun:
    """The test runs for the mutants of one package."""

    def __init__(self, go: Go, package: Package, lab_for: Callable[[GoSuite], Lab], pool: Executor) -> None:
        self._go = go
        self._package = package
        self._lab_for = lab_for
        self._pool = pool

    def run(self, pending: list[PendingMutant], suites: Iterator[GoSuite]) -> Iterator[Mutant]:
        """Yields each mutant as soon as it is detected, and again if its killer turns out not to be trusted."""
        latest = {item.mutant.edit_key: with_decision(item.mutant, NOT_COVERED, go_name) for item in pending}
        while pending and (suite := next(suites, None)):
            self._go.job.progress("testing mutants")
            before = dict(latest)
            for tested in self._lab_for(suite).test([item.mutant for item in pending]):
                key = tested.mutant.edit_key
                latest[key] = self._after(before[key], suite, tested.decision)
                if latest[key].status not in UNDETECTED:
                    yield latest[key]
            pending = [item for item in pending if latest[item.mutant.edit_key].status in UNDETECTED]
        yield from self._pool.map(lambda item: self._unless_invalid(item, latest[item.mutant.edit_key]), pending)

    def _after(self, mutant: Mutant, suite: GoSuite, decision: Decision) -> Mutant:
        """The mutant, as it was after the suites before, with what this one made of it."""
        planned = suite.pending[mutant.edit_key].planned
        has_switch = suite.has_switch(mutant)
        if decision.status == "survived":
            decision = _NOT_NOTICED if has_switch else _SURVIVED_ITS_BUILD
        if has_switch and decision.status in UNDETECTED:
            covering = dict.fromkeys(TestId(test.suite, test.name) for test in suite.covering(planned.site))
            mutant = structs.replace(mutant, covered_by=(*mutant.covered_by, *map(self._full_name, covering)))
        if decision.status != "no_coverage":
            return with_decision(mutant, decision, self._full_name)
        if mutant.status == "no_coverage" and suite.reaches(planned.site):
            return with_decision(mutant, _NO_BOUNDARY, self._full_name)
        return mutant

    def _unless_invalid(self, item: PendingMutant, mutant: Mutant) -> Mutant:
        """Only the compiler can tell whether a mutant with no switch is valid, and with no tests it was not asked."""
        if item.planned.plan == "separate" and mutant.status == "no_coverage":
            overlay = self._go.overlay(replacements_for(self._go, item))
            if not self._go.build(self._package, overlay, logged=False).binary:
                return with_decision(mutant, _DOES_NOT_COMPILE, self._full_name)
        return mutant

    def _full_name(self, test: TestId) -> str:
        """A test of another package is named with its import path."""
        return go_name(test) if test.suite == self._package.import_path else f"{test.suite}.{go_name(test)}"
