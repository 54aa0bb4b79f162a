"""Deciding whether the project's own tests confirm or overturn the tool's verdict on one mutant."""

from msgspec import structs

from mutagate.core.mutant import DETECTED, TESTED, UNDETECTED, CheckResult, Mutant, Status, ToolResult
from mutagate.mutation.verification.project_suite import CannotVerify, ProjectSuite

_FAILURES_TO_OVERTURN = 3
_GREEN_RUNS_TO_TRUST = 5


class MutantChecker:
    """Checks mutants one by one, and keeps the results."""

    def __init__(self, suite: ProjectSuite, mutants: list[Mutant]) -> None:
        """`mutants` are all of the run's, whether or not they will be checked."""
        self.suite = suite
        self._tried: dict[object, Mutant] = {}
        self._files_not_loaded: set[str] = set()
        self._needs_control = False
        reached = {mutant.file for mutant in mutants if mutant.status in TESTED}
        if reached and not suite.runs_any_of(reached):
            raise CannotVerify(
                f"`{suite.name}` passes even when {min(reached)} is broken in a throwaway copy, so it does not run the "
                "copy. Make `test` use relative paths or {root}."
            )

    def was_tried(self, mutant: Mutant) -> bool:
        return mutant.edit_key in self._tried

    def check(self, mutant: Mutant) -> Mutant:
        """The mutant with its true status, or as it is if the tests give no clear answer."""
        if not self.was_tried(mutant):
            self._tried[mutant.edit_key] = mutant
            if self.suite.copy.can_apply(mutant):
                self._tried[mutant.edit_key] = self._check(mutant)
        return self._tried[mutant.edit_key]

    def finish(self, result: ToolResult) -> ToolResult:
        """The result with the checked mutants in it. A failure counts only if the tests still pass unmutated."""
        if self._needs_control:
            self.suite.run_unmutated()
        mutants = []
        for mutant in result.mutants:
            checked = self._tried.get(mutant.edit_key, mutant)
            rests_on_a_failure = checked.status in DETECTED
            mutants.append(mutant if self.suite.is_flaky and rests_on_a_failure else checked)
        notes = list(result.notes)
        if self.suite.is_flaky:
            notes.append(f"`{self.suite.name}` sometimes fails on unmutated code, so its failures prove nothing.")
        for file in sorted(self._files_not_loaded):
            notes.append(f"`{self.suite.name}` does not load {file} from the copy, so its kills are not checked.")
        return structs.replace(result, mutants=mutants, notes=list(dict.fromkeys(notes)))

    def _check(self, mutant: Mutant) -> Mutant:
        claimed = mutant.tool_status or mutant.status
        run = self.suite.run_with(mutant)
        if run.ending == "invalid":
            # A survivor stays one: the tool did run it, so it may be our edit that is at fault.
            if claimed in UNDETECTED:
                return mutant
            return _with_status(mutant, "invalid", "it does not compile")
        if run.passed:
            return self._after_pass(mutant, claimed)
        self._needs_control = True
        if claimed not in DETECTED and not self._fails_every_time(mutant):
            return mutant
        if run.ending == "timeout":
            return _with_status(mutant, "timeout", "the project's tests do not end")
        return structs.replace(_with_status(mutant, "killed", ""), killed_by=run.failed_tests or mutant.killed_by)

    def _after_pass(self, mutant: Mutant, claimed: Status) -> Mutant:
        if claimed in UNDETECTED:
            return _with_status(mutant, claimed, "")
        if not self.suite.runs_any_of([mutant.file]):
            self._files_not_loaded.add(mutant.file)
            return mutant
        if not self.suite.run_with(mutant).passed:
            return mutant
        detail = f"the tool reported `{claimed}`"
        if mutant.killed_by:
            detail += f" by {mutant.killed_by[0]}"
        survivor = _with_status(mutant, "survived", f"{detail}, but the project's tests pass")
        return structs.replace(survivor, killed_by=(), covered_by=mutant.covered_by or mutant.killed_by)

    def _fails_every_time(self, mutant: Mutant) -> bool:
        """Taking a survivor for killed could turn the gate green, so one failure is not enough."""
        suite = self.suite
        suite.run_unmutated()
        while suite.green_runs < _GREEN_RUNS_TO_TRUST and not suite.is_flaky:
            suite.run_unmutated()
        if suite.is_flaky:
            return False
        return all(not suite.run_with(mutant).passed for _ in range(_FAILURES_TO_OVERTURN - 1))


def _with_status(mutant: Mutant, status: Status, detail: str) -> Mutant:
    """A kill that turns out to be a timeout, or the other way round, is still confirmed as detected."""
    claimed = mutant.tool_status or mutant.status
    if status == claimed:
        return structs.replace(mutant, status=status, check="confirmed", tool_status=None)
    check: CheckResult = "confirmed" if {status, claimed} <= DETECTED else "overturned"
    return structs.replace(mutant, status=status, detail=detail, check=check, tool_status=claimed)
