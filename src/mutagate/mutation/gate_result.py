"""From a tool's results to the gate's record and status."""

import os
from collections import Counter
from functools import cache

from msgspec import structs

from mutagate.adapters import runner_name, tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.allowlist.refutations import read_refutations
from mutagate.core.assessment import Assessment, MutantIndex
from mutagate.core.mutant import BY_RULE, CHECKABLE, Mutant, ToolResult
from mutagate.core.run_checks import RunProblemKind, check_run
from mutagate.mutation.branch.port_diff import BranchSources
from mutagate.mutation.finding_records import add_findings
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.mutation.messages import explain_entry, run_problem_error
from mutagate.mutation.plan import Extent, RunPlan, mutants_in_scope
from mutagate.mutation.port_sources import PortSources
from mutagate.mutation.source_state import code_digest
from mutagate.mutation.unmutated import UnmutatedCode
from mutagate.mutation.violations import find_violations
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.record.convert import entry_record, mutant_records
from mutagate.record.schema import BuiltInRuleRecord, Counts, EntryRecord, GateRecord, RuleRecord
from mutagate.system.redaction import redactor
from mutagate.system.text import pluralize
from mutagate.triage.built_in_rules import BUILT_IN_RULES


def skipped_record(port: Port, plan: RunPlan) -> GateRecord:
    record = GateRecord(name=port.name, status="skipped", reason=f"nothing to test: {plan.why}", partial=plan.partial())
    if plan.shard:  # `merge` compares it
        record.code_digest = code_digest(port)
    return record


def gate_record(port: Port, plan: RunPlan, result: ToolResult, allowlist: Allowlist, *, strict: bool) -> GateRecord:
    # A result that comes from a record holds that record's stand-ins, which are made again here.
    mutants = [mutant for mutant in mutants_in_scope(port, plan, result.mutants) if mutant.status != "unmutated"]
    rules = IgnoreRules(port)
    mutants = rules.applied(mutants)
    sources = PortSources(port, mutants)
    gaps = tool_of(port).explain_gaps(port, structs.replace(result, mutants=mutants))
    selection = plan.selection(port, sources.files)
    unmutated = UnmutatedCode(port, selection, mutants, result.left_out + gaps.left_out)
    stand_ins = unmutated.stand_ins() if port.gate.fails_on_unmutated else []
    judges_changes = bool(plan.since) and port.gate.judges_changes
    if judges_changes and plan.since:
        stand_ins = _with_inherited_stand_ins(port, plan.since, stand_ins)
    needing_entries = [stand_in for stand_in in stand_ins if not rules.ignored(stand_in)]
    index = MutantIndex(mutants + needing_entries, port.checkout, sources, read_refutations(port))
    mutants = [identified.mutant for identified in index.mutants]
    record = GateRecord(
        name=port.name, tool_version=result.tool_version, partial=plan.partial(), notes=_notes(port, plan, result)
    )
    is_full = plan.extent is Extent.PERIMETER
    problem = check_run(_with_proven_timeouts_as_kills(port, mutants), port.gate.limits, full=is_full)
    if problem and problem.kind is RunProblemKind.NONE_KILLED and (plan.names_single_mutants or judges_changes):
        problem = None  # they were chosen for being likely to survive
    if problem and problem.kind is RunProblemKind.PENDING:
        return record.with_error(run_problem_error(problem, tool_of(port)))
    assessment = Assessment(index, allowlist.entries, port.gate.judge_rules(is_full_run=is_full))
    record.complete = True
    record.mutants = mutant_records(assessment, redactor({**os.environ, **port.env}))
    record.entries = _entry_records(assessment, allowlist, port)
    ignored = [mutant for mutant in mutants if mutant.is_ignored_by_rule]
    record.ignore_rules = _rule_records(port, rules, ignored + stand_ins, is_full=is_full)
    record.built_in_rules = _built_in_rule_records(mutants)
    add_findings(record, assessment, selection)
    record.left_out = unmutated.left_out()
    record.violations = find_violations(port, allowlist, sources.all_sources(), mutants)
    record.counts = _counts(record, *unmutated.statement_counts())
    record.advice = gaps.notes + _advice(record, port)
    for file in dict.fromkeys(mutant.file for mutant in mutants):
        record.sources[file] = port.checkout[file].digest
        if not port.checkout[file].outline.parses:
            record.notes.append(f"{file} does not parse, so its scopes may be wider than its functions.")
    if problem:
        return record.with_error(run_problem_error(problem, tool_of(port)))
    if failures := _failures(record, port.gate, strict=strict):
        return structs.replace(record, status="failed", reason="; ".join(failures))
    return structs.replace(record, status="passed")


def _with_inherited_stand_ins(port: Port, base: str, stand_ins: list[Mutant]) -> list[Mutant]:
    """A function with no mutant is the branch's doing if it wrote any of it."""
    written = BranchSources(port, base).pairs.new_statements() if stand_ins else []
    for stand_in in stand_ins:
        ends = [item.span.end for item in written if item.source.file == stand_in.file]
        stand_in.is_inherited = not any(stand_in.start < end <= stand_in.end for end in ends)
    return stand_ins


def _with_proven_timeouts_as_kills(port: Port, mutants: list[Mutant]) -> list[Mutant]:
    """The limits on lost mutants are there to notice a slow machine, and these timeouts are no sign of one."""
    tool = tool_of(port)
    counted = []
    for mutant in mutants:
        is_proven = mutant.status == "timeout" and tool.proves(port.gate, mutant)
        counted.append(structs.replace(mutant, status="killed") if is_proven else mutant)
    return counted


def _advice(record: GateRecord, port: Port) -> list[str]:
    advice = []
    counts = record.counts
    if counts["overturned"]:
        checked = pluralize(counts["overturned"] + counts["confirmed"], "verdict")
        wrong = f"{runner_name(port)} was wrong in {counts['overturned']} of the {checked} that were checked."
        if counts["not_checked"]:
            wrong += f" `mutagate verify {port.name} --all` checks the other {counts['not_checked']}."
        advice.append(wrong)
    if record.partial and record.partial.left_at_risk:
        advice.append(
            f"About {pluralize(record.partial.left_at_risk, 'more mutant')} may have lost a kill, and went untested. "
            f"Raise `at_risk` in the gate file, or store verdicts with `mutagate run {port.name}` on the main branch."
        )
    if paid := sum(map(record.is_only_paid_debt, record.entries)):
        advice.append(
            f"`mutagate prune {port.name}` removes {pluralize(paid, 'entry', 'entries')} for debt that is gone."
        )
    if port.gate.edition is None:
        advice.append(f"Add `edition: 2` to the gate file for stricter defaults: {tool_of(port).edition_2_adds}.")
    return advice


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


def _entry_records(assessment: Assessment, allowlist: Allowlist, port: Port) -> list[EntryRecord]:
    relative = cache(port.workspace.relative)
    records = []
    for (entry, path, line), result in zip(allowlist.located, assessment.entry_results, strict=True):
        message = explain_entry(assessment, result, port.name)
        records.append(entry_record(result, assessment.moves.get(entry), relative(path), line, message))
    return records


def _rule_records(port: Port, rules: IgnoreRules, mutants: list[Mutant], *, is_full: bool) -> list[RuleRecord]:
    fitting = [rules.fitting(mutant) for mutant in mutants]
    records = []
    for rule in port.gate.ignore:
        count = sum(rule in its_rules for its_rules in fitting)
        records.append(RuleRecord(rule, count, stale=is_full and not count))
    return records


def _built_in_rule_records(mutants: list[Mutant]) -> list[BuiltInRuleRecord]:
    counts = Counter(mutant.rule for mutant in mutants)
    rules = (rule for rule in BUILT_IN_RULES if counts[rule.name])
    return [BuiltInRuleRecord(rule.name, rule.kind, rule.reason, counts[rule.name]) for rule in rules]


def _counts(record: GateRecord, statements: int, unmutated_statements: int) -> Counts:
    checks = Counter(mutant.check for mutant in record.mutants if mutant.check or mutant.status in CHECKABLE)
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
        inherited=verdicts["inherited"],
        uncounted=verdicts["uncounted"],
        used=states["used"],
        ambiguous=states["ambiguous"],
        expired=states["expired"],
        stale=states["stale"],
        unchecked=states["unchecked"],
        recheck=sum(entry.recheck for entry in record.entries),
        refuted=states["refuted"],
        ignored_by_rule=sum(
            mutant.status == "ignored" and mutant.detail.startswith(BY_RULE) for mutant in record.mutants
        ),
        noise=sum(rule.mutants for rule in record.built_in_rules if rule.kind == "noise"),
        proven_equivalent=sum(rule.mutants for rule in record.built_in_rules if rule.kind == "proof"),
        findings=len({mutant.finding for mutant in record.survivors}),
        stale_rules=sum(rule.stale for rule in record.ignore_rules),
        left_out=len(record.left_out),
        unmutated=statuses["unmutated"],
        confirmed=checks["confirmed"],
        overturned=checks["overturned"],
        not_checked=checks[None],
        statements=statements,
        unmutated_statements=unmutated_statements,
    )


def _failures(record: GateRecord, gate: MutationGate, *, strict: bool) -> list[str]:
    counts = record.counts
    failures = []
    unmutated = sum(mutant.status == "unmutated" for mutant in record.survivors)
    if counts["unexcused"] > unmutated:
        failures.append(pluralize(counts["unexcused"] - unmutated, "unexcused survivor"))
    if unmutated:
        failures.append(pluralize(unmutated, "function with no mutant", "functions with no mutant"))
    if counts["refuted"]:
        failures.append(pluralize(counts["refuted"], "refuted entry", "refuted entries"))
    if counts["stale_rules"] and strict:
        failures.append(pluralize(counts["stale_rules"], "stale rule"))
    stale = counts["stale"] - (sum(map(record.is_only_paid_debt, record.entries)) if gate.judges_changes else 0)
    if stale and strict:
        failures.append(pluralize(stale, "stale entry", "stale entries"))
    if counts["recheck"] and gate.recheck == "fail":
        failures.append(pluralize(counts["recheck"], "entry to recheck", "entries to recheck"))
    if record.violations:
        failures.append(pluralize(len(record.violations), "breach of policy", "breaches of policy"))
    return failures
