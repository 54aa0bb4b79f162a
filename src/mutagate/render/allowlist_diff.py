"""What a pull request does to the allowlists, as Markdown for its reviewer."""

from collections.abc import Iterator

from msgspec import structs

from mutagate.allowlist.history import AllowlistChanges
from mutagate.core.entry import Entry
from mutagate.render.labels import diff_lines
from mutagate.render.markdown import escape, fenced


def render_changes(all_changes: list[AllowlistChanges]) -> str:
    pieces: list[str] = []
    for changes in all_changes:
        if changes.entries:
            pieces += _section(changes)
    return "\n".join(["## Allowlist changes\n", *(pieces or ["None.\n"])])


def _section(changes: AllowlistChanges) -> Iterator[str]:
    counts = f"{len(changes.added)} added, {len(changes.changed)} changed, {len(changes.removed)} removed"
    yield f"### {escape(changes.gate)}: {counts}\n"
    if changes.added:
        yield "#### Added\n"
        yield from map(_described, changes.added)
    if changes.changed:
        yield "#### Changed\n"
        for old, new in changes.changed:
            yield _described(new) + _differences(old, new)
    if changes.removed:
        yield "#### Removed\n"
        yield from map(_described, changes.removed)


def _described(entry: Entry) -> str:
    facts = []
    if entry.scope:
        facts.append(entry.scope)
    if entry.anchor and entry.anchor.twin:
        facts.append(f"identical line {entry.anchor.twin}")
    facts += [entry.mutator, entry.kind]
    if entry.approved_by:
        facts.append(f"by {entry.approved_by}")
    if entry.expires:
        facts.append(f"expires {entry.expires}")
    code = fenced([f"  {entry.line}", *diff_lines([entry.original or "…"], entry.replacement.split("\n"))], "diff")
    return f"**{escape(entry.file)}**, {escape(', '.join(facts))}\n\n{code}\n> {escape(entry.reason)}\n"


def _differences(old: Entry, new: Entry) -> str:
    text = "\n"
    for key, value in structs.asdict(old).items():
        if value == getattr(new, key):
            continue
        if key == "anchor":
            text += "- its anchor changed\n"
        else:
            text += f"- {escape(f'{key} was: ' + str(value or 'not set'))}\n"
    return text
