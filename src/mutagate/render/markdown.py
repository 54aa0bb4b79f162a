"""Markdown, for a job summary or a pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mutagate.record.schema import GateRecord, MutantRecord, RunRecord, Weakening
from mutagate.render import labels
from mutagate.render.escape import escape_controls
from mutagate.render.labels import Sources
from mutagate.render.matrix import Matrix, cell_details, cell_text, matrices
from mutagate.system.text import pluralize

# GitHub drops a job summary of over 1 MiB without failing the step.
MOST_BYTES = 1_000_000

_HEADING_BYTES = 500
_MOST_OF_A_GROUP = 50
_SPECIAL = re.compile(r"[\\`*_\[\]|~#@$!]")


def escape(text: str) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", escape_controls(" ".join(text.split("\n"))))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def fenced(lines: Sequence[str], language: str = "text") -> str:
    body = "\n".join(map(escape_controls, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}\n"


class _Block(NamedTuple):
    """A piece of the page that is shown whole or not at all."""

    text: str
    items: int = 1  # how many findings it stands for


def render(record: RunRecord, sources: Sources, most_bytes: int = MOST_BYTES) -> str:
    heading = f"## mutagate: {record.status}"
    pieces = [f"{heading}\n"]
    if record.weakenings:
        pieces = [f"{heading}, with {labels.weakenings_title(record.weakenings)}\n"]
        pieces += _fitting(list(map(_weakening, record.weakenings)), most_bytes // 2)
    pieces.append(_summary_table(record))
    sections = {}
    for gate in record.gates:
        if blocks := list(_blocks(gate)):
            sections[gate.name] = blocks
    room_for_each = (most_bytes - len("\n".join(pieces).encode())) // max(len(sections), 1) - _HEADING_BYTES
    for name, blocks in sections.items():
        pieces += [f"### {escape(name)}\n", *_fitting(blocks, room_for_each)]
    return "\n".join(pieces)


def _weakening(weakening: Weakening) -> _Block:
    text = f"**{weakening.kind}** {escape(labels.weakening_line(weakening))}\n"
    if weakening.code:
        text += f"\n{fenced(weakening.code, 'diff')}"
    return _Block(text)


def _summary_table(record: RunRecord) -> str:
    table = "| gate | status | result |\n|---|---|---|\n"
    for gate in record.gates:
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


def _fitting(blocks: list[_Block], room: int) -> Iterator[str]:
    for index, block in enumerate(blocks):
        room -= len(block.text.encode()) + 1
        if room < 0:
            cut = sum(rest.items for rest in blocks[index:])
            yield f"{pluralize(cut, 'more item')} left out; report.json has all.\n"
            return
        yield block.text


def _blocks(gate: GateRecord) -> Iterator[_Block]:
    if gate.is_broken:
        yield _Block(fenced((gate.reason or "").split("\n")))
    for group in labels.groups(gate.survivors):
        yield _Block(_survivors(gate, group), len(group))
    for matrix in matrices(gate):
        yield _Block(_matrix_table(matrix))
    for cell in gate.cells:
        if cell.status != "passed":
            yield _Block(f"{escape(f'{cell.scenario}, {cell.label}')}:\n\n{fenced(cell_details(cell))}")
    items = list(_list_items(gate))
    for item in items[:-1]:
        yield _Block(f"- {escape(item)}")
    if items:
        yield _Block(f"- {escape(items[-1])}\n")


def _survivors(gate: GateRecord, group: list[MutantRecord]) -> str:
    first, *others = group
    text = f"**{escape(first.location)}** {escape(f'{first.mutator}, {first.id}: {labels.status_label(first)}')}\n\n"
    text += fenced(labels.diff_lines(first.before, first.after), "diff")
    for item in labels.evidence(first):
        text += f"\n- {escape(item)}\n"
    if others:
        listed = [f"{other.location} {other.id} {labels.changed_code(other)}" for other in others[:_MOST_OF_A_GROUP]]
        if len(others) > _MOST_OF_A_GROUP:
            listed.append("…")
        text += f"\nAnd {len(others)} more of this pattern:\n\n{fenced(listed)}"
    command = labels.approve_command(gate, first, group=bool(others))
    return f"{text}\n{escape(labels.remedy(first))}, or:\n\n{fenced([command], 'sh')}"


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
