"""What several formats say alike."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from mutagate.mutation.messages import REASON, pluralize
from mutagate.record.schema import Cell, EntryRecord, GateRecord, MutantRecord, RunRecord
from mutagate.source.text import short_hash
from mutagate.system.files import well_formed

Sources = Mapping[str, str]

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_CI_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[|vso\[)")


def escape_controls(text: str) -> str:
    """One line in which nothing speaks to a terminal or to a CI system: control characters are spelt out."""
    spelt = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), well_formed(text))
    return _CI_COMMAND.sub(r"\1\2\\", spelt)


def escape_lines(text: str) -> str:
    return "\n".join(map(escape_controls, text.split("\n")))


def escape_json(document: str) -> str:
    """The same data, with no old-style CI command in it. Those count anywhere on a line."""
    return document.replace("##[", "#\\u0023[")


class Problem(NamedTuple):
    """Something at a place in a file that a person should look at."""

    level: Literal["error", "warning"]
    rule: str
    title: str
    message: str
    fingerprint: str
    file: str
    line: int = 1
    mutant: MutantRecord | None = None


def problems(gate: GateRecord, prefix: str = "") -> Iterator[Problem]:
    """Worst first. `prefix` goes before each path."""
    level: Literal["error", "warning"] = "warning" if gate.informational else "error"

    def other(
        level: Literal["error", "warning"], rule: str, message: str, file: str, line: int, *key: object
    ) -> Problem:
        fingerprint = short_hash(repr((gate.name, rule, file, key)))
        return Problem(level, rule, f"{gate.name}: {rule.replace('-', ' ')}", message, fingerprint, prefix + file, line)

    if gate.status not in ("passed", "skipped") and not (gate.has_verdict and gate.survivors):
        yield other(level, f"gate-{gate.status.replace('_', '-')}", gate.reason or "", gate.gate_file, 1)
    for mutant in gate.survivors:
        message = "\n".join(
            [f"{change(mutant)}: {status_label(mutant)}.", *evidence(mutant), approve_command(gate, mutant)]
        )
        title = f"{gate.name}: {mutant.mutator} {'survived' if mutant.status != 'no_coverage' else 'is not covered'}"
        yield Problem(level, mutant.mutator, title, message, mutant.id, prefix + mutant.file, mutant.line, mutant)
    for breach in gate.violations:
        yield other(level, "policy-breach", breach.message, breach.file, breach.line, breach.line, breach.message)
    for cell in gate.cells:
        if cell.status != "passed":
            gates = cell.status in ("failed", "error") and not cell.informational
            message = f"{cell.scenario}, {cell.label}: " + "\n".join(cell_details(cell))
            yield other(
                level if gates else "warning",
                f"parity-{cell.status.replace('_', '-')}",
                message,
                cell.file,
                1,
                cell.label,
            )
    for entry in entries_to_look_at(gate):
        message = f"{entry_title(entry)}: {entry_message(entry)}"
        yield other(
            "warning",
            f"{entry_label(entry)}-entry",
            message,
            gate.allowlist or "",
            entry.allowlist_line,
            message,
            entry.mutant,
        )


def all_problems(record: RunRecord) -> list[Problem]:
    found = [problem for gate in record.gates for problem in problems(gate, record.git_prefix)]
    return sorted(found, key=lambda problem: problem.level)


def entries_to_look_at(gate: GateRecord) -> list[EntryRecord]:
    return [
        entry
        for entry in gate.entries
        if entry.state not in ("used", "unchecked")
        or entry.recheck
        or entry.move
        or entry.sibling_killed
        or (entry.mutant and entry.message)
    ]


def entry_label(entry: EntryRecord) -> str:
    if entry.move:
        return "moved"
    return "recheck" if entry.recheck else "doubtful" if entry.sibling_killed else entry.state


def entry_message(entry: EntryRecord) -> str:
    doubt = "The same mutation is killed in another port." if entry.sibling_killed else ""
    return f"{entry.message} {doubt}".strip()


def entry_title(entry: EntryRecord) -> str:
    return f"{entry.file}{f' {entry.scope}' if entry.scope else ''}, `{truncate(entry.line)}` → `{truncate(entry.replacement)}`"


def truncate(text: str, width: int = 80) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else f"{text[: width - 1]}…"


def change(mutant: MutantRecord) -> str:
    return f"`{truncate(mutant.original)}` " + (
        f"→ `{truncate(mutant.replacement)}`" if mutant.replacement else "removed"
    )


def status_label(mutant: MutantRecord) -> str:
    if mutant.detected_in:
        return "unstable: detected in {} of {} runs".format(*mutant.detected_in)
    words = {"no_coverage": "not covered", "timeout": "timed out"}.get(mutant.status, mutant.status)
    return f"{words} ({mutant.detail.rstrip('.')})" if mutant.detail else words


def evidence(mutant: MutantRecord) -> list[str]:
    return [f"sibling {sibling.summary}" for sibling in mutant.siblings]


def approve_command(gate: GateRecord, mutant: MutantRecord, *, group: bool = False) -> str:
    return f"mutagate approve {shlex.quote(gate.name)} {'--like ' * group}{mutant.id} {REASON}"


def groups(mutants: list[MutantRecord], least: int = 3) -> list[list[MutantRecord]]:
    """The mutants in order, those of one pattern together where there are enough of them."""
    by_pattern: dict[str, list[MutantRecord]] = {}
    for mutant in mutants:
        by_pattern.setdefault(mutant.pattern or mutant.id, []).append(mutant)
    found = []
    for mutant in mutants:
        group = by_pattern[mutant.pattern or mutant.id]
        if len(group) < least or group[0] is mutant:
            found.append(group if len(group) >= least else [mutant])
    return found


def summary_line(gate: GateRecord) -> str:
    """The gate's counts in one line. Debt, timeouts and what was not counted always show."""
    counts = gate.counts
    if "cells" in counts:
        parts = [
            f"{counts[key]} {key.replace('_', ' ')}"
            for key in ("passed", "failed", "error", "unsupported", "not_run")
            if counts.get(key)
        ]
        if total := sum(cell.should_total for cell in gate.cells):
            parts.append(f"should {sum(cell.should_passed for cell in gate.cells)}/{total}")
        return f"{pluralize(counts['cells'], 'cell')}: {', '.join(parts)}"
    if "total" not in counts:
        return ""
    # A timeout or a crash that the gate judges as a survivor is counted once, by its verdict.
    shown = Counter[str](
        mutant.status if mutant.verdict in ("detected", "uncounted") else mutant.verdict for mutant in gate.mutants
    )
    keys = ("killed", "timeout", "excused", "debt", "unexcused", "crashed", "invalid", "ignored")
    mutants = ", ".join(f"{shown[key]} {key}" for key in keys if shown[key] or key == "killed")
    states = [
        f"{counts[key]} {key}" for key in ("stale", "ambiguous", "expired", "unchecked", "recheck") if counts.get(key)
    ]
    return f"{pluralize(counts['total'], 'mutant')}: {mutants}" + (f"; entries: {', '.join(states)}" if states else "")


def remarks(gate: GateRecord) -> list[str]:
    said = ["informational"] if gate.informational else []
    if gate.partial and gate.status != "skipped":
        partial = gate.partial
        how = [f"since {partial.since[:10]}"] if partial.since else []
        how += [f"only {', '.join(partial.only)}"] if partial.only else []
        how += ["shard {}/{}".format(*partial.shard)] if partial.shard else []
        said.append(f"partial run: {', '.join(how)}")
    return [*said, "mutants reused from the cache"] if gate.reused else said


def left_out_lines(gate: GateRecord) -> list[str]:
    """One line for each file."""
    by_file: dict[tuple[str, str], list[str]] = {}
    for item in gate.left_out:
        by_file.setdefault((item.file, item.reason), []).extend([item.scope] if item.scope else [])
    lines = [
        (bool(names), f"{file}: {', '.join(dict.fromkeys(names)) or 'the whole file'} ({why})")
        for (file, why), names in by_file.items()
    ]
    return [line for _, line in sorted(lines)]


def cell_details(cell: Cell) -> list[str]:
    runs = f" ({cell.passes} of {cell.runs} runs passed)" if cell.runs > 1 else ""
    fields = (f"{d.path or '(all)'}: expected {d.expected}, got {d.actual}, by {d.source}" for d in cell.differences)
    return [*f"{cell.reason}{runs}".split("\n"), *fields]


def cell_text(cell: Cell) -> str:
    runs = f" {cell.passes}/{cell.runs}" if cell.runs > 1 else ""
    should = f" should {cell.should_passed}/{cell.should_total}" if cell.should_passed < cell.should_total else ""
    return f"{cell.status}{runs}{should}" + (f" ({cell.evidence})" if cell.kind == "suite" and cell.evidence else "")


class Matrix(NamedTuple):
    title: str
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]


def matrices(gate: GateRecord) -> Iterator[Matrix]:
    by_scenario: dict[str, list[Cell]] = {}
    for cell in gate.cells:
        by_scenario.setdefault(cell.scenario, []).append(cell)
    for name, cells in by_scenario.items():
        first, rows = cells[0], dict[str, list[Cell]]()
        for cell in cells:
            rows.setdefault(cell.port if cell.server else "", []).append(cell)
        about = {"live": "live, clients down and servers across", "corpus": f"corpus, {first.evidence}"}.get(
            first.kind, first.kind
        )
        columns = list(dict.fromkeys(cell.server or cell.port for cell in cells))
        yield Matrix(f"{name} ({about}{', informational' * first.informational})", columns, list(rows.items()))
