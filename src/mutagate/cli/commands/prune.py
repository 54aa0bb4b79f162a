"""`prune`."""

from argparse import Namespace

from mutagate.actions.load import load_ports
from mutagate.actions.prune import Follow, prune_allowlists
from mutagate.actions.stored_result import StoredResult
from mutagate.cli.terminal import Terminal
from mutagate.project.workspace import Workspace
from mutagate.system.text import truncate


def prune(args: Namespace, terminal: Terminal) -> int:
    ports = load_ports(Workspace.find(args.output_dir), args.gates)
    follow = Follow.NONE
    if args.all:
        follow = Follow.ALL
    elif args.follow:
        follow = Follow.EXACT
    pruned = prune_allowlists([StoredResult(port, args.record) for port in ports], follow, dry_run=args.dry_run)

    for port in ports:
        if port.name in pruned.resolved_conflicts:
            resolved = "would resolve" if args.dry_run else "resolved"
            terminal.say(f"{port.name}: {resolved} a git conflict, keeping what either side added or removed.")
        items = [item for item in pruned.entries if item.gate == port.name]
        for item in items:
            change = f"`{truncate(item.entry.line)}` → `{truncate(item.entry.replacement)}`"
            terminal.say(f"{port.name}: {item.entry.file} {change}: ", (item.action, "bold"))
        if not items:
            terminal.say(f"{port.name}: nothing to prune.")
    terminal.answer(pruned)
    if args.dry_run:
        terminal.say("A dry run: nothing was written.")
    return 0
