"""`review`: the survivors that await a decision, and what is known of each."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from msgspec import structs

from mutagate.actions.approvals import Approver
from mutagate.actions.siblings import Siblings
from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.reader import read_allowlist
from mutagate.core.assessment import Assessment
from mutagate.core.entry import Entry
from mutagate.core.excerpt import excerpt_of
from mutagate.core.grouping import Grouper
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.rules import IgnoreRule
from mutagate.mutation.ignoring import rule_for
from mutagate.record.schema import MutantRecord
from mutagate.source.text import squeeze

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


def survivors_to_review(result: StoredResult) -> list[ReviewItem]:
    approver = Approver(result)
    assessment = result.assess()
    records = {record.id: record for record in result.record.mutants}
    earlier_entries = _earlier_entries(assessment)
    grouper = Grouper()
    causes = {finding.id: finding.message for finding in result.record.findings}
    siblings = Siblings(result)
    items = []
    for mutant in assessment.survivors:
        witness = result.index.witnesses.get(mutant.id)
        record = structs.replace(records[mutant.id], witness=witness, siblings=siblings.of(mutant.id))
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
    """Those of its siblings, the one that was given last, and then those of similar mutants, the most similar first."""
    edit = item.mutant.edit
    scope, line = item.mutant.place

    def differences(entry: Entry) -> tuple[bool, bool, bool]:
        return (
            squeeze(entry.line) != scope.texts[line],
            squeeze(entry.replacement) != edit.replacement,
            entry.scope != scope.name,
        )

    reasons = [sibling.reason for sibling in item.record.siblings if sibling.reason]
    reasons += [last_reason] if last_reason else []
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
