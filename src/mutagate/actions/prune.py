"""`prune`: removing stale entries, and bringing the others up to date."""

import contextlib
import re
from enum import Enum, auto

from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.editing import AllowlistEdit, editing
from mutagate.core.entry import Entry, listed_for_recheck, placed_at, pointed_at
from mutagate.core.judge import EntryResult
from mutagate.core.matching import Match
from mutagate.core.moves import Move
from mutagate.record.answers import Pruned, PrunedEntry

_CONFLICT_MARKERS = re.compile(r"^<{7} .*^>{7} ", re.MULTILINE | re.DOTALL)


class Follow(Enum):
    """Which move proposals are applied."""

    NONE = auto()
    EXACT = auto()
    ALL = auto()


def prune_allowlists(results: list[StoredResult], follow: Follow, *, dry_run: bool) -> Pruned:
    """No allowlist is written unless all of them can be."""
    pruned = Pruned([], [], written=not dry_run)
    with contextlib.ExitStack() as edits:
        for result in sorted(results, key=lambda result: result.port.name):  # one order, for the locks
            edit = edits.enter_context(editing(result.port, save=not dry_run, resolve_conflicts=True))
            if edit.had_conflict:
                pruned.resolved_conflicts.append(result.port.name)
            pruner = _Pruner(result, edit, follow)
            for entry_result in pruner.assessment.entry_results:
                if action := pruner.prune(entry_result):
                    pruned.entries.append(PrunedEntry(result.port.name, entry_result.match.entry, action))
            edit.changed_texts()  # raises now what saving would raise later
    return pruned


class _Pruner:
    """Edits an allowlist one entry at a time."""

    def __init__(self, result: StoredResult, edit: AllowlistEdit, follow: Follow) -> None:
        self.assessment = result.assess(edit.entries)
        self._result = result
        self._port = result.port
        self._edit = edit
        self._follow = follow
        self._removable = set(result.removable_entries(self.assessment))
        self._not_checked_out = tuple(f"{path}/" for path in result.port.workspace.git.not_checked_out())
        self._kept: set[Entry] = set()

    def prune(self, entry_result: EntryResult) -> str | None:
        """What was done with the entry; None if it is in order."""
        entry = entry_result.match.entry
        if cause := self._why_source_says_nothing(entry):
            return f"kept, as {cause}"
        if entry in self._removable:
            self._edit.remove(entry)
            return "removed, as it is stale"
        if move := self.assessment.moves.get(entry):
            return self._apply_move(entry, move)
        if entry_result.state != "stale":
            return self._refresh(entry_result.match)

        gate = self._port.name
        if self._result.is_current and self._result.is_full:
            return f"kept, as its mutant may still survive; see `mutagate review {gate}`, or delete it"
        return f"kept, as its mutant may still survive; run `mutagate run {gate}` first"

    def _why_source_says_nothing(self, entry: Entry) -> str | None:
        source = self._port.entry_source(entry.file)
        if source and _CONFLICT_MARKERS.search(source.text):
            return "its file has conflict markers"
        if source is None and f"{self._port.entry_file(entry.file)}/".startswith(self._not_checked_out):
            return "its file is in a submodule, or a part of the repository, that is not checked out"
        if source is None and not self._port.files:
            return f"{self._port.path} is empty"
        return None

    def _apply_move(self, entry: Entry, move: Move) -> str:
        if not move.exact and self._follow is not Follow.ALL:
            return f"kept; {move.cause}, so use `mutagate review {self._port.name}`, or --follow --all"
        if self._follow is Follow.NONE:
            return f"kept; {move.cause}, so use --follow"

        file = move.place.scope.source.file
        if move.mutant:
            moved = pointed_at(entry, move.mutant, self._port.entry_path(file))
        elif entry.anchor:
            moved = placed_at(entry, move.place, move.tokens, self._port.entry_path(file))
        else:
            return f"kept; {move.cause}, so run `mutagate run {self._port.name}` first"
        if move.exact:
            self._edit.replace(entry, moved)
            return f"followed to {file} ({move.cause})"
        self._edit.replace(entry, listed_for_recheck(moved, entry))
        return f"followed to {file} ({move.cause}), and listed for recheck"

    def _refresh(self, match: Match) -> str | None:
        entry = refreshed = match.entry
        if match.mutant:
            refreshed = pointed_at(entry, match.mutant, entry.file)
        elif entry.anchor and match.place:
            refreshed = placed_at(entry, match.place, match.current_tokens, entry.file)
        if refreshed != entry and match.needs_recheck:
            refreshed = listed_for_recheck(refreshed, entry)

        if refreshed in self._kept:
            self._edit.remove(entry)
            return "removed, as it repeats another word for word"
        self._kept.add(refreshed)
        if refreshed == entry:
            return None
        self._edit.replace(entry, refreshed)
        return "brought up to date"
