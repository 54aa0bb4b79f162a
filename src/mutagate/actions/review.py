"""`review`: one survivor at a time, with each decision saved at once."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from msgspec import structs

from mutagate.actions.adding_rules import add_rule, remove_rule
from mutagate.actions.approvals import Approval, Approver, Decision
from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.editing import undo
from mutagate.allowlist.reader import read_allowlist
from mutagate.core.assessment import Assessment
from mutagate.core.entry import Entry
from mutagate.core.excerpt import excerpt_of
from mutagate.core.grouping import Grouper
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.rules import IgnoreRule
from mutagate.mutation.ignoring import IgnoreRules, rule_for
from mutagate.project.workspace import Workspace
from mutagate.record.schema import MutantRecord
from mutagate.source.text import squeeze
from mutagate.system import files

_MOST_REASONS = 5
SMALLEST_GROUP_FOR_A_RULE = 10


class Relation(Enum):
    """How an earlier entry relates to the mutant under review."""

    MOVED = auto()
    AMBIGUOUS = auto()
    EXPIRED = auto()
    WRONG_KIND = auto()
    REFUTED = auto()
    RECHECK = auto()


class EarlierEntry(NamedTuple):
    """An entry that is, or seems to have been, for the mutant under review."""

    entry: Entry
    relation: Relation
    description: str


class ReviewOutcome(StrEnum):
    """What a person decided about a mutant."""

    APPROVED = "approved"
    DEBT = "recorded as debt"
    NEEDS_TEST = "needing a test"
    SKIPPED = "skipped"
    IGNORED = "ignored by a rule"


@dataclass(eq=False)
class ReviewItem:
    """A mutant that awaits a decision."""

    approver: Approver
    mutant: IdentifiedMutant
    record: MutantRecord
    earlier: EarlierEntry | None
    cause: str = ""  # of its finding, in a sentence
    pattern: str = ""

    @property
    def finding(self) -> str:
        return self.record.finding or self.record.id


class _Step(NamedTuple):
    """One decision, which can be undone."""

    items: list[ReviewItem]
    outcome: ReviewOutcome
    undo: Callable[[], None] = lambda: None


def survivors_to_review(result: StoredResult) -> list[ReviewItem]:
    approver = Approver(result)
    assessment = result.assess()
    records = {record.id: record for record in result.record.mutants}
    earlier_entries = _earlier_entries(assessment)
    grouper = Grouper()
    causes = {finding.id: finding.message for finding in result.record.findings}
    items = []
    for mutant in assessment.survivors:
        record = structs.replace(records[mutant.id], witness=result.index.witnesses.get(mutant.id))
        record.before, record.after = excerpt_of(mutant.source, mutant.mutant)
        earlier, cause = earlier_entries.get(mutant.id), causes.get(record.finding, "")
        items.append(ReviewItem(approver, mutant, record, earlier, cause, grouper.key(mutant)))
    ranks = {finding_id: rank for rank, finding_id in enumerate(causes)}
    return sorted(items, key=lambda item: (ranks.get(item.finding, len(ranks)), item.mutant.id != item.finding))


def entries_to_recheck(result: StoredResult) -> list[ReviewItem]:
    approver = Approver(result)
    records = {record.id: record for record in result.record.mutants}
    items = []
    for entry_result in result.assess().entry_results:
        mutant = entry_result.match.mutant
        if entry_result.recheck and mutant:
            earlier = EarlierEntry(entry_result.match.entry, Relation.RECHECK, "recheck")
            items.append(ReviewItem(approver, mutant, records[mutant.id], earlier))
    return items


def suggested_rule(group: list[ReviewItem], reason: str = "") -> IgnoreRule | None:
    """For the mutants of a finding that have the pattern of its first."""
    alike = [item.mutant.mutant for item in group if item.pattern == group[0].pattern]
    if len(alike) < SMALLEST_GROUP_FOR_A_RULE:
        return None
    return rule_for(group[0].approver.port, alike, reason)


def suggested_reasons(item: ReviewItem, last_reason: str | None) -> list[str]:
    """The one that was given last, and then those given for similar mutants, the most similar first."""
    edit = item.mutant.edit
    scope, line = item.mutant.place

    def differences(entry: Entry) -> tuple[bool, bool, bool]:
        return (
            squeeze(entry.line) != scope.texts[line],
            squeeze(entry.replacement) != edit.replacement,
            entry.scope != scope.name,
        )

    reasons = [last_reason] if last_reason else []
    for entry in sorted(read_allowlist(item.approver.port).entries, key=differences):
        if entry.mutator == edit.mutator and entry.kind != "debt":
            reasons.append(entry.reason)
    return list(dict.fromkeys(reasons))[:_MOST_REASONS]


def _earlier_entries(assessment: Assessment) -> dict[str, EarlierEntry]:
    """By mutant id."""
    earlier = {}
    for entry, move in assessment.moves.items():
        if move.mutant:
            earlier[move.mutant.id] = EarlierEntry(entry, Relation.MOVED, move.cause)
    for result in assessment.entry_results:
        entry, mutant = result.match.entry, result.match.mutant
        if result.state == "ambiguous":
            for candidate in assessment.candidates_for(entry):
                earlier.setdefault(candidate.id, EarlierEntry(entry, Relation.AMBIGUOUS, "ambiguous"))
        elif mutant and result.state == "refuted":
            earlier[mutant.id] = EarlierEntry(entry, Relation.REFUTED, "refuted")
        elif mutant and result.state == "expired":
            earlier[mutant.id] = EarlierEntry(entry, Relation.EXPIRED, "expired")
        elif mutant:
            earlier[mutant.id] = EarlierEntry(entry, Relation.WRONG_KIND, "of the wrong kind")
    return earlier


class ReviewSession:
    """The items of a review, and the decisions made so far."""

    def __init__(self, items: list[ReviewItem], workspace: Workspace, approved_by: str | None) -> None:
        self._approved_by = approved_by
        self._marks_file = workspace.state_folder("review") / "needs-a-test.txt"
        self._marked_earlier: set[str] = set()
        if self._marks_file.exists():
            self._marked_earlier.update(self._marks_file.read_text().split())
        self.items = sorted(items, key=self.was_marked_earlier)
        self._steps: list[_Step] = []
        self.last_reason: str | None = None

    def was_marked_earlier(self, item: ReviewItem) -> bool:
        """Whether an earlier review marked the mutant as needing a test."""
        return item.mutant.id in self._marked_earlier

    def outcomes(self) -> dict[ReviewItem, ReviewOutcome]:
        outcomes: dict[ReviewItem, ReviewOutcome] = {}
        for step in self._steps:
            outcomes |= dict.fromkeys(step.items, step.outcome)
        return outcomes

    def next_group(self) -> list[ReviewItem]:
        """The next undecided item, followed by the others of its finding. Empty when all are decided."""
        decided = self.outcomes()
        group: list[ReviewItem] = []
        for item in self.items:
            if item in decided:
                continue
            if not group or (
                item.approver is group[0].approver and item.finding == group[0].finding and not item.earlier
            ):
                group.append(item)
        return group

    def approve(self, items: list[ReviewItem], reason: str, *, as_debt: bool) -> ReviewOutcome:
        earlier = items[0].earlier
        superseded = None
        if earlier and earlier.relation is not Relation.AMBIGUOUS:  # an ambiguous entry may be another twin's
            superseded = earlier.entry
        return self._write(items, Approval(reason, "debt" if as_debt else None, self._approved_by), superseded)

    def carry_over(self, item: ReviewItem, earlier: EarlierEntry) -> ReviewOutcome:
        entry = earlier.entry
        approval = Approval(entry.reason, "debt" if entry.kind == "debt" else None, self._approved_by)
        if earlier.relation is not Relation.EXPIRED:  # an expired entry is approved anew
            approval = approval._replace(expires=entry.expires)
        return self._write([item], approval, entry)

    def add_rule(self, approver: Approver, rule: IgnoreRule) -> list[ReviewItem]:
        """Returns the undecided items that it leaves out, which may be more than the group that it was made for."""
        port = approver.port
        path = port.workspace.gate_path(port.name)
        rules, decided = IgnoreRules(port, [rule]), self.outcomes()
        items = []
        for item in self.items:
            if item.approver is approver and item not in decided and rules.fitting(item.mutant.mutant):
                items.append(item)
        added = add_rule(path, rule)
        self._add_step(_Step(items, ReviewOutcome.IGNORED, lambda: remove_rule(path, added)))
        return items

    def set_aside(self, items: list[ReviewItem], outcome: ReviewOutcome) -> ReviewOutcome:
        return self._add_step(_Step(items, outcome))

    def undo(self) -> bool:
        """Returns whether there was a decision to undo."""
        if not self._steps:
            return False
        step = self._steps[-1]
        step.undo()
        self._steps.pop()
        self._save_marks()
        return True

    def _write(self, items: list[ReviewItem], approval: Approval, superseded: Entry | None) -> ReviewOutcome:
        edit = items[0].approver.approve([Decision(item.mutant, approval) for item in items], superseded)
        self.last_reason = approval.reason
        outcome = ReviewOutcome.DEBT if approval.kind == "debt" else ReviewOutcome.APPROVED
        return self._add_step(_Step(items, outcome, lambda: undo(items[0].approver.port, edit)))

    def _add_step(self, step: _Step) -> ReviewOutcome:
        self._steps.append(step)
        self._save_marks()
        return step.outcome

    def _save_marks(self) -> None:
        marked = set(self._marked_earlier)
        for item, outcome in self.outcomes().items():
            if outcome is ReviewOutcome.NEEDS_TEST:
                marked.add(item.mutant.id)
            elif outcome is not ReviewOutcome.SKIPPED:
                marked.discard(item.mutant.id)
        files.write_atomically(self._marks_file, "\n".join(sorted(marked)).encode())
