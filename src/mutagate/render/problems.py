"""A gate's findings and other problems as a flat list, for the formats that annotate files."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from mutagate.record.schema import GateRecord, MutantRecord, RunRecord
from mutagate.render import labels
from mutagate.render.findings import ShownFinding, findings_of
from mutagate.render.matrix import cell_details
from mutagate.source.text import short_hash

Level = Literal["error", "warning"]


WEAKENING = "weakening"
_WHAT_HAPPENED = {"no_coverage": "is not covered", "unmutated": "stands for a function with no mutant"}


class Problem(NamedTuple):
    """Something at a place in a file that a person should look at."""

    level: Level
    rule: str
    title: str
    message: str
    fingerprint: str
    file: str
    gate: str
    line: int = 1
    mutant: MutantRecord | None = None


class _Remark(NamedTuple):
    """A problem that is not a mutant, before it has a title and a fingerprint."""

    level: Level
    rule: str
    message: str
    file: str
    line: int = 1
    identity: tuple[object, ...] = ()  # what tells it from the others of its rule and file


def gate_problems(gate: GateRecord, prefix: str) -> list[Problem]:
    """Worst first. `prefix` goes before each path."""
    level: Level = "warning" if gate.informational else "error"
    problems = []
    if gate.is_broken or (gate.status == "failed" and not gate.survivors):
        problems.append(_problem(gate, _Remark(level, f"gate-{gate.status}", gate.reason or "", gate.gate_file)))
    for finding in findings_of(gate):
        problems.append(_finding_problem(gate, finding, level))
    for remark in _remarks(gate, level):
        problems.append(_problem(gate, remark))
    return [problem._replace(file=prefix + problem.file) for problem in problems]


def weakening_problems(record: RunRecord) -> list[Problem]:
    problems = []
    for weakening in record.weakenings:
        problem = Problem(
            level="warning",
            rule=WEAKENING,
            title=f"{weakening.gate}: this may weaken the gate ({weakening.kind})",
            message="\n".join([weakening.message, *weakening.code]),
            fingerprint=short_hash(repr(weakening)),
            file=record.git_prefix + weakening.file,
            gate=weakening.gate,
            line=weakening.line,
        )
        problems.append(problem)
    return problems


def all_problems(record: RunRecord) -> list[Problem]:
    """The weakenings, and then the rest, worst first."""
    problems = []
    for gate in record.gates:
        problems += gate_problems(gate, record.git_prefix)
    return weakening_problems(record) + sorted(problems, key=lambda problem: problem.level)


def _finding_problem(gate: GateRecord, finding: ShownFinding, level: Level) -> Problem:
    mutant = finding.first
    lines = [finding.message, f"{labels.change(mutant)}: {labels.status_label(mutant)}.", *finding.evidence]
    lines += [finding.count_of_others, f"{labels.remedy(mutant)}, or: {finding.approve_command(gate)}"]
    what_happened = _WHAT_HAPPENED.get(mutant.status, "survived")
    return Problem(
        level=level,
        rule=mutant.mutator,
        title=f"{gate.name}: {mutant.mutator} {what_happened}",
        message="\n".join(filter(None, lines)),
        gate=gate.name,
        fingerprint=mutant.id,
        file=mutant.file,
        line=mutant.line,
        mutant=mutant,
    )


def _remarks(gate: GateRecord, level: Level) -> Iterator[_Remark]:
    for breach in gate.violations:
        yield _Remark(level, "policy-breach", breach.message, breach.file, breach.line, (breach.line, breach.message))
    for cell in gate.cells:
        if cell.status != "passed":
            message = f"{cell.scenario}, {cell.label}: " + "\n".join(cell_details(cell))
            cell_level: Level = level if cell.blocks_the_gate else "warning"
            yield _Remark(cell_level, f"parity-{cell.status}", message, cell.file, identity=(cell.label,))
    for entry in labels.entries_to_look_at(gate):
        message = f"{labels.entry_title(entry)}: {labels.entry_message(entry)}"
        rule = f"{labels.entry_label(entry)}-entry"
        file = entry.allowlist_file or gate.allowlist or ""
        yield _Remark("warning", rule, message, file, entry.allowlist_line, (message, entry.mutant))
    for record in gate.ignore_rules:
        if record.stale:
            message = labels.rule_line(record)
            yield _Remark("warning", "stale-rule", message, gate.gate_file, identity=(message,))


def _problem(gate: GateRecord, remark: _Remark) -> Problem:
    rule = remark.rule.replace("_", "-")
    return Problem(
        level=remark.level,
        rule=rule,
        title=f"{gate.name}: {rule.replace('-', ' ')}",
        message=remark.message,
        fingerprint=short_hash(repr((gate.name, rule, remark.file, remark.identity))),
        file=remark.file,
        gate=gate.name,
        line=remark.line,
    )
