"""`prune`: removing stale entries, and bringing the others up to date."""

from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.document import Document
from mutagate.allowlist.editing import editing
from mutagate.core.entry import Entry, placed_at, pointed_at
from mutagate.core.judge import EntryResult
from mutagate.core.matching import Match
from mutagate.core.moves import Move
from mutagate.record.answers import PrunedEntry


def prune_allowlist(result: StoredResult, *, follow: bool, dry_run: bool) -> list[PrunedEntry]:
    pruned = []
    with editing(result.port, save=not dry_run) as edit:
        pruner = _Pruner(result, edit.document, follow=follow)
        for entry_result in pruner.assessment.entry_results:
            if action := pruner.prune(entry_result):
                pruned.append(PrunedEntry(result.port.name, entry_result.match.entry, action))
    return pruned


class _Pruner:
    """Edits an allowlist one entry at a time."""

    def __init__(self, result: StoredResult, document: Document, *, follow: bool) -> None:
        self.assessment = result.assess(document.entries)
        self._result = result
        self._document = document
        self._follow = follow
        self._removable = set(result.removable_entries(self.assessment))
        self._kept: set[Entry] = set()

    def prune(self, entry_result: EntryResult) -> str | None:
        """What was done with the entry; None if it is in order."""
        entry = entry_result.match.entry
        if entry in self._removable:
            self._document.remove(entry)
            return "removed, as it is stale"
        if move := self.assessment.moves.get(entry):
            return self._apply_move(entry, move)
        if entry_result.state != "stale":
            return self._refresh(entry_result.match)
        gate = self._result.port.name
        if self._result.is_current and self._result.is_full:
            return f"kept, as its mutant may still survive; see `mutagate review {gate}`, or delete it"
        return f"kept, as its mutant may still survive; run `mutagate run {gate}` first"

    def _apply_move(self, entry: Entry, move: Move) -> str:
        port = self._result.port
        if not move.exact:
            return f"kept; {move.cause}, so use `mutagate review {port.name}`"
        if not self._follow:
            return f"kept; {move.cause}, so use --follow"
        file = move.place.scope.source.file
        if move.mutant:
            self._document.replace(entry, pointed_at(entry, move.mutant, port.entry_path(file)))
        else:
            self._document.replace(entry, placed_at(entry, move.place, port.entry_path(file)))
        return f"followed to {file} ({move.cause})"

    def _refresh(self, match: Match) -> str | None:
        entry = refreshed = match.entry
        if entry.anchor and match.place:
            refreshed = placed_at(entry, match.place, entry.file)
        elif match.mutant:
            refreshed = pointed_at(entry, match.mutant, entry.file)
        if refreshed in self._kept:
            self._document.remove(entry)
            return "removed, as it repeats another word for word"
        self._kept.add(refreshed)
        if refreshed == entry:
            return None
        self._document.replace(entry, refreshed)
        return "brought up to date"
