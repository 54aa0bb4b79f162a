"""`approve` and `baseline`: writing entries for the survivors of a result."""

import fnmatch
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from mutagate.actions.approvals import Approval, Approver
from mutagate.actions.load import load_port
from mutagate.allowlist.editing import editing
from mutagate.cli.terminal import Terminal
from mutagate.core.grouping import Grouper
from mutagate.core.identity import IdentifiedMutant
from mutagate.mutation.gate_result import excerpt
from mutagate.mutation.messages import pluralize
from mutagate.project.port import matcher
from mutagate.project.workspace import Workspace
from mutagate.render.text import diff, line
from mutagate.system import files
from mutagate.system.errors import MutagateError

_DEBT_REASON = "Survived when the gate was adopted; not reviewed yet."


def approve(args: Namespace, terminal: Terminal) -> int:
    approver = Approver(load_port(Workspace.find(args.output_dir), args.gate), args.record)
    chosen = _chosen(approver, args)
    if args.reason is None and not args.dry_run:
        raise MutagateError('give --reason "...": why no test can kill the mutant.')
    approval = Approval("Still to be given." if args.reason is None else args.reason, args.kind, args.by, args.expires)
    entries = [approver.entry(found, approval) for found in chosen]
    if not args.dry_run:
        approver.approve([(found, approval) for found in chosen])
    for found, entry in zip(chosen, entries, strict=True):
        terminal.show(described(found, entry.kind))
    done = "Would approve" if args.dry_run else "Approved"
    terminal.say(f"{done} {pluralize(len(chosen), 'mutant')} in {_allowlist(approver)}.")
    return 0


def baseline(args: Namespace, terminal: Terminal) -> int:
    approver = Approver(load_port(Workspace.find(args.output_dir), args.gate), args.record)
    name = approver.port.name
    if approver.record.partial:
        raise MutagateError(
            f"the latest result of {name} is partial. Run `mutagate run {name}` in full, or merge its shards."
        )
    approver.require_unchanged()
    approval = Approval(_DEBT_REASON if args.reason is None else args.reason, "debt", args.by, args.expires)
    with editing(approver.port) as edit:
        assessment = approver.assess(edit.document)
        # A survivor that has a review, or seems to be one that moved, is not turned into unreviewed debt.
        moved = {move.found.id for move in assessment.moves if move and move.found}
        reviewed = {
            found.id for found in assessment.survivors if any(e.kind != "debt" for e in assessment.entries_for(found))
        }
        new = [found for found in assessment.survivors if found.id not in moved | reviewed]
        if new and not args.grow and any(entry.kind == "debt" for entry in edit.old_entries):
            raise MutagateError(
                f"{name} has a baseline, and {pluralize(len(new), 'survivor')} outside it. Debt only shrinks: "
                f"kill them, run `mutagate review {name}`, or pass --grow."
            )
        paid = [entry for entry in assessment.removable(is_current=approver.is_current) if entry.kind == "debt"]
        for entry in (*paid, *(expired for found in new for expired in assessment.entries_for(found))):
            edit.document.remove(entry)
        for found in new:
            edit.document.add(approver.entry(found, approval))
    terminal.say(f"{_allowlist(approver)}: {pluralize(len(new), 'survivor')} recorded as debt, {len(paid)} paid off.")
    if left := len(assessment.survivors) - len(new):
        terminal.say(
            f"{pluralize(left, 'survivor')} had an entry before, and still fail the gate: `mutagate review {name}`."
        )
    return 0


def described(found: IdentifiedMutant, remark: str) -> Iterator[Text]:
    source = found.place.scope.source
    place = source.location(found.mutant.start)
    yield line((place, "bold"), f"  {found.mutant.mutator}  ", (found.id, "yellow"), f"  {remark}")
    yield from diff(*excerpt(source, found.mutant), indent="  ")


def _chosen(approver: Approver, args: Namespace) -> list[IdentifiedMutant]:
    selects = args.file or args.scope or args.mutator or args.like
    if bool(args.ids) == bool(selects):
        raise MutagateError("give either ids, or a selection with --file, --scope, --mutator or --like.")
    if args.ids:
        return list({found.id: found for found in map(approver.find, args.ids)}.values())
    port, grouper = approver.port, Grouper()
    from_here = files.within(port.root, Path(args.file)) if args.file else None
    named = matcher([args.file.replace("\\", "/").removeprefix("./")] if args.file else ["**"])

    def in_files(file: str) -> bool:
        return file == from_here or any(map(named, {file, *port.names(file)}))

    pattern = grouper.key(approver.find(args.like)) if args.like else None
    approver.require_unchanged(in_files)
    chosen = [
        found
        for found in (approver.assess().survivors if approver.record else ())
        if in_files(found.mutant.file)
        and (
            not args.scope
            or any(fnmatch.fnmatchcase(found.place.scope.name, form) for form in (args.scope, f"{args.scope}.*"))
        )
        and (not args.mutator or found.mutant.mutator.casefold() == args.mutator.casefold())
        and (pattern is None or grouper.key(found) == pattern)
    ]
    if not chosen:
        raise MutagateError(f"no unexcused survivor of {port.name} fits that selection. `mutagate report` shows them.")
    return chosen


def _allowlist(approver: Approver) -> str:
    workspace = approver.port.workspace
    return workspace.relative(workspace.allowlist_path(approver.port.name))
