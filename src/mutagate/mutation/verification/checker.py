"""Comparing a tool's verdict on a mutant with the one that the lab gives to the edit made by hand."""

from collections.abc import Callable

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.core.mutant import DETECTED, TESTED, UNDETECTED, CheckResult, Mutant, Status, ToolResult
from mutagate.engines.by_edit.suite import CommandSuite
from mutagate.lab.kill_rule import Decision
from mutagate.lab.opening import open_lab
from mutagate.system.errors import Code, MutagateError


class CannotVerify(MutagateError):
    """The tool's verdicts cannot be checked. A run goes on, and says so."""

    def __init__(self, why: str) -> None:
        super().__init__(Code.CANNOT_VERIFY, why)


class MutantChecker:
    """Checks mutants one by one, and keeps the results."""

    def __init__(
        self, suite: CommandSuite, mutants: list[Mutant], keep: Callable[[Mutant], None] = lambda _: None
    ) -> None:
        """`mutants` are all of the run's, whether or not they will be checked. `keep` is given each answer."""
        self.suite = suite
        self._keep = keep
        self._tool = tool_of(suite.job.port)
        self._lab = open_lab(suite.job, suite, suite.workplaces)
        self._tried: dict[object, Mutant] = {}
        self._why_unchecked: dict[str, str] = {}  # by location
        self._files_not_loaded: set[str] = set()
        reached = {mutant.file for mutant in mutants if mutant.status in TESTED}
        if reached and not suite.loads_any_of(reached):
            raise CannotVerify(
                f"{suite.name} passes even when {min(reached)} is broken in a private copy, so it does not run the "
                "copy. Make `test` use relative paths or {root}."
            )

    def was_tried(self, mutant: Mutant) -> bool:
        return mutant.edit_key in self._tried

    def check(self, mutant: Mutant) -> Mutant:
        """The mutant with its true status, or as it is if the tests give no clear answer."""
        if not self.was_tried(mutant):
            self._tried[mutant.edit_key] = mutant
            try:
                if mutant.rank is None:  # or the tool gives no true span
                    self._tried[mutant.edit_key] = self._check(mutant)
                    self._keep(self._trusted(mutant))
            except MutagateError as error:
                if error.code != Code.UNSOUND_TEST:
                    raise
                self.suite.is_flaky = True
        return self._tried[mutant.edit_key]

    def finish(self, result: ToolResult) -> ToolResult:
        """The result with the checked mutants in it."""
        mutants = list(map(self._trusted, result.mutants))
        for mutant in mutants if self.suite.is_flaky else ():
            if self.was_tried(mutant):  # a kill may have been kept before that was known
                self._keep(mutant)
        notes = list(result.notes)
        if self.suite.is_flaky:
            notes.append(f"{self.suite.name} sometimes fails on unmutated code, so its failures prove nothing.")
        for file in sorted(self._files_not_loaded):
            notes.append(f"{self.suite.name} does not load {file} from the copy, so its kills are not checked.")
        for location, why in self._why_unchecked.items():
            notes.append(f"The tool's verdict at {location} stays unchecked. With our edit, {why}.")
        return structs.replace(result, mutants=mutants, notes=list(dict.fromkeys(notes)))

    def _trusted(self, mutant: Mutant) -> Mutant:
        checked = self._tried.get(mutant.edit_key, mutant)
        return mutant if self.suite.is_flaky and checked.status in DETECTED else checked

    def _check(self, mutant: Mutant) -> Mutant:
        claimed = mutant.tool_status or mutant.status
        decision = self._lab.test_one(mutant, was_seen_to_fail=claimed in DETECTED)
        if decision.status == "invalid":
            return self._after_failed_build(mutant, claimed, decision.detail.rstrip("."))
        if decision.status not in DETECTED:
            return self._after_pass(mutant, claimed)
        if claimed not in DETECTED:  # taking a survivor for killed could turn the gate green
            self._lab.require_steady()
        return _detected(mutant, decision)

    def _after_failed_build(self, mutant: Mutant, claimed: Status, why: str) -> Mutant:
        """If the tool has run the mutant, it is our edit that is at fault."""
        if claimed == "invalid" or not (claimed in UNDETECTED or self._tool.builds_its_mutants):
            return _with_status(mutant, "invalid", why)
        self._why_unchecked[self.suite.job.port.checkout[mutant.file].location(mutant.start)] = why
        return mutant

    def _after_pass(self, mutant: Mutant, claimed: Status) -> Mutant:
        if claimed in UNDETECTED:
            return _with_status(mutant, claimed, "")
        if not self.suite.loads_any_of([mutant.file]):
            self._files_not_loaded.add(mutant.file)
            return mutant
        detail = f"the tool reported `{claimed}`"
        if mutant.killed_by:
            detail += f" by {mutant.killed_by[0]}"
        survivor = _with_status(mutant, "survived", f"{detail}, but the project's tests pass")
        return structs.replace(survivor, killed_by=(), proof=(), covered_by=mutant.covered_by or mutant.killed_by)


def _detected(mutant: Mutant, decision: Decision) -> Mutant:
    checked = _with_status(mutant, decision.status, decision.detail)
    if decision.status == "killed" and decision.killer and not mutant.killed_by:
        return structs.replace(checked, killed_by=(decision.killer.name,))
    return checked


def _with_status(mutant: Mutant, status: Status, detail: str) -> Mutant:
    """A kill that turns out to be a timeout, or the other way round, is still confirmed as detected."""
    claimed = mutant.tool_status or mutant.status
    if status == claimed:
        return structs.replace(mutant, status=status, check="confirmed", tool_status=None)
    check: CheckResult = "confirmed" if {status, claimed} <= DETECTED else "overturned"
    return structs.replace(mutant, status=status, detail=detail, check=check, tool_status=claimed)
