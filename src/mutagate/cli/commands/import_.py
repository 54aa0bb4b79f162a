"""`import`."""

from argparse import Namespace

from mutagate.actions.approvals import Approval, Approver
from mutagate.actions.legacy_import import plan_import, read_items
from mutagate.cli.commands.approve import describe_mutant, stored_result
from mutagate.cli.terminal import Terminal
from mutagate.record.answers import Imported
from mutagate.system.text import pluralize, truncate


def import_allowlist(args: Namespace, terminal: Terminal) -> int:
    approver = Approver(stored_result(args))
    items = read_items(args.file, args.table)
    plan = plan_import(approver, items, args.base, Approval("", args.kind, args.by))
    for number, why in plan.unplaced.items():
        terminal.say((f"not placed: item {number}", "red"), f" {truncate(str(items[number - 1]), 200)}: {why}")
    if args.dry_run:
        for decision in plan.decisions:
            terminal.show(describe_mutant(decision.mutant, decision.approval.reason))
    elif plan.decisions:
        approver.approve(plan.decisions)
    imported = [decision.mutant.id for decision in plan.decisions]
    terminal.answer(Imported(imported, plan.already_approved, plan.unplaced, not args.dry_run))
    verb = "Would import" if args.dry_run else "Imported"
    terminal.say(
        f"{verb} {len(plan.decisions)} of {pluralize(len(items), 'item')}; "
        f"{plan.already_approved} approved already, {len(plan.unplaced)} not placed."
    )
    return int(bool(plan.unplaced))
