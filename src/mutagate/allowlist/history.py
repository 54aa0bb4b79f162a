"""How an allowlist differs from its version in an earlier commit."""

from typing import NamedTuple

from mutagate.allowlist import reader
from mutagate.allowlist.reader import Allowlist
from mutagate.allowlist.versions import later_versions
from mutagate.core.entry import Entry
from mutagate.project.port import Port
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
    old_entries = _entries_at(port, commit)
    later = later_versions(old_entries, allowlist.entries)
    successors = set(later.values())
    return AllowlistChanges(
        port.name,
        added=[entry for entry in allowlist.entries if entry not in successors],
        changed=[EntryChange(old, new) for old, new in later.items() if old != new],
        removed=[entry for entry in old_entries if entry not in later],
    )


def _entries_at(port: Port, commit: str) -> list[Entry]:
    workspace = port.workspace
    main_file = workspace.allowlist_path(port.name)
    stem = workspace.relative(main_file.resolve().with_suffix(""))
    paths = list(dict.fromkeys(stem + suffix for suffix in (main_file.suffix, ".yaml", ".yml")))
    paths += workspace.git.files_at(commit, workspace.relative(workspace.allowlist_folder(port.name)))

    entries = []
    for path in paths:
        if path.lower().endswith((".yaml", ".yml")) and (data := workspace.git.show(commit, path)):
            try:
                entries += reader.parse(data.decode("utf-8", "replace"), workspace.root / path)[0]
            except MutagateError as error:
                message = f"the allowlist at {commit[:10]} cannot be read, so compare with another commit: {error}"
                raise MutagateError(error.code, message) from None
    return entries
