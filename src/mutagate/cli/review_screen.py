"""What `review` shows for one mutant."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.syntax import Syntax
from rich.text import Text

from mutagate.actions.approvals import Approver
from mutagate.core.entry import Entry
from mutagate.core.identity import IdentifiedMutant
from mutagate.mutation.gate_result import excerpt
from mutagate.record.schema import MutantRecord
from mutagate.render import labels
from mutagate.render.text import coloured, line

_MOST_LISTED = 3
_LEAST_CODE_LINES = 5


class Item(NamedTuple):
    approver: Approver
    found: IdentifiedMutant
    record: MutantRecord
    pattern: str
    earlier: Entry | None = None  # an entry that is, or seems to have been, for this mutant
    relation: str = ""


def screen(
    item: Item,
    position: str,
    group: list[Item],
    as_group: bool,
    reasons: list[str],
    message: str,
    size: tuple[int, int],
) -> list[Text]:
    record = item.record
    head = [
        line(
            (f" {position} ", "bold reverse"),
            f"  {item.approver.port.name}  ",
            (record.location, "bold"),
            f"  {record.scope}",
        ),
        line(f"{record.mutator}  ", (record.id, "yellow"), f"  {labels.status_label(record)}"),
        line(),
    ]
    foot = [
        line(),
        *_context(item, reasons),
        *_group(group, as_group),
        line((message, "bold")),
        *_keys(item, len(group), as_group),
    ]
    width, height = size
    rows = sum(1 + max(text.cell_len - 1, 0) // width for text in (*head, *foot))
    code = _code(item, max(height - rows - 2, _LEAST_CODE_LINES))
    return [*head, *code, *foot]


def _code(item: Item, room: int) -> list[Text]:
    """The enclosing function, or as much of it as there is room for, with the mutation under the lines it changes."""
    scope, mutant = item.found.place.scope, item.found.mutant
    source = scope.source
    first, last = source.line_of(mutant.start), source.line_of(mutant.end)
    region = next(
        (r for r in source.scopes[scope.name] if r.start <= mutant.start < r.end), source.scopes[scope.name][0]
    )
    before, after = excerpt(source, mutant)
    spare = max(room - len(before) - len(after), 2)
    below = min(source.line_of(region.end) - last, max(spare // 2, spare - (first - source.line_of(region.start))))
    top = max(source.line_of(region.start), first - (spare - max(below, 0)))
    plain = "\n".join(
        labels.escape_controls(text[:500]).expandtabs(4) for text in source.lines[top : last + max(below, 0) + 1]
    )
    lit = Syntax("", Syntax.guess_lexer(source.file), theme="ansi_dark").highlight(plain).split("\n", allow_blank=True)
    numbered = [
        line((f"{number:>5}   ", "dim")) + text for number, text in enumerate(lit[: plain.count("\n") + 1], top + 1)
    ]
    removed = [f"{'' if index else first + 1:>5} - {text.expandtabs(4)}" for index, text in enumerate(before)]
    added = [f"{'':>5} + {text.expandtabs(4)}" for text in after]
    return [*numbered[: first - top], *coloured(removed, added, lead=7), *numbered[last - top + 1 :]]


def _context(item: Item, reasons: list[str]) -> Iterator[Text]:
    if tests := item.record.covered_by:
        more = f" and {len(tests) - _MOST_LISTED} more" if len(tests) > _MOST_LISTED else ""
        yield line(("Reached by ", "dim"), ", ".join(test.rpartition("::")[2] for test in tests[:_MOST_LISTED]), more)
    yield from (line((labels.truncate(said, 160), "cyan")) for said in labels.evidence(item.record))
    if entry := item.earlier:
        title = (
            "Its function has changed since this approval"
            if item.relation == "recheck"
            else f"An earlier entry ({item.relation})"
        )
        scope, at = item.found.place
        yield line((f"{title}:", "bold yellow"))
        if item.relation != "recheck":
            yield line(
                ("  old  ", "dim"),
                f"{entry.file} {entry.scope or ''}: {entry.line}  [{entry.mutator} → "
                f"{labels.truncate(entry.replacement)}]",
            )
            now = f"{item.approver.port.entry_path(scope.source.file)} {scope.name}: {scope.source.lines[at].strip()}"
            yield line(
                ("  new  ", "dim"), f"{now}  [{item.record.mutator} → {labels.truncate(item.record.replacement)}]"
            )
        yield line(
            (f"  {entry.kind}  ", "dim"), entry.reason, (f"  ({entry.approved_by})" if entry.approved_by else "", "dim")
        )
    if reasons:
        yield line(("Reasons given for like mutants:", "dim"))
        yield from (
            line((f"  {number} ", "bold"), labels.truncate(reason, 150)) for number, reason in enumerate(reasons, 1)
        )


def _group(group: list[Item], as_group: bool) -> Iterator[Text]:
    if len(group) > 1:
        yield line(
            (
                f"Deciding for the whole group of {len(group)}:" if as_group else f"One of a group of {len(group)}:",
                "bold magenta",
            )
        )
        for other in group[1 : 1 + _MOST_LISTED]:
            yield line((f"  {other.record.location}  ", "dim"), labels.truncate(" ".join(other.record.after), 60))
        if len(group) > 1 + _MOST_LISTED:
            yield line((f"  and {len(group) - 1 - _MOST_LISTED} more", "dim"))


def _keys(item: Item, group_size: int, as_group: bool) -> Iterator[Text]:
    deciding = {"c": "confirm" if item.relation == "recheck" else "carry the reason over"} if item.earlier else {}
    deciding |= {
        "e": "unreachable" if item.record.status == "no_coverage" else "equivalent",
        "d": "debt",
        "t": "needs a test",
        "s": "skip",
    }
    others = {"g": "only this one" if as_group else f"all {group_size} of the group"} if group_size > 1 else {}
    for keys in (deciding, others | {"u": "undo", "o": "open in editor", "q": "quit"}):
        yield line(*(piece for key, meaning in keys.items() for piece in ((f"[{key}]", "bold cyan"), f" {meaning}  ")))
