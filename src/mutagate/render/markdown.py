"""Markdown, for a job summary or a pull request."""

import re
from collections.abc import Iterator, Sequence

from mutagate.mutation.messages import pluralize
from mutagate.record.schema import GateRecord, RunRecord
from mutagate.render import labels
from mutagate.render.labels import Sources

# GitHub drops a job summary of over 1 MiB without failing the step.
MOST_BYTES = 1_000_000

_SPECIAL = re.compile(r"[\\`*_\[\]|~#@$!]")


def escape(text: str) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", labels.escape_controls(" ".join(text.split("\n"))))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def fenced(lines: Sequence[str], language: str = "text") -> str:
    body = "\n".join(map(labels.escape_controls, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}\n"


def diff(before: Sequence[str], after: Sequence[str]) -> str:
    return fenced([*(f"- {text}" for text in before), *(f"+ {text}" for text in after)], "diff")


def render(record: RunRecord, sources: Sources, most_bytes: int = MOST_BYTES) -> str:
    head = [f"## mutagate: {record.status}\n", "| gate | status | result |", "|---|---|---|"]
    for gate in record.gates:
        said = "; ".join(
            filter(None, [labels.summary_line(gate), *labels.remarks(gate), (gate.reason or "").partition("\n")[0]])
        )
        head.append(f"| {escape(gate.name)} | {gate.status} | {escape(said)} |")
    sections = [(gate.name, list(_blocks(gate))) for gate in record.gates]
    pieces = ["\n".join(head) + "\n"]
    share = (most_bytes - len(pieces[0].encode())) // max(sum(bool(blocks) for _, blocks in sections), 1) - 500
    for name, blocks in sections:
        if blocks:
            pieces += [f"### {escape(name)}\n", *_fitting(blocks, share)]
    return "\n".join(pieces)


def _fitting(blocks: list[tuple[str, int]], room: int) -> Iterator[str]:
    """Each block comes with the number of items that it stands for."""
    for index, (block, _) in enumerate(blocks):
        room -= len(block.encode()) + 1
        if room < 0:
            yield f"{pluralize(sum(items for _, items in blocks[index:]), 'more item')} left out; report.json has all.\n"
            return
        yield block


def _blocks(gate: GateRecord) -> Iterator[tuple[str, int]]:
    if not gate.has_verdict and gate.status != "skipped":
        yield fenced((gate.reason or "").split("\n")), 1
    for first, *others in labels.groups(gate.survivors):
        text = (
            f"**{escape(first.location)}** {escape(f'{first.mutator}, {first.id}: {labels.status_label(first)}')}\n\n"
        )
        text += diff(first.before, first.after) + "".join(f"\n- {escape(said)}\n" for said in labels.evidence(first))
        if others:
            listed = ", ".join(f"{other.location} ({other.id})" for other in others[:50])
            text += f"\nAnd {len(others)} more of this pattern: {escape(listed)}{', …' * (len(others) > 50)}\n"
        yield f"{text}\n{fenced([labels.approve_command(gate, first, group=bool(others))], 'sh')}", 1 + len(others)
    for matrix in labels.matrices(gate):
        rows = [["", *matrix.columns], *([name, *map(labels.cell_text, row)] for name, row in matrix.rows)]
        table = [f"| {' | '.join(map(escape, row))} |" for row in rows]
        table.insert(1, "|---" * len(rows[0]) + "|")
        yield f"**{escape(matrix.title)}**\n\n" + "\n".join(table) + "\n", 1
    for cell in gate.cells:
        if cell.status != "passed":
            yield f"{escape(f'{cell.scenario}, {cell.label}')}:\n\n{fenced(labels.cell_details(cell))}", 1
    items = [f"policy: {breach.file}:{breach.line}: {breach.message}" for breach in gate.violations]
    items += [
        f"{labels.entry_label(entry)} entry: {labels.entry_title(entry)}: {labels.entry_message(entry)}"
        for entry in labels.entries_to_look_at(gate)
    ]
    items += [
        f"approved {m.location}: {said}"
        for m in gate.mutants
        if m.verdict != "unexcused"
        for said in labels.evidence(m)
    ]
    items += [*(f"left out: {text}" for text in labels.left_out_lines(gate)), *(f"note: {note}" for note in gate.notes)]
    yield from ((f"- {escape(item)}" + "\n" * (item is items[-1]), 1) for item in items)
