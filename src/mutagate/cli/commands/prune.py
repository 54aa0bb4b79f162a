"""`prune`."""

from argparse import Namespace

from mutagate.actions.load import load_ports
from mutagate.actions.prune import prune_allowlist
from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.conflicts import resolve_conflict
from mutagate.cli.terminal import Terminal
from mutagate.project.workspace import Workspace
from mutagate.record.answers import Pruned
from mutagate.system.text import truncate


def prune(args: Namespace, terminal: Terminal) -> int:
    answer = Pruned([], [], written=not args.dry_run)
    for port in load_ports(Workspace.find(args.output_dir), args.gates):
        result = StoredResult(port, args.record)
        if resolve_conflict(port, dry_run=args.dry_run):
            answer.resolved_conflicts.append(port.name)
            if args.dry_run:  # the file still has its conflict markers, so it cannot be read
                terminal.say(f"{port.name}: would resolve a git conflict, keeping both sides.")
                continue
            terminal.say(f"{port.name}: resolved a git conflict, keeping both sides.")
        pruned = prune_allowlist(result, follow=args.follow, dry_run=args.dry_run)
        answer.entries += pruned
        for item in pruned:
            change = f"`{truncate(item.entry.line)}` → `{truncate(item.entry.replacement)}`"
            terminal.say(f"{port.name}: {item.entry.file} {change}: ", (item.action, "bold"))
        if not pruned:
            terminal.say(f"{port.name}: nothing to prune.")
    terminal.answer(answer)
    if args.dry_run:
        terminal.say("A dry run: nothing was written.")
    return 0
