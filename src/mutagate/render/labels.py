"""The short texts that several formats share."""

import itertools
import json
import math
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping

import msgspec

from mutagate.core.mutant import UNDETECTED_VERDICTS
from mutagate.core.rules import IgnoreRule
from mutagate.core.witness import Witness
from mutagate.record.schema import EntryRecord, GateRecord, MutantRecord, Partial, RuleRecord, Weakening
from mutagate.system.text import pluralize, truncate

Sources = Mapping[str, str]
"""The text of each mutated file, as the run saw it."""

_STATUS_WORDS = {"no_coverage": "not covered", "timeout": "timed out", "unmutated": "has no mutant"}
_LONGEST_WITNESS = 600
_OUTCOMES = (
    *("timeout", "excused", "debt", "unexcused", "inherited"),
    *("crashed", "invalid", "ignored", "noise", "proven_equivalent"),
)


def entries_to_look_at(gate: GateRecord) -> list[EntryRecord]:
    entries = []
    for entry in itertools.filterfalse(gate.is_only_paid_debt, gate.entries):
        is_flagged = entry.recheck or entry.move or entry.sibling_killed
        contradicts_its_mutant = entry.mutant and entry.message
        if entry.state not in ("used", "unchecked") or is_flagged or contradicts_its_mutant:
            entries.append(entry)
    return entries


def entry_label(entry: EntryRecord) -> str:
    if entry.move:
        return "moved"
    if entry.recheck:
        return "recheck"
    if entry.sibling_killed:
        return "doubtful"
    return entry.state


def entry_message(entry: EntryRecord) -> str:
    if entry.sibling_killed:
        return f"{entry.message} The same mutation is killed in another port.".strip()
    return entry.message


def entry_title(entry: EntryRecord) -> str:
    place = f"{entry.file} {entry.scope or ''}".strip()
    return f"{place}, `{truncate(entry.line)}` → `{truncate(entry.replacement)}`"


def change(mutant: MutantRecord) -> str:
    if mutant.status == "unmutated":
        return f"`{truncate(mutant.original)}`"
    if not mutant.replacement:
        return f"`{truncate(mutant.original)}` removed"
    return f"`{truncate(mutant.original)}` → `{truncate(mutant.replacement)}`"


def changed_code(mutant: MutantRecord) -> str:
    """One line for a member of a group: its function, and its line as the mutant has it."""
    code = " ".join(" ".join(mutant.after or mutant.before).split())
    return f"{mutant.scope}: {truncate(code, 100)}".removeprefix(": ")


def diff_lines(before: Iterable[str], after: Iterable[str]) -> list[str]:
    return [f"- {text}" for text in before] + [f"+ {text}" for text in after]


def status_label(mutant: MutantRecord) -> str:
    if mutant.detected_in:
        return "unstable: detected in {} of {} runs".format(*mutant.detected_in)
    label = _STATUS_WORDS.get(mutant.status, mutant.status)
    if mutant.detail:
        label += f" ({mutant.detail.rstrip('.')})"
    if mutant.check == "confirmed":
        label += ", confirmed"
    return label


def outcome(mutant: MutantRecord) -> str:
    """What became of a mutant that a command named."""
    if mutant.status == "killed":
        return f"killed by {mutant.killed_by[0] if mutant.killed_by else 'a test'}"
    if mutant.verdict in UNDETECTED_VERDICTS:
        return f"still survives, {mutant.verdict}: {status_label(mutant)}"
    return status_label(mutant)


def timeout_lines(gate: GateRecord) -> list[str]:
    """A timeout counts as detected although no test failed, so each is shown."""
    lines = []
    for mutant in gate.mutants:
        if mutant.status == "timeout" and mutant.verdict == "detected":
            lines.append(f"{mutant.location} {change(mutant)}: {status_label(mutant)}")
    return lines


def inherited_lines(gate: GateRecord) -> list[str]:
    """One line for each function with survivors that the branch did not bring about."""
    counts = Counter((mutant.file, mutant.scope) for mutant in gate.mutants if mutant.verdict == "inherited")
    lines = []
    for (file, scope), count in counts.items():
        place = f"{scope} of {file}" if scope else file
        lines.append(f"{pluralize(count, 'survivor')} in {place}, as at the merge base")
    return lines


def coverage_line(gate: GateRecord) -> str:
    """How much was checked against the project's own tests, and how much code has no mutant."""
    counts = gate.counts
    if "not_checked" not in counts:
        return ""
    checks = [*_nonzero(counts, ("confirmed", "overturned")), f"{counts['not_checked']} not checked"]
    text = f"verdicts: {', '.join(checks)}"
    if counts["statements"]:
        share = math.ceil(100 * counts["unmutated_statements"] / counts["statements"])
        text += f"; {share}% of the statements are in code with no mutant"
    return text


def remedy(mutant: MutantRecord) -> str:
    """The first choice for a survivor, before approving it."""
    if mutant.status == "unmutated":
        return "Have the tool mutate it, `exclude` its file"
    if mutant.witness:
        return "Kill it with a test of that input"
    return "Kill it with a test"


def next_step(gate: GateRecord, mutant: MutantRecord) -> str:
    return f"{remedy(mutant)}, or: {approve_command(gate, mutant)}"


def evidence(mutant: MutantRecord) -> list[str]:
    lines = witness_lines(mutant.witness) if mutant.witness else []
    return lines + [f"sibling {sibling.summary}" for sibling in mutant.siblings]


def witness_lines(witness: Witness) -> list[str]:
    return [
        f"witness: {truncate(witness.input, _LONGEST_WITNESS)}",
        f"unmutated, it gives {truncate(witness.unmutated, _LONGEST_WITNESS)}",
        f"mutated, it gives {truncate(witness.mutated, _LONGEST_WITNESS)}",
    ]


def weakenings_title(weakenings: list[Weakening]) -> str:
    return f"{pluralize(len(weakenings), 'change')} that may weaken the gates"


def weakening_line(weakening: Weakening) -> str:
    return f"{weakening.gate}: {weakening.file}:{weakening.line} {weakening.message}"


def rule_keys(rule: IgnoreRule) -> str:
    keys = msgspec.to_builtins(rule)
    del keys["reason"]
    return ", ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())


def rule_line(record: RuleRecord) -> str:
    rule = f"{{{rule_keys(record.rule)}}}"
    if record.stale:
        return f"{rule} is stale: it matches no mutant. Remove it from the gate file."
    return f"{rule} leaves out {pluralize(record.mutants, 'mutant')}: {record.rule.reason}"


def rule_lines(gate: GateRecord) -> list[str]:
    lines = [rule_line(record) for record in gate.ignore_rules if record.mutants or record.stale]
    for rule in gate.built_in_rules:
        mutants = pluralize(rule.mutants, "mutant")
        effect = f"proves {mutants} equivalent" if rule.kind == "proof" else f"leaves out {mutants} as noise"
        lines.append(f"{rule.name} {effect}: {rule.reason}")
    return lines


def approve_command(gate: GateRecord, mutant: MutantRecord) -> str:
    selector = mutant.id
    if mutant.witness:
        selector += " --kind debt"
    return f'mutagate approve {shlex.quote(gate.name)} {selector} --reason "<why>"'


def summary_line(gate: GateRecord) -> str:
    """The gate's counts in one line. Debt, timeouts and what was not counted always show."""
    if "cells" in gate.counts:
        return _parity_summary(gate)
    if "total" in gate.counts:
        return _mutation_summary(gate)
    return ""


def remarks(gate: GateRecord) -> list[str]:
    """What a reader of the summary has to know about how the gate was run."""
    notes = []
    if gate.informational:
        notes.append("informational")
    if gate.partial and gate.status != "skipped":
        notes.append(f"partial run: {_how_narrowed(gate.partial)}")
    if gate.counts.get("reused"):
        notes.append(f"{gate.counts['tested']} tested, {gate.counts['reused']} reused")
        if audited := gate.counts.get("audited"):
            notes[-1] += f" ({audited} of them audited)"
    elif gate.reused:
        notes.append("mutants reused from the cache")
    return notes


def left_out_lines(gate: GateRecord) -> list[str]:
    """One line for each file and reason, whole files first."""
    whole_files = []
    functions: dict[tuple[str, str], list[str]] = {}
    for item in gate.left_out:
        if item.lines:
            first, last = item.lines
            functions.setdefault((item.file, item.reason), []).append(f"{item.scope} lines {first}-{last}".strip())
        elif item.scope:
            functions.setdefault((item.file, item.reason), []).append(item.scope)
        else:
            whole_files.append(f"{item.file}: the whole file ({item.reason})")
    lines = sorted(whole_files)
    for (file, reason), names in sorted(functions.items()):
        lines.append(f"{file}: {', '.join(dict.fromkeys(names))} ({reason})")
    return lines


def _parity_summary(gate: GateRecord) -> str:
    statuses = Counter[str](cell.status for cell in gate.cells)
    parts = _nonzero(statuses, ("passed", "failed", "error", "unsupported", "not_run"))
    if total := sum(cell.should_total for cell in gate.cells):
        parts.append(f"{sum(cell.should_passed for cell in gate.cells)} of {total} optional checks met")
    return f"{pluralize(len(gate.cells), 'cell')}: {', '.join(parts)}"


def _mutation_summary(gate: GateRecord) -> str:
    # A timeout or a crash that the gate judges as a survivor is counted once, by its verdict.
    outcomes: Counter[str] = Counter()
    mutants = [mutant for mutant in gate.mutants if mutant.status != "unmutated"]
    for mutant in mutants:
        outcomes[mutant.verdict if mutant.verdict in UNDETECTED_VERDICTS else mutant.status] += 1
    for rule in gate.built_in_rules:
        outcomes["proven_equivalent" if rule.kind == "proof" else "noise"] += rule.mutants
        outcomes["ignored"] -= rule.mutants
    others = _nonzero(outcomes, _OUTCOMES)
    summary = f"{pluralize(len(mutants), 'mutant')}: " + ", ".join([f"{outcomes['killed']} killed", *others])
    functions = Counter[str](mutant.verdict for mutant in gate.mutants if mutant.status == "unmutated")
    if functions:
        by_verdict = _nonzero(functions, ("excused", "debt", "unexcused", "inherited"))
        summary += f"; functions with no mutant: {', '.join(by_verdict)}"
    if entries := _nonzero(gate.counts, ("refuted", "stale", "ambiguous", "expired", "unchecked", "recheck")):
        summary += f"; entries: {', '.join(entries)}"
    if stale_rules := gate.counts.get("stale_rules"):
        summary += f"; {pluralize(stale_rules, 'stale rule')}"
    return summary


def _nonzero(counts: Mapping[str, object], keys: Iterable[str]) -> list[str]:
    return [f"{counts[key]} {key.replace('_', ' ')}" for key in keys if counts.get(key)]


def _how_narrowed(partial: Partial) -> str:
    flags = []
    if partial.since:
        flags.append(f"since {partial.since[:10]}")
    if partial.only:
        flags.append(f"only {', '.join(partial.only)}")
    if partial.shard:
        flags.append("shard {}/{}".format(*partial.shard))
    return ", ".join(flags) or "only the named code"


def worst_first(gates: list[GateRecord]) -> list[GateRecord]:
    """Those that stop the run come first."""
    return sorted(gates, key=lambda gate: gate.informational or gate.status in ("passed", "skipped"))
