"""A record's findings, each with its mutants."""

import shlex
from collections import defaultdict
from typing import NamedTuple

from mutagate.core.mutant import Verdict
from mutagate.record.schema import GateRecord, MutantRecord
from mutagate.render import labels
from mutagate.system.text import pluralize


class ShownFinding(NamedTuple):
    """The survivors that have one cause."""

    message: str  # empty in a record from before there were findings
    first: MutantRecord  # the most telling
    others: list[MutantRecord]

    @property
    def mutants(self) -> list[MutantRecord]:
        return [self.first, *self.others]

    @property
    def count_of_others(self) -> str:
        if not self.others:
            return ""
        others = pluralize(len(self.others), "more survivor has", "more survivors have")
        return f"{others} this cause. To see them all: mutagate show {self.first.id}"

    @property
    def evidence(self) -> list[str]:
        """That of the first mutant which has any."""
        return next(filter(None, map(labels.evidence, self.mutants)), [])

    def approve_command(self, gate: GateRecord) -> str:
        if not self.others:
            return labels.approve_command(gate, self.first)
        kind = " --kind debt" if any(mutant.witness for mutant in self.mutants) else ""
        return f'mutagate approve {shlex.quote(gate.name)} --finding {self.first.id}{kind} --reason "<why>"'


def findings_of(gate: GateRecord, verdict: Verdict = "unexcused") -> list[ShownFinding]:
    """In the record's order, which puts the likeliest gaps first."""
    members: dict[str, list[MutantRecord]] = defaultdict(list)
    for mutant in gate.mutants:
        if mutant.verdict == verdict:
            members[mutant.finding or mutant.id].append(mutant)
    messages = {finding.id: finding.message for finding in gate.findings if finding.id in members}
    shown = []
    for finding_id in messages | members:
        first, *others = sorted(members[finding_id], key=lambda mutant: mutant.id != finding_id)
        shown.append(ShownFinding(messages.get(finding_id, ""), first, others))
    return shown
