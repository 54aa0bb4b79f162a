"""What `review` shows for one mutant."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.syntax import Syntax
from rich.text import Text

from mutagate.actions.review import EarlierEntry, Relation, ReviewItem
from mutagate.actions.suggest import can_search
from mutagate.core.entry import pointed_at
from mutagate.core.excerpt import excerpt_of
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.judge import EXCUSED_BY
from mutagate.core.rules import IgnoreRule
from mutagate.render import labels
from mutagate.render.escape import escape_controls
from mutagate.render.text import coloured, line
from mutagate.source.file import Source
from mutagate.system.text import pluralize, truncate

_MOST_LISTED = 3
_LEAST_CODE_LINES = 5


class ReviewView(NamedTuple):
    """All that one screen shows."""

    group: list[ReviewItem]  # the item under review comes first
    position: str
    whole_group: bool  # the next key decides for all of the group
    siblings: list[ReviewItem]  # the undecided ones of what the next key decides
    all_ports: bool  # the next key decides for those too
    reasons: list[str]
    rule: IgnoreRule | None  # one that would leave out all of the group
    message: str

    @property
    def item(self) -> ReviewItem:
        return self.group[0]


def review_screen(view: ReviewView, width: int, height: int) -> list[Text]:
    item = view.item
    record = item.record
    gate = item.approver.port.name
    head = [
        line((f" {view.position} ", "bold reverse"), f"  {gate}  ", (record.location, "bold"), f"  {record.scope}"),
        line(f"{record.mutator}  ", (record.id, "yellow"), f"  {labels.status_label(record)}"),
        line((item.cause, "bold")),
    ]
    foot = [line(), *_context(view), *_group(view), *_other_ports(view), line((view.message, "bold")), *_keys(view)]
    rows_used = sum(1 + max(text.cell_len - 1, 0) // width for text in (*head, *foot))
    code = _code(item.mutant, rows=max(height - rows_used - 2, _LEAST_CODE_LINES))
    return [*head, *code, *foot]


def _code(identified: IdentifiedMutant, rows: int) -> list[Text]:
    """The enclosing function, or as much of it as there is room for, with the mutation under the lines it changes."""
    mutant, source = identified.mutant, identified.source
    definitions = source.scopes[identified.place.scope.name]
    function = next((region for region in definitions if region.start <= mutant.start < region.end), definitions[0])
    first, last = source.line_of(mutant.start), source.line_of(mutant.end)
    before, after = excerpt_of(source, mutant)
    spare_rows = max(rows - len(before) - len(after), 2)
    lines_above = first - source.line_of(function.start)
    lines_below = max(source.line_of(function.end) - last, 0)
    shown_below = min(lines_below, max(spare_rows // 2, spare_rows - lines_above))
    top = first - min(lines_above, spare_rows - shown_below)
    numbered = _highlighted(source, top, last + shown_below)
    removed = [f"{'':>5} - {text.expandtabs(4)}" for text in before]
    removed[0] = f"{first + 1:>5}{removed[0][5:]}"
    added = [f"{'':>5} + {text.expandtabs(4)}" for text in after]
    return [*numbered[: first - top], *coloured(removed, added, lead=7), *numbered[last - top + 1 :]]


def _highlighted(source: Source, first: int, last: int) -> list[Text]:
    plain = [escape_controls(text[:500]).expandtabs(4) for text in source.lines[first : last + 1]]
    syntax = Syntax("", Syntax.guess_lexer(source.file), theme="ansi_dark")
    lines = syntax.highlight("\n".join(plain)).split("\n", allow_blank=True)[: len(plain)]
    return [line((f"{number:>5}   ", "dim")) + text for number, text in enumerate(lines, first + 1)]


def _context(view: ReviewView) -> Iterator[Text]:
    item = view.item
    if tests := item.record.covered_by:
        listed = ", ".join(test.rpartition("::")[2] for test in tests[:_MOST_LISTED])
        if len(tests) > _MOST_LISTED:
            listed += f" and {len(tests) - _MOST_LISTED} more"
        yield line(("Reached by ", "dim"), listed)
    for text in labels.witness_lines(item.record.witness) if item.record.witness else ():
        yield line((truncate(text, 160), "cyan"))
    for sibling in item.record.siblings:
        yield line((f"sibling {truncate(sibling.summary, 150)}", "cyan"))
        yield line((f"  {sibling.file}:{sibling.line}  ", "dim"), sibling.code)
    if item.earlier:
        yield from _earlier_entry(item, item.earlier)
    if view.reasons:
        yield line(("Reasons given before:", "dim"))
        for number, reason in enumerate(view.reasons, 1):
            yield line((f"  {number} ", "bold"), truncate(reason, 150))


def _earlier_entry(item: ReviewItem, earlier: EarlierEntry) -> Iterator[Text]:
    old = earlier.entry
    if earlier.relation is Relation.RECHECK:
        yield line(("Its function has changed since this approval:", "bold yellow"))
    else:
        yield line((f"An earlier entry ({earlier.description}):", "bold yellow"))
        new = pointed_at(old, item.mutant, item.approver.port.entry_path(item.record.file))
        for label, entry in (("old", old), ("new", new)):
            edit = f"[{entry.mutator} → {truncate(entry.replacement)}]"
            yield line((f"  {label}  ", "dim"), f"{entry.file} {entry.scope or ''}: {entry.line}  {edit}")
    approved_by = f"  ({old.approved_by})" if old.approved_by else ""
    yield line((f"  {old.kind}  ", "dim"), old.reason, (approved_by, "dim"))


def _group(view: ReviewView) -> Iterator[Text]:
    others = view.group[1:]
    if not others:
        return
    title = "Deciding for the whole finding" if view.whole_group else "One of a finding"
    yield line((f"{title} of {len(view.group)}:", "bold magenta"))
    shown = others if view.whole_group else others[:_MOST_LISTED]  # nobody decides on code that they have not seen
    for other in shown:
        yield line((f"  {other.record.location}  ", "dim"), labels.changed_code(other.record))
    if len(others) > len(shown):
        yield line((f"  and {len(others) - len(shown)} more", "dim"))
    if view.rule:
        yield line(("A rule would leave them out for good: ", "dim"), labels.rule_keys(view.rule))


def _other_ports(view: ReviewView) -> Iterator[Text]:
    if view.all_ports and view.siblings:
        yield line((f"Deciding also for {pluralize(len(view.siblings), 'sibling')}:", "bold magenta"))
        for sibling in view.siblings:
            yield line((f"  {sibling.record.location}  ", "dim"), labels.changed_code(sibling.record))


def _keys(view: ReviewView) -> list[Text]:
    item = view.item
    decisions = {}
    if item.earlier and item.earlier.relation is not Relation.REFUTED:
        decisions["c"] = "confirm" if item.earlier.relation is Relation.RECHECK else "carry the reason over"
    decisions["t"] = "needs a test"
    if can_search(item.approver.port):
        decisions["w"] = "write its test" if item.record.witness else "search for a test"
    if not item.record.witness:
        decisions["e"] = EXCUSED_BY.get(item.record.status, "equivalent")
    decisions |= {"d": "debt", "s": "skip"}
    if view.rule:
        decisions["i"] = "add the rule"
    controls = {}
    if len(view.group) > 1:
        controls["g"] = "only this one" if view.whole_group else f"all {len(view.group)} of the finding"
    if view.siblings:
        controls["p"] = "only this port" if view.all_ports else "all ports"
    controls |= {"u": "undo", "o": "open in editor", "q": "quit"}
    return [_key_row(decisions), _key_row(controls)]


def _key_row(meanings: dict[str, str]) -> Text:
    row = line()
    for key, meaning in meanings.items():
        row += line((f"[{key}]", "bold cyan"), f" {meaning}  ")
    return row
