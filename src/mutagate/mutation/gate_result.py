"""From a tool's results to the gate's record and status."""

import os
from collections import Counter

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.core.assessment import Assessment
from mutagate.core.mutant import Mutant, ToolResult
from mutagate.core.run_checks import RunProblemKind, check_run
from mutagate.mutation.messages import explain_entry, run_problem_error
from mutagate.mutation.plan import Extent, RunPlan
from mutagate.mutation.port_sources import index_mutants
from mutagate.mutation.source_state import code_digest
from mutagate.mutation.unmutated import find_left_out
from mutagate.mutation.violations import find_violations
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.record.convert import entry_record, mutant_records
from mutagate.record.schema import Counts, EntryRecord, GateRecord
from mutagate.system.redaction import redactor
from mutagate.system.text import pluralize


def skipped_record(port: Port, plan: RunPlan) -> GateRecord:
    record = GateRecord(name=port.name, status="skipped", reason=f"nothing to test: {plan.why}", partial=plan.partial())
    if plan.shard:  # `merge` compares it
        record.code_digest = code_digest(port)
    return record


def gate_record(port: Port, plan: RunPlan, result: ToolResult, allowlist: Allowlist, *, strict: bool) -> GateRecord:
    index = index_mutants(port, _in_scope(port, plan, result.mutants))
    mutants = [identified.mutant for identified in index.mutants]
    record = GateRecord(
        name=port.name, tool_version=result.tool_version, partial=plan.partial(), notes=_notes(port, plan, result)
    )
    problem = check_run(mutants, port.gate.limits, full=plan.extent is Extent.PERIMETER)
    if problem and problem.kind is RunProblemKind.PENDING:
        return record.with_error(run_problem_error(problem, tool_of(port)))
    assessment = Assessment(index, allowlist.entries, port.gate.judge_rules())
    sources = index.sources.all_sources()
    selection = plan.selection(port, (source.file for source in sources))
    record.complete = True
    record.mutants = mutant_records(assessment, redactor({**os.environ, **port.env}))
    record.entries = _entry_records(assessment, allowlist, port.name)
    record.left_out = find_left_out(port, selection, mutants, result.left_out)
    record.violations = find_violations(port, allowlist, sources)
    record.counts = _counts(record)
    for file in dict.fromkeys(mutant.file for mutant in mutants):
        record.sources[file] = port.checkout[file].digest
        if not port.checkout[file].outline.parses:
            record.notes.append(f"{file} does not parse, so its scopes may be wider than its functions.")
    if problem:
        return record.with_error(run_problem_error(problem, tool_of(port)))
    if failures := _failures(record, port.gate, strict=strict):
        return structs.replace(record, status="failed", reason="; ".join(failures))
    return structs.replace(record, status="passed")


def _in_scope(port: Port, plan: RunPlan, mutants: list[Mutant]) -> list[Mutant]:
    """The second narrowing: whatever the tool tested, only what the plan names is judged."""
    files = filter(port.covers, {mutant.file for mutant in mutants})
    return plan.selection(port, files).select(mutants)


def _notes(port: Port, plan: RunPlan, result: ToolResult) -> list[str]:
    notes = list(result.notes)
    if plan.is_widened:
        notes.insert(0, f"Everything is tested, because {plan.why}.")
    per_file = Counter(mutant.file for mutant in result.mutants)
    outside = sorted(file for file in per_file if not port.covers(file))
    if outside and plan.extent is Extent.PERIMETER:
        where = outside[0]
        if len(outside) > 1:
            where += " and others"
        dropped = pluralize(sum(per_file[file] for file in outside), "mutant")
        notes.append(f"Not judged: {dropped} outside the perimeter, in {where}.")
    return notes


def _entry_records(assessment: Assessment, allowlist: Allowlist, gate: str) -> list[EntryRecord]:
    records = []
    for located, result in zip(allowlist.located, assessment.entry_results, strict=True):
        message = explain_entry(assessment, result, gate)
        records.append(entry_record(result, assessment.moves.get(located.entry), located.line, message))
    return records


def _counts(record: GateRecord) -> Counts:
    statuses = Counter(mutant.status for mutant in record.mutants)
    verdicts = Counter(mutant.verdict for mutant in record.mutants)
    states = Counter(entry.state for entry in record.entries)
    return Counts(
        total=len(record.mutants),
        killed=statuses["killed"],
        timeout=statuses["timeout"],
        survived=statuses["survived"],
        no_coverage=statuses["no_coverage"],
        crashed=statuses["crashed"],
        invalid=statuses["invalid"],
        ignored=statuses["ignored"],
        detected=verdicts["detected"],
        excused=verdicts["excused"],
        debt=verdicts["debt"],
        unexcused=verdicts["unexcused"],
        uncounted=verdicts["uncounted"],
        used=states["used"],
        ambiguous=states["ambiguous"],
        expired=states["expired"],
        stale=states["stale"],
        unchecked=states["unchecked"],
        recheck=sum(entry.recheck for entry in record.entries),
        left_out=len(record.left_out),
    )


def _failures(record: GateRecord, gate: MutationGate, *, strict: bool) -> list[str]:
    counts = record.counts
    failures = []
    if counts["unexcused"]:
        failures.append(pluralize(counts["unexcused"], "unexcused survivor"))
    if counts["stale"] and strict:
        failures.append(pluralize(counts["stale"], "stale entry", "stale entries"))
    if counts["recheck"] and gate.recheck == "fail":
        failures.append(pluralize(counts["recheck"], "entry to recheck", "entries to recheck"))
    if record.violations:
        failures.append(pluralize(len(record.violations), "breach of policy", "breaches of policy"))
    return failures
