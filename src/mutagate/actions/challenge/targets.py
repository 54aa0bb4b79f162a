"""The mutants that a challenge applies."""

from collections import defaultdict
from typing import NamedTuple

from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.refutations import read_refutations, replace_refutations
from mutagate.core.assessment import Assessment
from mutagate.core.entry import entry_for
from mutagate.core.identity import IdentifiedMutant, Scopes, anchored_span, identify_one
from mutagate.core.matching import Match
from mutagate.core.mutant import Mutant
from mutagate.core.witness import Refutation, Witness
from mutagate.mutation.unmutated import NO_MUTANT
from mutagate.project.port import Port
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import truncate

_Claim = tuple[Mutant, str | None]


class ChallengeTarget(NamedTuple):
    """A mutant, with the claim that no test can kill it."""

    port: Port
    identified: IdentifiedMutant
    claim: str | None  # the entry's reason; None for a survivor or debt
    refutations: list[Refutation]  # from earlier challenges

    @property
    def mutant(self) -> Mutant:
        return self.identified.mutant

    @property
    def id(self) -> str:
        return self.identified.id

    def keep(self, witness: Witness | None, *, by_call: bool = False) -> None:
        """A witness for the gate to see, or the end of one that the same method no longer finds."""
        entry = entry_for(self.identified, self.port.entry_path(self.mutant.file), "debt", "")
        old = [refutation for refutation in self.refutations if refutation.by_call == by_call]
        if witness or old:
            replace_refutations(self.port, old, [Refutation(entry, witness, by_call)] if witness else [])


class ChallengeTargets(NamedTuple):
    """The mutants to apply, and a message for each entry whose mutant is not known."""

    targets: list[ChallengeTarget]
    unknown: list[str]


def find_targets(result: StoredResult, ids: list[str], *, include_survivors: bool) -> ChallengeTargets:
    """Debt makes no claim that could be refuted, so it goes with the survivors."""
    assessment = result.assess()
    unknown: list[str] = []
    if ids:
        mutants = _named_mutants(result, assessment, ids)
    else:
        mutants, unknown = _mutants_of_entries(assessment, include_debt=include_survivors)
        if include_survivors:
            result.require_unchanged()
            for survivor in assessment.survivors:
                if survivor.mutant.status != "unmutated" and not assessment.entries_for(survivor):
                    mutants.append((survivor.mutant, None))

    refutations: dict[object, list[Refutation]] = defaultdict(list)
    for refutation in read_refutations(result.port):
        if mutant := _mutant_of(result.index.matcher.match(refutation.mutant)):
            refutations[mutant.edit_key].append(refutation)
    port, in_the_result = result.port, {item.mutant.edit_key: item for item in result.index.mutants}
    targets = []
    for mutant, claim in mutants:
        identified = in_the_result.get(mutant.edit_key) or identify_one(mutant, port.checkout[mutant.file], Scopes())
        targets.append(ChallengeTarget(port, identified, claim, refutations[mutant.edit_key]))
    return ChallengeTargets(targets, unknown)


def _named_mutants(result: StoredResult, assessment: Assessment, ids: list[str]) -> list[_Claim]:
    mutants = []
    for identified in result.find_all(ids):
        if identified.mutant.status == "unmutated":
            message = (
                f"{identified.id} stands for a function with no mutant, so there is nothing to apply. Leave it out."
            )
            raise MutagateError(Code.CANNOT_CHALLENGE, message)
        claims = [entry.reason for entry in assessment.entries_for(identified) if entry.kind != "debt"]
        mutants.append((identified.mutant, next(iter(claims), None)))
    return mutants


def _mutants_of_entries(assessment: Assessment, *, include_debt: bool) -> tuple[list[_Claim], list[str]]:
    mutants = []
    unknown = []
    for entry_result in assessment.entry_results:
        entry = entry_result.match.entry
        if entry.mutator == NO_MUTANT or (entry.kind == "debt" and not include_debt):
            continue
        if mutant := _mutant_of(entry_result.match):
            mutants.append((mutant, None if entry.kind == "debt" else entry.reason))
        elif entry_result.state != "stale":
            remedy = "Run the gate, or approve it again."
            unknown.append(f"{entry.file} `{truncate(entry.line)}`: its mutant is not known. {remedy}")
    return mutants, unknown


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
