"""The mutants that a challenge applies."""

from typing import NamedTuple

from mutagate.actions.stored_result import StoredResult
from mutagate.core.identity import anchored_span
from mutagate.core.matching import Match
from mutagate.core.mutant import Mutant
from mutagate.mutation.unmutated import NO_MUTANT
from mutagate.system.text import truncate


class ChallengeTarget(NamedTuple):
    """A mutant, with the claim that no test can kill it."""

    mutant: Mutant
    claim: str | None  # the entry's reason; None for a survivor or debt


class ChallengeTargets(NamedTuple):
    """The mutants to apply, and a message for each entry whose mutant is not known."""

    targets: list[ChallengeTarget]
    unknown: list[str]


def find_targets(result: StoredResult, *, include_survivors: bool) -> ChallengeTargets:
    """Debt makes no claim that could be refuted, so it goes with the survivors."""
    assessment = result.assess()
    targets = []
    unknown = []
    for entry_result in assessment.entry_results:
        entry = entry_result.match.entry
        if entry.mutator == NO_MUTANT or (entry.kind == "debt" and not include_survivors):
            continue
        if mutant := _mutant_of(entry_result.match):
            targets.append(ChallengeTarget(mutant, None if entry.kind == "debt" else entry.reason))
        elif entry_result.state != "stale":
            remedy = "Run the gate, or approve it again."
            unknown.append(f"{entry.file} `{truncate(entry.line)}`: its mutant is not known. {remedy}")
    if include_survivors:
        result.require_unchanged()
        for survivor in assessment.survivors:
            if survivor.mutant.status != "unmutated" and not assessment.entries_for(survivor):
                targets.append(ChallengeTarget(survivor.mutant, None))
    return ChallengeTargets(targets, unknown)


def _mutant_of(match: Match) -> Mutant | None:
    """From the latest result or else, for an anchored entry, from the source alone."""
    entry = match.entry
    if match.mutant:
        has_true_span = match.mutant.mutant.rank is None
        return match.mutant.mutant if has_true_span else None
    if match.place is None or entry.anchor is None or not entry.original:
        return None
    span = anchored_span(match.place, entry.anchor, entry.original)
    if span is None:
        return None
    return Mutant(match.place.scope.source.file, *span, entry.mutator, entry.replacement, "survived")
