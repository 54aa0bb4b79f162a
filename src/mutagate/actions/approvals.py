"""Writing entries for the survivors of a result."""

import contextlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from mutagate.actions.approval_search import search_briefly
from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.editing import AllowlistEdit, editing, undo
from mutagate.core.entry import Entry, entry_for
from mutagate.core.grouping import Grouper
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.judge import EXCUSED_BY, judged_status
from mutagate.core.mutant import UNDETECTED, Kind
from mutagate.core.policy import entry_problem, reason_problem
from mutagate.core.scope_names import scopes_named
from mutagate.project.globs import Globs
from mutagate.project.port import Port
from mutagate.source.checkout import Checkout
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.progress import Progress
from mutagate.system.text import truncate, well_formed


class Approval(NamedTuple):
    """What a person says about a survivor."""

    reason: str
    kind: Kind | None = None  # None takes it from the mutant's status
    by: str | None = None
    expires: str | None = None


class Decision(NamedTuple):
    """A survivor with its approval."""

    mutant: IdentifiedMutant
    approval: Approval


class SurvivorFilter(NamedTuple):
    """The flags of `approve` that select survivors. One that is None selects all."""

    file: str | None
    scope: str | None
    mutator: str | None
    like: str | None
    finding: str | None


class Approver:
    """Makes entries for the mutants of one result, and writes them to the gate's allowlist."""

    def __init__(self, result: StoredResult) -> None:
        self.result = result
        self.port = result.port
        self._rules = self.port.gate.judge_rules()
        self.witnesses = dict(result.index.witnesses)

    def needs_entry(self, mutant: IdentifiedMutant) -> bool:
        return judged_status(mutant.mutant.status, self._rules) in UNDETECTED

    def entry(self, mutant: IdentifiedMutant, approval: Approval) -> Entry:
        """The entry that would excuse the mutant; an error if it would not, or if the gate's policy forbids it."""
        kind = self._kind(mutant, approval.kind)
        if approval.expires and approval.expires < self._rules.today:
            message = f"{approval.expires} is in the past, so the entry would excuse nothing. Give a later date."
            raise MutagateError(Code.NOT_APPROVABLE, message)
        entry = structs.replace(
            entry_for(mutant, self.port.entry_path(mutant.mutant.file), kind, well_formed(approval.reason.strip())),
            approved_by=approval.by or self._git_user,
            approved_on=self._rules.today,
            expires=approval.expires,
            reviewed=True if kind == "debt" else None,
        )
        if problem := reason_problem(entry.reason) or entry_problem(entry, self.port.gate.policy):
            raise MutagateError(Code.POLICY_VIOLATION, f"{problem}.")
        return entry

    def challenge(self, decisions: list[Decision], progress: Progress) -> str:
        """Raises if an entry cannot be made, also for an input that a brief search finds. Returns how far that got."""
        claims = [decision for decision in decisions if self.entry(*decision).kind != "debt"]
        search = search_briefly(self.result, [claim.mutant for claim in claims], progress)
        self.witnesses.update(search.witnesses)
        for claim in claims:
            self.entry(*claim)
        return search.remark

    def approve(self, decisions: list[Decision], superseded: Entry | None = None) -> AllowlistEdit:
        """Writes all the entries or none. Each replaces any that its mutant had, and `superseded` goes too."""
        new_entries = [self.entry(*decision) for decision in decisions]
        on_disk = Checkout(self.port.root)
        for source in {decision.mutant.source for decision in decisions}:
            if not on_disk.find_unchanged(source.file, source.digest):
                raise self.result.outdated_error(source.file)
        with editing(self.port) as edit:
            assessment = self.result.assess(edit.entries)
            if superseded not in edit.entries:
                superseded = None
            for decision, entry in zip(decisions, new_entries, strict=True):
                old_entries = assessment.entries_for(decision.mutant)
                if superseded and not old_entries:
                    old_entries = [superseded]
                if superseded in old_entries:
                    superseded = None
                _put_in_place_of(edit, entry, old_entries)
        return edit

    def _kind(self, mutant: IdentifiedMutant, wanted: Kind | None) -> Kind:
        status = judged_status(mutant.mutant.status, self._rules)
        if status not in UNDETECTED:
            message = f"{mutant.id} is `{status}`, not a survivor, so it needs no entry. Approve only survivors."
            raise MutagateError(Code.NOT_APPROVABLE, message)
        witness = self.witnesses.get(mutant.id)
        if witness and wanted != "debt":
            outcomes = f"{truncate(witness.mutated, 100)}, not {truncate(witness.unmutated, 100)}"
            message = (
                f"{mutant.id} behaves differently for {truncate(witness.input, 200)}: {outcomes}. "
                "Test that, or record debt."
            )
            raise MutagateError(Code.NOT_APPROVABLE, message)
        if wanted not in (None, EXCUSED_BY[status], "debt"):
            remedy = f"Use {EXCUSED_BY[status]} or debt."
            raise MutagateError(
                Code.NOT_APPROVABLE, f"{mutant.id} is `{status}`, which an {wanted} entry does not excuse. {remedy}"
            )
        return wanted or EXCUSED_BY[status]

    @cached_property
    def _git_user(self) -> str | None:
        return self.port.workspace.git.user()


def approve_in_all(decisions: dict[Approver, list[Decision]], superseded: Entry | None = None) -> Callable[[], None]:
    """Writes the entries of all the ports or of none. Returns the way to undo that."""
    with contextlib.ExitStack() as undoing:
        for approver, its_decisions in decisions.items():
            undoing.callback(undo, approver.port, approver.approve(its_decisions, superseded))
            superseded = None  # it is an entry of the first port
        return undoing.pop_all().close


def select_survivors(result: StoredResult, wanted: SurvivorFilter) -> list[IdentifiedMutant]:
    is_wanted_file = _file_filter(result.port, wanted.file or "**")
    grouper = Grouper()
    group = grouper.key(result.find(wanted.like)) if wanted.like else None
    of_finding = {mutant.id for mutant in result.same_finding(wanted.finding)} if wanted.finding else None
    result.require_unchanged(is_wanted_file)
    scopes = scopes_named(wanted.scope or "*", {mutant.scope for mutant in result.record.mutants})
    selected = []
    for survivor in result.assess().survivors:
        if of_finding is not None and survivor.id not in of_finding:
            continue
        if wanted.scope and survivor.place.scope.name not in scopes:
            continue
        if wanted.mutator and survivor.mutant.mutator.casefold() != wanted.mutator.casefold():
            continue
        if is_wanted_file(survivor.mutant.file) and (group is None or grouper.key(survivor) == group):
            selected.append(survivor)
    if not selected:
        message = f"no unexcused survivor of {result.port.name} fits that selection. `mutagate report` shows them."
        raise MutagateError(Code.UNKNOWN_MUTANT, message)
    return selected


def _file_filter(port: Port, pattern: str) -> Callable[[str], bool]:
    """The pattern may start at the root, at the port's folder or, if it names one file, at the current folder."""
    from_here = files.within(port.root, Path(pattern))
    globs = Globs([pattern.replace("\\", "/").removeprefix("./")])
    return lambda file: file == from_here or globs.match_any({file, *port.names(file)})


def _put_in_place_of(edit: AllowlistEdit, entry: Entry, old_entries: list[Entry]) -> None:
    if not old_entries:
        edit.add(entry)
        return
    for duplicate in old_entries[1:]:
        edit.remove(duplicate)
    edit.replace(old_entries[0], entry)
