"""How an allowlist differs from its version in an earlier commit."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from mutagate.allowlist import reader
from mutagate.allowlist.reader import Allowlist
from mutagate.core.entry import Entry
from mutagate.project.port import Port
from mutagate.source.text import squeeze
from mutagate.system.errors import MutagateError


class EntryChange(NamedTuple):
    """Two versions of the entry for one mutant."""

    old: Entry
    new: Entry


class AllowlistChanges(NamedTuple):
    """The entries that were added to, changed in and removed from one gate's allowlist."""

    gate: str
    added: list[Entry]
    changed: list[EntryChange]
    removed: list[Entry]

    @property
    def entries(self) -> list[Entry]:
        """Every entry that is involved, in its old and its new version."""
        entries = [*self.added, *self.removed]
        for change in self.changed:
            entries += change
        return entries


def changes_since(port: Port, commit: str, allowlist: Allowlist) -> AllowlistChanges:
    old_entries = _entries_at(port, commit, allowlist.path)
    before, after = set(old_entries), set(allowlist.entries)
    gone: dict[object, list[Entry]] = defaultdict(list)
    for entry in old_entries:
        if entry not in after:
            gone[_mutant_key(entry)].append(entry)
    changes = AllowlistChanges(port.name, added=[], changed=[], removed=[])
    for entry in allowlist.entries:
        if entry in before:
            continue
        if old_versions := gone[_mutant_key(entry)]:
            changes.changed.append(EntryChange(old_versions.pop(0), entry))
        else:
            changes.added.append(entry)
    for entries in gone.values():
        changes.removed.extend(entries)
    return changes


def _entries_at(port: Port, commit: str, path: Path) -> list[Entry]:
    stem = port.workspace.relative(path.resolve().with_suffix(""))
    for suffix in (path.suffix, ".yaml", ".yml"):
        if data := port.workspace.git.show(commit, stem + suffix):
            try:
                return reader.parse(data.decode("utf-8", "replace"), path)[0]
            except MutagateError as error:
                message = f"the allowlist at {commit[:10]} cannot be read, so compare with another commit: {error}"
                raise MutagateError(error.code, message) from None
    return []


def _mutant_key(entry: Entry) -> object:
    return entry.file, entry.scope, squeeze(entry.line), entry.mutator, squeeze(entry.replacement)
