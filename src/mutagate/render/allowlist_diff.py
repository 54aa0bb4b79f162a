"""`review --since`: what a pull request does to the allowlists, for its reviewer."""

from collections.abc import Iterator

from msgspec import structs

from mutagate.allowlist.reader import read_allowlist
from mutagate.core.entry import Entry
from mutagate.mutation.since import entries_at
from mutagate.project.port import Port
from mutagate.render.markdown import escape, fenced
from mutagate.source.text import squeeze


def allowlist_changes(ports: list[Port], base: str) -> str:
    sections = [text for port in ports for text in _section(port, base)]
    return "\n".join(["## Allowlist changes\n", *(sections or ["None.\n"])])


def _section(port: Port, base: str) -> Iterator[str]:
    allowlist = read_allowlist(port)
    before = entries_at(port, base, allowlist)
    old_texts, new_texts = set(map(repr, before)), set(map(repr, allowlist.entries))
    gone: dict[object, list[Entry]] = {}
    for entry in before:
        if repr(entry) not in new_texts:
            gone.setdefault(_mutant(entry), []).append(entry)
    added, changed = [], []
    for entry in allowlist.entries:
        if repr(entry) not in old_texts:
            if gone.get(_mutant(entry)):
                changed.append(_described(entry) + _differences(gone[_mutant(entry)].pop(0), entry))
            else:
                added.append(_described(entry))
    removed = [_described(entry) for entries in gone.values() for entry in entries]
    if added or changed or removed:
        yield f"### {escape(port.name)}: {len(added)} added, {len(changed)} changed, {len(removed)} removed\n"
    for title, texts in (("Added", added), ("Changed", changed), ("Removed", removed)):
        yield from (f"#### {title}\n", *texts) if texts else ()


def _mutant(entry: Entry) -> object:
    return entry.file, entry.scope, squeeze(entry.line), entry.mutator, squeeze(entry.replacement)


def _described(entry: Entry) -> str:
    twin = entry.anchor.twin if entry.anchor else None
    facts = [entry.scope, twin and f"identical line {twin}", entry.mutator, entry.kind]
    facts += [entry.approved_by and f"by {entry.approved_by}", entry.expires and f"expires {entry.expires}"]
    code = fenced(
        [f"  {entry.line}", f"- {entry.original or '…'}", *(f"+ {text}" for text in entry.replacement.split("\n"))],
        "diff",
    )
    return f"**{escape(entry.file)}**, {escape(', '.join(filter(None, facts)))}\n\n{code}\n> {escape(entry.reason)}\n"


def _differences(old: Entry, new: Entry) -> str:
    before, after = structs.asdict(old), structs.asdict(new)
    said = [
        "its anchor changed" if key == "anchor" else f"{key} was: {before[key] or 'not set'}"
        for key in after
        if after[key] != before[key]
    ]
    return "\n" + "".join(f"- {escape(text)}\n" for text in said)
