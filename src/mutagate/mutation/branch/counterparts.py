"""Finding the same mutant on a branch and at its merge base."""

import re
from collections import defaultdict
from functools import cache

from mutagate.core.mutant import Mutant
from mutagate.mutation.branch.pairing import RENAMED, Located
from mutagate.mutation.branch.port_diff import BranchSources
from mutagate.project.selection import SpanTarget, Target
from mutagate.source.statement_spans import statement_at

_LAYOUT = re.compile(r"""[\s(),;"'`]""")


class Counterparts:
    """Gives a mutant of the branch, and the same one at the merge base, the same key."""

    def __init__(self, branch: BranchSources) -> None:
        self.branch = branch
        self._changed_files = set(branch.paths)
        self._old: dict[str, dict[int, Located]] = defaultdict(dict)
        self._spans = cache(lambda file: [item.span for item in branch.pairs.statements.get(file, ())])
        self.targets: dict[Target, None] = {}  # where the mutants that were asked about are at the merge base

    def key_now(self, mutant: Mutant) -> object:
        """None if the branch wrote its statement."""
        if mutant.file not in self._changed_files:
            part = self.branch.port.checkout[mutant.file].part_at(mutant.start)
            self.targets[SpanTarget(mutant.file, part, mutant.start, mutant.start + 1)] = None
            return mutant.edit_key
        pair = self._statement_and_partner(mutant)
        if pair is None:
            return None
        statement, partner = pair
        source, (_, _, start, end) = partner.source, partner.span
        self._old[source.file][start] = partner
        self.targets[SpanTarget(source.file, source.part_at(end - 1), start, end)] = None
        return source.file, start, _within(statement, mutant)

    def key_then(self, mutant: Mutant) -> object:
        if mutant.file not in self._changed_files:
            return mutant.edit_key
        for start, statement in self._old[mutant.file].items():
            if start <= mutant.start < statement.span.end:
                return mutant.file, start, _within(statement, mutant)
        return None

    def same_edit_then(self, survivor: Mutant) -> Mutant | None:
        """The mutant at its place in the merge base, if the very text that it replaces is there."""
        file, shift = survivor.file, 0
        if file in self._changed_files:
            pair = self._statement_and_partner(survivor)
            if pair is None:
                return None
            statement, partner = pair
            file, shift = partner.source.file, partner.span.end - statement.span.end
            original = statement.source.text[survivor.start : max(survivor.end, statement.span.end)]
            if not partner.source.text.startswith(original, survivor.start + shift):
                return None
        if survivor.rank is not None:
            return None
        return Mutant(
            file, survivor.start + shift, survivor.end + shift, survivor.mutator, survivor.replacement, "survived"
        )

    def _statement_and_partner(self, mutant: Mutant) -> tuple[Located, Located] | None:
        spans = self._spans(mutant.file)
        span = statement_at(spans, mutant.start)
        if span is None:
            return None
        statement = self.branch.pairs.statements[mutant.file][spans.index(span)]
        partner = self.branch.pairs.partner_of(statement)
        return (statement, partner) if partner else None


def _within(statement: Located, mutant: Mutant) -> object:
    """The mutant's place among its statement's tokens, and its edit without layout or renaming."""
    tokens = statement.tokens
    first = sum(token.end <= mutant.start for token in tokens)
    last = sum(token.start < mutant.end for token in tokens)
    edit = re.sub(r"\w+", lambda word: RENAMED if word[0] in statement.renamed else word[0], mutant.replacement)
    return first, last, mutant.mutator, _LAYOUT.sub("", edit), mutant.rank
