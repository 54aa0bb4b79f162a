"""`--since`: what the changes since a merge base call for. Whatever is not understood calls for everything."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mutagate.adapters import ADAPTERS
from mutagate.allowlist import reader
from mutagate.allowlist.reader import Allowlist
from mutagate.core.assessment import MutantIndex, today
from mutagate.core.entry import Entry
from mutagate.project.port import Port, matcher
from mutagate.project.selection import REST, Parts, part_at, parts_of
from mutagate.source.added_tests import inline_tests_weakened, only_adds_tests
from mutagate.source.file import Source
from mutagate.source.text import decode
from mutagate.system.errors import MutagateError


class Everything(NamedTuple):
    why: str


class Narrow(NamedTuple):
    parts: Parts
    changed: list[str]  # the source files among them; if the tool does not mutate one, it may be a test's helper


def plan(port: Port, base: str, allowlist: Allowlist) -> Narrow | Everything:
    git, adapter = port.workspace.git, ADAPTERS[port.gate.tool]
    changes = git.changes(base)
    if (gate_file := port.workspace.relative(port.workspace.gate_path(port.name).resolve())) in changes:
        return Everything(f"{gate_file} changed")
    sources = set(filter(port.covers, adapter.source_files(port)))
    is_test, is_ignored = matcher(adapter.tests), matcher(port.gate.ignore_changes)
    parts: Parts = {}
    for file, renamed_from in sorted(changes.items()):
        if file in sources and (renamed_from is None or not is_test(renamed_from)):
            old, new = _old(port, base, renamed_from or file), port.checkout[file]
            if inline_tests_weakened(old, new):
                return Everything(f"the tests in {file} changed")
            if (changed := None if renamed_from else _changed_parts(old, new, adapter.suppression)) != []:
                parts[file] = changed
            continue
        for path in filter(None, (file, renamed_from)):
            if not (port.holds(path) or port.is_input(path)) or any(map(is_ignored, {path, *port.names(path)})):
                continue
            now = (
                port.checkout.find(path)
                if path.endswith(adapter.suffixes) and any(map(is_test, port.names(path)))
                else None
            )
            if now is None or not only_adds_tests(_old(port, base, path), now):
                return Everything(f"{path} changed")
    changed_files = list(parts)
    index = MutantIndex(port, [])
    for entry in _touched_entries(port, base, allowlist):
        source = port.entry_source(entry.file)
        if source and port.covers(source.file) and (names := parts.get(source.file, [])) is not None:
            place = index.matcher.match(entry).place
            regions = source.scopes.get(place.scope.name if place else entry.scope or "", [])
            found = {part_at(source, region.start) if region.name else REST for region in regions} or {REST}
            parts[source.file] = None if REST in found else sorted({*names, *found})
    return Narrow(parts, changed_files)


def _old(port: Port, base: str, file: str) -> Source:
    return Source(file, decode(port.workspace.git.show(base, file) or b""))


def _changed_parts(old: Source, new: Source, suppression: str | None) -> list[str] | None:
    """The functions that differ, or None if anything else does."""
    before, after = _texts(old), _texts(new)
    # A suppression comment reaches beyond the function that holds it.
    marks = [
        re.findall(f"(?:{suppression}|Stryker restore).*", source.text) if suppression else [] for source in (old, new)
    ]
    if before[REST] != after[REST] or before.keys() - after.keys() or marks[0] != marks[1]:
        return None
    return sorted(name for name in after if after[name] != before.get(name))


def _texts(source: Source) -> dict[str, list[str]]:
    texts = {name: [source.text[start:end] for start, end in spans] for name, spans in parts_of(source).items()}
    return texts | {REST: [line for text in texts[REST] for line in text.split("\n") if line.strip()]}


def _touched_entries(port: Port, base: str, allowlist: Allowlist) -> Iterator[Entry]:
    """Those added, changed, removed or expired."""
    before = {repr(entry): entry for entry in entries_at(port, base, allowlist)}
    after = {repr(entry): entry for entry in allowlist.entries}
    for key, entry in (before | after).items():
        if (key in before) != (key in after) or (entry.expires and entry.expires < today()):
            yield entry


def entries_at(port: Port, commit: str, allowlist: Allowlist) -> list[Entry]:
    stem = port.workspace.relative(allowlist.path.resolve().with_suffix(""))
    versions = (port.workspace.git.show(commit, stem + suffix) for suffix in (allowlist.path.suffix, ".yaml", ".yml"))
    try:
        return reader.parse(next(filter(None, versions), b"").decode("utf-8", "replace"), allowlist.path)[0]
    except MutagateError as error:
        raise MutagateError(
            f"the allowlist at {commit[:10]} cannot be read, so compare with another commit: {error}"
        ) from None
