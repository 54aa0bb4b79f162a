"""`review`: the decisions, each of which is saved at once and can be undone."""

from collections import defaultdict
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from mutagate.actions.adding_rules import add_rule, remove_rule
from mutagate.actions.approvals import Approval, Approver, Decision, approve_in_all
from mutagate.actions.challenge.targets import find_targets
from mutagate.actions.review import EarlierEntry, Relation, ReviewItem
from mutagate.actions.suggest import suggest_tests
from mutagate.core.entry import Entry
from mutagate.core.rules import IgnoreRule
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.project.workspace import Workspace
from mutagate.search.search import SearchOptions
from mutagate.system import files
from mutagate.system.progress import Progress


class ReviewOutcome(StrEnum):
    """What a person decided about a mutant."""

    APPROVED = "approved"
    DEBT = "recorded as debt"
    NEEDS_TEST = "needing a test"
    TESTED = "given a test"
    SKIPPED = "skipped"
    IGNORED = "ignored by a rule"


class _Step(NamedTuple):
    """One decision, which can be undone."""

    items: list[ReviewItem]
    outcome: ReviewOutcome
    undo: Callable[[], None] = lambda: None


def _decisions(items: list[ReviewItem], approval: Approval) -> dict[Approver, list[Decision]]:
    decisions: dict[Approver, list[Decision]] = defaultdict(list)
    for item in items:
        decisions[item.approver].append(Decision(item.mutant, approval))
    return decisions


class ReviewSession:
    """The items of a review, and the decisions made so far."""

    def __init__(
        self, items: list[ReviewItem], of_other_gates: list[ReviewItem], workspace: Workspace, approved_by: str | None
    ) -> None:
        """The items of the gates that are not under review are decided only as siblings."""
        self._by_name = {(item.approver.port.name, item.mutant.id): item for item in (*of_other_gates, *items)}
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

    def undecided_siblings(self, items: list[ReviewItem]) -> list[ReviewItem]:
        decided = self.outcomes()
        names = dict.fromkeys((sibling.gate, sibling.id) for item in items for sibling in item.record.siblings)
        siblings = [self._by_name[name] for name in names if name in self._by_name]
        return [sibling for sibling in siblings if sibling not in decided and not sibling.earlier]

    def challenge(self, items: list[ReviewItem], reason: str, progress: Progress) -> str:
        """Raises if a brief search finds an input, which the item then shows. Returns how far the search got."""
        try:
            decisions = _decisions(items, Approval(reason, None, self._approved_by))
            return " ".join(
                approver.challenge(its_decisions, progress) for approver, its_decisions in decisions.items()
            )
        finally:
            for item in items:
                item.record.witness = item.approver.witnesses.get(item.mutant.id)

    def write_tests(self, items: list[ReviewItem], progress: Progress) -> list[str]:
        """For those items of one port that the search can kill. Returns the new files."""
        result = items[0].approver.result
        targets = find_targets(result, [item.mutant.id for item in items], include_survivors=False).targets
        suggested = suggest_tests(result.port, targets, SearchOptions(), progress, write=True)
        killed = {mutant.id for mutant in suggested.mutants if mutant.test}

        def remove_unedited_files() -> None:
            for file in suggested.files:
                path = result.port.root / file.file
                if path.is_file() and path.read_bytes() == file.text.encode():
                    path.unlink()

        if tested := [item for item in items if item.mutant.id in killed]:
            self._add_step(_Step(tested, ReviewOutcome.TESTED, remove_unedited_files))
        return [file.file for file in suggested.files]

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
        undo = approve_in_all(_decisions(items, approval), superseded)
        self.last_reason = approval.reason
        outcome = ReviewOutcome.DEBT if approval.kind == "debt" else ReviewOutcome.APPROVED
        return self._add_step(_Step(items, outcome, undo))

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
