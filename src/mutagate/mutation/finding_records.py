"""Adding the findings to a gate's record."""

from collections import defaultdict

from mutagate.core.assessment import Assessment
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.mutant import Verdict
from mutagate.project.selection import Selection
from mutagate.record.schema import FindingRecord, GateRecord
from mutagate.triage.findings import Finding, group_into_findings

_MOST_URGENT_FIRST: tuple[Verdict, ...] = ("unexcused", "inherited", "debt")


def add_findings(record: GateRecord, assessment: Assessment, selection: Selection) -> None:
    """An excused mutant has been dealt with, and is a finding by itself."""
    by_verdict: dict[Verdict, list[IdentifiedMutant]] = defaultdict(list)
    for identified in assessment.index.mutants:
        by_verdict[assessment.verdicts[identified.id]].append(identified)

    def is_in_tested_function(identified: IdentifiedMutant) -> bool:
        return selection.has_whole_part_at(identified.mutant.file, identified.mutant.start)

    def is_in_old_code(finding: Finding) -> bool:
        return not any(selection.is_urgent(identified.mutant) for identified in finding.mutants)

    finding_ids = {identified.id: identified.id for identified in by_verdict["excused"]}
    for verdict in _MOST_URGENT_FIRST:
        findings = group_into_findings(by_verdict[verdict], by_verdict["detected"], is_in_tested_function)
        for finding in sorted(findings, key=is_in_old_code):
            record.findings.append(FindingRecord(finding.id, finding.cause, finding.sentence))
            finding_ids |= {identified.id: finding.id for identified in finding.mutants}
    for mutant in record.mutants:
        mutant.finding = finding_ids.get(mutant.id, "")
