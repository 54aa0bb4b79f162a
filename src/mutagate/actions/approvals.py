"""A gate's result beside its allowlist: where approvals are made, with no tool run."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from mutagate.allowlist.document import Document
from mutagate.allowlist.editing import Edited, editing
from mutagate.allowlist.reader import read_allowlist
from mutagate.core import policy
from mutagate.core.assessment import Assessment, MutantIndex, today
from mutagate.core.entry import Entry, entry_for
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.judge import EXCUSED_BY, judged_status
from mutagate.core.mutant import Kind
from mutagate.mutation.source_state import code_digest
from mutagate.project.port import Port
from mutagate.record.convert import Restored, restore
from mutagate.record.schema import GateRecord
from mutagate.record.store import RunStore, read_record
from mutagate.source.file import Checkout
from mutagate.system import files
from mutagate.system.errors import MutagateError


class Approval(NamedTuple):
    reason: str
    kind: Kind | None = None  # None takes it from the mutant's status
    by: str | None = None
    expires: str | None = None


class Approver:
    def __init__(self, port: Port, record_path: str | None = None) -> None:
        """With no `record_path`, the gate's latest result is used, if there is one."""
        self.port = port
        store = RunStore(port.workspace)
        self.result = self._named(store.path_of(record_path)) if record_path else store.latest_result(port.name)
        restored = restore(port, self.result) if self.result else Restored([], [])
        self.changed = restored.changed
        self.index = MutantIndex(
            port, restored.mutants, is_full=self.result is not None and self.result.partial is None
        )
        self.by_id = {found.id: found for found in self.index.mutants}

    @property
    def record(self) -> GateRecord:
        if self.result is None:
            name = self.port.name
            raise MutagateError(f"{name} has no result yet. Run `mutagate run {name}`, or give a record with --from.")
        return self.result

    @cached_property
    def is_current(self) -> bool:
        """Whether the result is for the sources and tests as they are now."""
        return self.result is not None and not self.changed and self.result.code_digest == code_digest(self.port)

    def assess(self, document: Document | None = None) -> Assessment:
        return Assessment(self.index, document.entries if document else read_allowlist(self.port).entries)

    def require_unchanged(self, concerned: Callable[[str], bool] = lambda _: True) -> None:
        if changed := next(filter(concerned, self.changed), None):
            raise self._outdated(changed)

    def find(self, prefix: str) -> IdentifiedMutant:
        name, wanted = self.port.name, prefix.strip().lower()
        fitting = [mutant for mutant in self.record.mutants if mutant.id.startswith(wanted)]
        if not fitting or not wanted:
            raise MutagateError(
                f"no mutant `{prefix}` in the latest result of {name}. `mutagate report` shows the ids."
            )
        if len(fitting) > 1:
            raise MutagateError(
                f"`{prefix}` starts {len(fitting)} ids, such as {fitting[0].id} and {fitting[1].id}. Give more digits."
            )
        if fitting[0].id not in self.by_id:
            raise self._outdated(fitting[0].file)
        return self.by_id[fitting[0].id]

    def can_survive(self, found: IdentifiedMutant) -> bool:
        return judged_status(found.mutant.status, self.port.gate) in EXCUSED_BY

    def entry(self, found: IdentifiedMutant, approval: Approval) -> Entry:
        """The entry that would excuse the mutant; an error if it would not, or if the gate's policy forbids it."""
        status = judged_status(found.mutant.status, self.port.gate)
        if status not in EXCUSED_BY:
            raise MutagateError(
                f"{found.id} is `{status}`, not a survivor, so it needs no entry. Approve only survivors."
            )
        kind = approval.kind or EXCUSED_BY[status]
        if kind not in (EXCUSED_BY[status], "debt"):
            raise MutagateError(
                f"{found.id} is `{status}`, which an {kind} entry does not excuse. Use {EXCUSED_BY[status]} or debt."
            )
        if approval.expires and approval.expires < today():
            raise MutagateError(
                f"{approval.expires} is in the past, so the entry would excuse nothing. Give a later date."
            )
        entry = entry_for(
            found, self.port.entry_path(found.mutant.file), kind, files.well_formed(approval.reason.strip())
        )
        entry = structs.replace(
            entry, approved_by=approval.by or self._user, approved_on=today(), expires=approval.expires
        )
        if problem := policy.reason_problem(entry.reason) or policy.entry_problem(entry, self.port.gate.policy):
            raise MutagateError(f"{problem}.")
        return entry

    def approve(self, decisions: list[tuple[IdentifiedMutant, Approval]], superseded: Entry | None = None) -> Edited:
        """Writes all the entries or none. Each replaces any that its mutant had, and `superseded` goes too."""
        entries = [(found, self.entry(found, approval)) for found, approval in decisions]
        now = Checkout(self.port.root)
        for source in {found.place.scope.source for found, _ in entries}:
            if getattr(now.find(source.file), "digest", None) != source.digest:
                raise self._outdated(source.file)
        with editing(self.port) as edit:
            document = edit.document
            assessment = self.assess(document)
            leftovers = [entry for entry in document.entries if entry == superseded][:1]
            for found, entry in entries:
                old = assessment.entries_for(found) or leftovers[:1]
                leftovers = [other for other in leftovers if other not in old]
                for duplicate in old[1:]:
                    document.remove(duplicate)
                if old:
                    document.replace(old[0], entry)
                else:
                    document.add(entry)
        return edit

    @cached_property
    def _user(self) -> str | None:
        return self.port.workspace.git.user()

    def _named(self, path: Path) -> GateRecord:
        found = next((gate for gate in read_record(path).gates if gate.name == self.port.name), None)
        if found is None or not found.has_verdict:
            raise MutagateError(
                f"{path} holds no verdict for {self.port.name}. Give the record of a run in which it passed or failed."
            )
        return found

    def _outdated(self, file: str) -> MutagateError:
        return MutagateError(
            f"{file} has changed since that result. Run `mutagate run {self.port.name}` again, or check out its commit."
        )
