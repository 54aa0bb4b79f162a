"""`prune`: removing stale entries, and bringing the others up to date."""

from argparse import Namespace
from collections.abc import Iterator

from mutagate.actions.approvals import Approver
from mutagate.actions.load import load_ports
from mutagate.allowlist.document import Document
from mutagate.allowlist.editing import editing, resolve_conflict
from mutagate.cli.terminal import Terminal
from mutagate.core.entry import Entry, placed_at, pointed_at
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.matching import Match
from mutagate.core.moves import Move
from mutagate.project.workspace import Workspace
from mutagate.render.labels import truncate


def prune(args: Namespace, terminal: Terminal) -> int:
    for port in load_ports(Workspace.find(args.output_dir), args.gates):
        approver = Approver(port, args.record)
        if resolve_conflict(port, dry_run=args.dry_run):
            terminal.say(
                f"{port.name}: {'would resolve' if args.dry_run else 'resolved'} a git conflict, keeping both sides."
            )
            if args.dry_run:
                continue
        with editing(port, save=not args.dry_run) as edit:
            actions = list(_pruned(approver, edit.document, follow=args.follow))
        for action, entry in actions:
            terminal.say(
                f"{port.name}: {entry.file} `{truncate(entry.line)}` → `{truncate(entry.replacement)}`: ",
                (action, "bold"),
            )
        if not actions:
            terminal.say(f"{port.name}: nothing to prune.")
    if args.dry_run:
        terminal.say("A dry run: nothing was written.")
    return 0


def _pruned(approver: Approver, document: Document, *, follow: bool) -> Iterator[tuple[str, Entry]]:
    assessment, name = approver.assess(document), approver.port.name
    removable = set(map(id, assessment.removable(is_current=approver.is_current)))
    seen = set()
    for result, move in zip(assessment.entry_results, assessment.moves, strict=True):
        entry = result.match.entry
        if id(entry) in removable:
            document.remove(entry)
            yield "removed, as it is stale", entry
        elif move and follow and move.exact:
            document.replace(entry, _followed(approver, entry, move))
            yield f"followed to {move.place.scope.source.file} ({move.cause})", entry
        elif move:
            yield f"kept; {move.cause}, so use {'--follow' if move.exact else f'`mutagate review {name}`'}", entry
        elif result.state == "stale":
            how = (
                f"see `mutagate review {name}`, or delete it"
                if approver.is_current and approver.index.is_full
                else f"run `mutagate run {name}` first"
            )
            yield f"kept, as its mutant may still survive; {how}", entry
        elif repr(fresh := _refreshed(result.match)) in seen:
            document.remove(entry)
            yield "removed, as it repeats another word for word", entry
        else:
            seen.add(repr(fresh))
            if fresh != entry:
                document.replace(entry, fresh)
                yield "brought up to date", entry


def _followed(approver: Approver, entry: Entry, move: Move) -> Entry:
    file = approver.port.entry_path(move.place.scope.source.file)
    return pointed_at(entry, move.found, file) if move.found else placed_at(entry, move.place, file)


def _refreshed(match: Match) -> Entry:
    entry = match.entry
    if entry.anchor and match.place:
        return placed_at(entry, match.place, entry.file)
    if isinstance(match.found, IdentifiedMutant):
        return pointed_at(entry, match.found, entry.file)
    return entry
