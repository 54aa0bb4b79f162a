"""The result as it is shown in a terminal. All text goes through `line`, so none of it is ever read as markup."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from mutagate.mutation.messages import pluralize
from mutagate.record.schema import GateRecord, MutantRecord, RunRecord
from mutagate.render import labels
from mutagate.source.text import shared_length

STATUS_STYLES = {"passed": "green", "failed": "bold red", "error": "bold magenta", "skipped": "dim"}

_MOST_GROUPS = 200
_MOST_LISTED = 10

Piece = str | tuple[str, str]


def line(*pieces: Piece) -> Text:
    """A piece is text, or text and its style."""
    text = Text()
    for piece in pieces:
        words, style = (piece, "") if isinstance(piece, str) else piece
        text.append(labels.escape_controls(words).expandtabs(4), style)
    return text


def quoted(message: str, indent: str = "  ", style: str = "") -> Iterator[Text]:
    """A message, and under it the tool output that it quotes."""
    first, *rest = message.split("\n")
    yield line(indent, (first, style))
    yield from (line((f"{indent}│ ", "dim"), part) for part in rest)


def diff(before: Sequence[str], after: Sequence[str], indent: str = "    ") -> Iterator[Text]:
    margin = min((len(text) - len(text.lstrip()) for text in (*before, *after) if text.strip()), default=0)
    old, new = ([f"{sign} {text[margin:]}".rstrip() for text in side] for sign, side in (("-", before), ("+", after)))
    yield from (line(indent) + text for text in coloured(old, new))


def coloured(old: list[str], new: list[str], lead: int = 1) -> list[Text]:
    """Removed lines and added ones. Where one line becomes one, what differs after its `lead` is underlined."""
    texts = [*(line((text, "red")) for text in old), *(line((text, "green")) for text in new)]
    if len(old) == len(new) == 1:
        rests = [text.plain[lead:] for text in texts]
        start = shared_length(*rests)
        end = shared_length(*(rest[start:][::-1] for rest in rests))
        for text in texts:
            text.stylize("bold underline", lead + start, len(text) - end)
    return texts


def render(record: RunRecord, folder: str) -> Iterator[Text]:
    for gate in record.gates:
        if details := list(_details(gate)):
            yield line((f"── {gate.name} ".ljust(60, "─"), "bold"))
            yield from details
            yield line()
    width = max((len(gate.name) for gate in record.gates), default=0)
    for gate in record.gates:
        said = [labels.summary_line(gate), *labels.remarks(gate)]
        if gate.status == "skipped" or (gate.status == "failed" and not gate.survivors):
            said.append(gate.reason or "")
        status = (f"{gate.status:<7}", STATUS_STYLES.get(gate.status, "yellow"))
        yield line((f"{gate.name:<{width}}  ", "bold"), status, "  " + "; ".join(filter(None, said)))
    yield line((f"Record: {folder}", "dim"))


def _details(gate: GateRecord) -> Iterator[Text]:
    if not gate.has_verdict and gate.status != "skipped":
        yield from quoted(f"{gate.status}: {gate.reason}", style="bold")
    else:
        yield from _survivors(gate)
    yield from _matrices(gate)
    for breach in gate.violations[:_MOST_GROUPS]:
        yield line(("  policy ", "red"), f"{breach.file}:{breach.line}: {breach.message}")
    entries = labels.entries_to_look_at(gate)
    by_id = {mutant.id: mutant for mutant in gate.mutants if mutant.siblings}
    for entry in entries[:_MOST_GROUPS]:
        yield line(
            (f"  {labels.entry_label(entry)} ", "yellow"),
            f"{gate.allowlist}:{entry.allowlist_line}  {labels.entry_title(entry)}",
        )
        yield line(f"    {labels.entry_message(entry)}")
        yield from (
            line((f"    {said}", "cyan"))
            for said in (labels.evidence(by_id[entry.mutant]) if entry.mutant in by_id else ())
        )
    yield from _cut(len(entries) - _MOST_GROUPS)
    crashed = [
        f"{m.location} {labels.change(m)}: {labels.status_label(m)}"
        for m in gate.mutants
        if m.status == "crashed" and m.verdict == "uncounted"
    ]
    unstable = [
        f"{m.location} {m.id}: {labels.status_label(m)}"
        for m in gate.mutants
        if m.detected_in and m.verdict != "unexcused"
    ]
    for label, items in (("no verdict", crashed), ("varies", unstable), ("left out", labels.left_out_lines(gate))):
        yield from (line((f"  {label} ", "dim"), item) for item in items[:_MOST_LISTED])
        yield from _cut(len(items) - _MOST_LISTED)
    yield from (line(("  note ", "dim"), note) for note in gate.notes)


def _survivors(gate: GateRecord) -> Iterator[Text]:
    groups = labels.groups(gate.survivors)
    for first, *others in groups[:_MOST_GROUPS]:
        yield from survivor(first)
        if others:
            yield line((f"    and {len(others)} more of this pattern:", "bold"))
            yield from (line(f"      {other.location}  ", (other.id, "yellow")) for other in others[:_MOST_LISTED])
            yield from _cut(len(others) - _MOST_LISTED, "      ")
        yield line(("    Kill it with a test, or: ", "dim"), labels.approve_command(gate, first, group=bool(others)))
        yield line()
    yield from _cut(sum(map(len, groups[_MOST_GROUPS:])))
    if len(groups) > 1:
        yield line(
            f"  {pluralize(len(gate.survivors), 'survivor')}. Go through them with ",
            (f"mutagate review {gate.name}", "bold"),
        )


def survivor(mutant: MutantRecord) -> Iterator[Text]:
    yield line(
        (f"  {mutant.location}", "bold"),
        f"  {mutant.mutator}  ",
        (mutant.id, "yellow"),
        f"  {labels.status_label(mutant)}",
    )
    yield from diff(mutant.before, mutant.after)
    yield from (line((f"    {said}", "cyan")) for said in labels.evidence(mutant))


def _matrices(gate: GateRecord) -> Iterator[Text]:
    for matrix in labels.matrices(gate):
        cells = [cell for _, row in matrix.rows for cell in row]
        head = max(len(name) for name, _ in matrix.rows) + 2
        width = max(map(len, [*matrix.columns, *map(labels.cell_text, cells)])) + 2
        yield line((f"  {matrix.title}", "bold"))
        yield line(" " * (4 + head), ("".join(name.ljust(width) for name in matrix.columns).rstrip(), "dim"))
        for name, row in matrix.rows:
            pieces = [(labels.cell_text(cell).ljust(width), STATUS_STYLES.get(cell.status, "yellow")) for cell in row]
            yield line((f"    {name:<{head}}", "dim"), *pieces)
        by_cause: dict[str, list[str]] = {}
        for cell in cells:
            if cell.status != "passed":
                by_cause.setdefault("\n".join(labels.cell_details(cell)), []).append(cell.label)
        for cause, names in by_cause.items():
            yield from quoted(f"{', '.join(names)}: {cause}", "    ")


def _cut(more: int, indent: str = "  ") -> Iterator[Text]:
    if more > 0:
        yield line((f"{indent}… and {more} more, in report.html and report.json", "dim"))
