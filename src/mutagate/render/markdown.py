"""Markdown, for a job summary or a pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence

from mutagate.record.schema import GateRecord, RunRecord, Weakening
from mutagate.render import labels
from mutagate.render.escape import escape_controls
from mutagate.render.findings import ShownFinding, findings_of
from mutagate.render.labels import Sources
from mutagate.render.matrix import Matrix, cell_details, cell_text, matrices
from mutagate.system.text import pluralize

# GitHub drops a job summary of over 1 MiB without failing the step.
MOST_BYTES = 1_000_000

_HEADING_BYTES = 500
_SPECIAL = re.compile(r"[\\`*_\[\]|~#@$!]")


def escape(text: str) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", escape_controls(" ".join(text.split("\n"))))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def fenced(lines: Sequence[str], language: str = "text") -> str:
    body = "\n".join(map(escape_controls, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}\n"


def render(record: RunRecord, sources: Sources, most_bytes: int = MOST_BYTES) -> str:
    heading = f"## mutagate: {record.status}"
    pieces = [f"{heading}\n"]
    if record.weakenings:
        pieces = [f"{heading}, with {labels.weakenings_title(record.weakenings)}\n"]
        pieces += _fitting(list(map(_weakening, record.weakenings)), most_bytes // 2)
    pieces.append(_summary_table(record))
    sections = {}
    for gate in labels.worst_first(record.gates):
        if blocks := list(_blocks(gate)):
            sections[gate.name] = blocks
    room_for_each = (most_bytes - len("\n".join(pieces).encode())) // max(len(sections), 1) - _HEADING_BYTES
    for name, blocks in sections.items():
        pieces += [f"### {escape(name)}\n", *_fitting(blocks, room_for_each)]
    return "\n".join(pieces)


def _weakening(weakening: Weakening) -> str:
    text = f"**{weakening.kind}** {escape(labels.weakening_line(weakening))}\n"
    if weakening.code:
        text += f"\n{fenced(weakening.code, 'diff')}"
    return text


def _summary_table(record: RunRecord) -> str:
    table = "| gate | status | result |\n|---|---|---|\n"
    for gate in labels.worst_first(record.gates):
        parts = [
            labels.summary_line(gate),
            labels.coverage_line(gate),
            *labels.remarks(gate),
            (gate.reason or "").partition("\n")[0],
        ]
        table += _table_row([gate.name, gate.status, "; ".join(filter(None, parts))])
    return table


def _table_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(escape, cells))} |\n"


def _fitting(blocks: list[str], room: int) -> Iterator[str]:
    """A block is shown whole or not at all."""
    for index, block in enumerate(blocks):
        room -= len(block.encode()) + 1
        if room < 0:
            yield f"{pluralize(len(blocks) - index, 'more item')} left out; report.json has all.\n"
            return
        yield block


def _blocks(gate: GateRecord) -> Iterator[str]:
    if gate.is_broken:
        yield fenced((gate.reason or "").split("\n"))
    for finding in findings_of(gate):
        yield _finding(gate, finding)
    for matrix in matrices(gate):
        yield _matrix_table(matrix)
    for cell in gate.cells:
        if cell.status != "passed":
            yield f"{escape(f'{cell.scenario}, {cell.label}')}:\n\n{fenced(cell_details(cell))}"
    items = list(_list_items(gate))
    for item in items[:-1]:
        yield f"- {escape(item)}"
    if items:
        yield f"- {escape(items[-1])}\n"


def _finding(gate: GateRecord, finding: ShownFinding) -> str:
    first = finding.first
    text = f"**{escape(first.location)}** {escape(finding.message)}\n\n"
    text += fenced(labels.diff_lines(first.before, first.after), "diff")
    about = f"{first.mutator}, {first.id}: {labels.status_label(first)}. {finding.count_of_others}"
    text += f"\n{escape(about.strip())}\n"
    for item in finding.evidence:
        text += f"\n- {escape(item)}\n"
    return f"{text}\n{escape(labels.remedy(first))}, or:\n\n{fenced([finding.approve_command(gate)], 'sh')}"


def _matrix_table(matrix: Matrix) -> str:
    table = _table_row(["", *matrix.columns]) + "|---" * (len(matrix.columns) + 1) + "|\n"
    for name, cells in matrix.rows.items():
        table += _table_row([name, *map(cell_text, cells)])
    return f"**{escape(matrix.title)}**\n\n{table}"


def _list_items(gate: GateRecord) -> Iterator[str]:
    for breach in gate.violations:
        yield f"policy: {breach.file}:{breach.line}: {breach.message}"
    for entry in labels.entries_to_look_at(gate):
        yield f"{labels.entry_label(entry)} entry: {labels.entry_title(entry)}: {labels.entry_message(entry)}"
    for mutant in gate.mutants:
        if mutant.verdict != "unexcused":
            for item in labels.evidence(mutant):
                verdict = "approved" if mutant.verdict == "excused" else mutant.verdict
                yield f"{verdict} {mutant.location}: {item}"
    lists = {
        "inherited": labels.inherited_lines(gate),
        "timeout": labels.timeout_lines(gate),
        "ignore rule": labels.rule_lines(gate),
        "left out": labels.left_out_lines(gate),
        "note": [*gate.notes, *gate.advice],
    }
    for label, texts in lists.items():
        for text in texts:
            yield f"{label}: {text}"
