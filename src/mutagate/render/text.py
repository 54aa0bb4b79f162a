"""The result as it is shown in a terminal. All text goes through `line`, so none of it is ever read as markup."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from mutagate.record.schema import GateRecord, RunRecord, Weakening
from mutagate.render import labels
from mutagate.render.escape import escape_controls
from mutagate.render.findings import findings_of
from mutagate.render.matrix import Matrix, cell_text, failures, matrices
from mutagate.source.text import shared_length
from mutagate.system.text import pluralize

STATUS_STYLES = {"passed": "green", "failed": "bold red", "error": "bold magenta", "skipped": "dim"}

_MOST_FINDINGS = 200
_MOST_LISTED = 10

Piece = str | tuple[str, str]


def line(*pieces: Piece) -> Text:
    """A piece is text, or text and its style."""
    text = Text()
    for piece in pieces:
        words, style = (piece, "") if isinstance(piece, str) else piece
        text.append(escape_controls(words).expandtabs(4), style)
    return text


def quoted(message: str, indent: str = "  ", style: str = "") -> Iterator[Text]:
    """A message, and under it the tool output that it quotes."""
    first, *rest = message.split("\n")
    yield line(indent, (first, style))
    for text in rest:
        yield line((f"{indent}│ ", "dim"), text)


def diff(before: Sequence[str], after: Sequence[str], indent: str = "    ") -> Iterator[Text]:
    margin = min((len(text) - len(text.lstrip()) for text in (*before, *after) if text.strip()), default=0)
    if not after:  # a function that has no mutant
        yield line(indent, before[0].strip())
        return
    removed = [f"- {text[margin:]}".rstrip() for text in before]
    added = [f"+ {text[margin:]}".rstrip() for text in after]
    for text in coloured(removed, added):
        yield line(indent) + text


def coloured(removed: list[str], added: list[str], lead: int = 1) -> list[Text]:
    """Where one line becomes one, what differs after the first `lead` characters is underlined."""
    lines = [line((text, "red")) for text in removed] + [line((text, "green")) for text in added]
    if len(removed) == len(added) == 1:
        old, new = lines[0].plain[lead:], lines[1].plain[lead:]
        same_start = shared_length(old, new)
        same_end = shared_length(old[same_start:][::-1], new[same_start:][::-1])
        for text in lines:
            text.stylize("bold underline", lead + same_start, len(text) - same_end)
    return lines


def render(record: RunRecord, path: str) -> Iterator[Text]:
    if record.weakenings:
        yield from _weakenings(record.weakenings)
    for gate in labels.worst_first(record.gates):
        if details := list(_details(gate)):
            yield line((f"── {gate.name} ".ljust(60, "─"), "bold"))
            yield from details
            yield line()
    width = max((len(gate.name) for gate in record.gates), default=0)
    for gate in labels.worst_first(record.gates):
        parts = [labels.summary_line(gate), *labels.remarks(gate)]
        if gate.status == "skipped" or (gate.status == "failed" and not gate.survivors):
            parts.append(gate.reason or "")
        status = (f"{gate.status:<7}", STATUS_STYLES.get(gate.status, "yellow"))
        yield line((f"{gate.name:<{width}}  ", "bold"), status, "  " + "; ".join(filter(None, parts)))
        if coverage := labels.coverage_line(gate):
            yield line(" " * (width + 11), (coverage, "dim"))
    if record.weakenings:
        yield line((f"To review: {labels.weakenings_title(record.weakenings)}, listed first.", "yellow"))
    yield line((f"Record: {path}", "dim"))


def _weakenings(weakenings: list[Weakening]) -> Iterator[Text]:
    yield line((f"── {labels.weakenings_title(weakenings)} ".ljust(60, "─"), "bold yellow"))
    for weakening in weakenings[:_MOST_FINDINGS]:
        yield line((f"  {weakening.kind} ", "yellow"), labels.weakening_line(weakening))
        for text in weakening.code:
            yield line((f"    {text}", {"-": "red", "+": "green"}.get(text[:1], "")))
    yield from _cut(len(weakenings) - _MOST_FINDINGS)
    yield line()


def _details(gate: GateRecord) -> Iterator[Text]:
    if gate.is_broken:
        yield from quoted(f"{gate.status}: {gate.reason}", style="bold")
    else:
        yield from _findings(gate)
    for matrix in matrices(gate):
        yield from _matrix(matrix)
    for breach in gate.violations[:_MOST_FINDINGS]:
        yield line(("  policy ", "red"), f"{breach.file}:{breach.line}: {breach.message}")
    yield from _entries(gate)
    crashed = []
    unstable = []
    for mutant in gate.mutants:
        if mutant.status == "crashed" and mutant.verdict == "uncounted":
            crashed.append(f"{mutant.location} {labels.change(mutant)}: {labels.status_label(mutant)}")
        if mutant.detected_in and mutant.verdict != "unexcused":
            unstable.append(f"{mutant.location} {mutant.id}: {labels.status_label(mutant)}")
    yield from _short_list("inherited", labels.inherited_lines(gate))
    yield from _short_list("timeout", labels.timeout_lines(gate))
    yield from _short_list("no verdict", crashed)
    yield from _short_list("varies", unstable)
    for text in labels.rule_lines(gate):
        yield line(("  ignore rule ", "dim"), text)
    yield from _short_list("left out", labels.left_out_lines(gate))
    for note in (*gate.notes, *gate.advice):
        yield line(("  note ", "dim"), note)


def _findings(gate: GateRecord) -> Iterator[Text]:
    findings = findings_of(gate)
    for finding in findings[:_MOST_FINDINGS]:
        first = finding.first
        yield line((f"  {first.location}", "bold"), f"  {finding.message}".rstrip())
        yield from diff(first.before, first.after)
        yield line(f"    {first.mutator}  ", (first.id, "yellow"), f"  {labels.status_label(first)}")
        yield from _evidence(finding.evidence)
        if finding.others:
            yield line(f"    {finding.count_of_others}")
        yield line((f"    {labels.remedy(first)}, or: ", "dim"), finding.approve_command(gate))
        yield line()
    yield from _cut(len(findings) - _MOST_FINDINGS)
    if len(gate.survivors) > 1:
        total = f"{pluralize(len(findings), 'finding')}, with {len(gate.survivors)} survivors"
        yield line(f"  {total}. Go through them with ", (f"mutagate review {gate.name}", "bold"))


def _entries(gate: GateRecord) -> Iterator[Text]:
    entries = labels.entries_to_look_at(gate)
    with_siblings = {mutant.id: mutant for mutant in gate.mutants if mutant.siblings and not mutant.witness}
    for entry in entries[:_MOST_FINDINGS]:
        place = f"{entry.allowlist_file or gate.allowlist}:{entry.allowlist_line}"
        yield line((f"  {labels.entry_label(entry)} ", "yellow"), f"{place}  {labels.entry_title(entry)}")
        yield line(f"    {labels.entry_message(entry)}")
        if entry.mutant in with_siblings:
            yield from _evidence(labels.evidence(with_siblings[entry.mutant]))
    yield from _cut(len(entries) - _MOST_FINDINGS)


def _evidence(lines: list[str]) -> Iterator[Text]:
    for text in lines:
        yield line((f"    {text}", "cyan"))


def _matrix(matrix: Matrix) -> Iterator[Text]:
    name_width = max(map(len, matrix.rows)) + 2
    cell_width = max(map(len, [*matrix.columns, *map(cell_text, matrix.cells)])) + 2
    heading = "".join(name.ljust(cell_width) for name in matrix.columns)
    yield line((f"  {matrix.title}", "bold"))
    yield line(" " * (4 + name_width), (heading.rstrip(), "dim"))
    for name, cells in matrix.rows.items():
        pieces = [(cell_text(cell).ljust(cell_width), STATUS_STYLES.get(cell.status, "yellow")) for cell in cells]
        yield line((f"    {name:<{name_width}}", "dim"), *pieces)
    for failure in failures(matrix):
        yield from quoted(failure, "    ")


def _short_list(label: str, items: list[str]) -> Iterator[Text]:
    for item in items[:_MOST_LISTED]:
        yield line((f"  {label} ", "dim"), item)
    yield from _cut(len(items) - _MOST_LISTED)


def _cut(more: int, indent: str = "  ") -> Iterator[Text]:
    if more > 0:
        yield line((f"{indent}… and {more} more, in report.html and report.json", "dim"))
