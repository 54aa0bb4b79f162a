"""`approve` and `baseline`."""

from argparse import Namespace
from collections.abc import Iterator

from rich.text import Text

from mutagate.actions.approvals import Approval, Approver, Decision, SurvivorFilter, approve_in_all, select_survivors
from mutagate.actions.baseline import DEBT_REASON, BaselineChange, record_baseline
from mutagate.actions.load import load_port, load_ports
from mutagate.actions.siblings import Siblings
from mutagate.actions.stored_result import StoredResult
from mutagate.cli.terminal import Terminal
from mutagate.core.excerpt import excerpt_of
from mutagate.core.identity import IdentifiedMutant
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.record.answers import Approved, Baselined
from mutagate.render.text import diff, line
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import pluralize


def approve(args: Namespace, terminal: Terminal) -> int:
    result = stored_result(args)
    wanted = SurvivorFilter(args.file, args.scope, args.mutator, args.like, args.finding)
    if bool(args.ids) == any(wanted):
        raise MutagateError(
            Code.BAD_ARGUMENT, "give either ids, or a selection with --finding, --file, --scope, --mutator or --like."
        )
    mutants = result.find_all(args.ids) or select_survivors(result, wanted)
    if args.reason is None and not args.dry_run:
        raise MutagateError(Code.BAD_ARGUMENT, 'give --reason "...": why no test can kill the mutant.')
    approval = Approval("Still to be given." if args.reason is None else args.reason, args.kind, args.by, args.expires)
    by_result = {result: mutants} | (Siblings(result).surviving(mutants) if args.siblings else {})
    selected = {Approver(its_result): own for its_result, own in by_result.items()}
    decisions = {approver: [Decision(mutant, approval) for mutant in own] for approver, own in selected.items()}
    lines: list[Text] = []
    for approver, own in selected.items():
        for mutant in own:
            lines += describe_mutant(mutant, approver.entry(mutant, approval).kind)
    if not args.dry_run:
        for approver, own_decisions in decisions.items():
            with terminal.progress(approver.port.name) as progress:
                if remark := approver.challenge(own_decisions, progress):
                    lines.append(line(f"{approver.port.name}: {remark}"))
        approve_in_all(decisions)
    ids = {approver.port.name: [mutant.id for mutant in own] for approver, own in selected.items()}
    terminal.answer(Approved(_allowlist_path(result.port), ids.pop(result.port.name), not args.dry_run, ids))
    terminal.show(lines)
    verb = "Would approve" if args.dry_run else "Approved"
    for approver, own in selected.items():
        terminal.say(f"{verb} {pluralize(len(own), 'mutant')} in {_allowlist_path(approver.port)}.")
    return 0


def baseline(args: Namespace, terminal: Terminal) -> int:
    approval = Approval(DEBT_REASON if args.reason is None else args.reason, "debt", args.by, args.expires)
    ports = load_ports(Workspace.find(args.output_dir), [args.gate] if args.gate else [])
    total = Baselined(_allowlist_path(ports[0]) if len(ports) == 1 else "allowlists", 0, 0, 0)
    for port in ports:
        result = StoredResult(port, args.record)
        change = record_baseline(result, approval, may_grow=args.grow)
        _describe_baseline(result, change, terminal)
        total.recorded += change.recorded
        total.paid_off += change.paid_off
        total.still_failing += change.still_failing
    terminal.answer(total)
    return 0


def _describe_baseline(result: StoredResult, change: BaselineChange, terminal: Terminal) -> None:
    name = result.port.name
    recorded = pluralize(change.recorded, "survivor")
    terminal.say(f"{_allowlist_path(result.port)}: {recorded} recorded as debt, {change.paid_off} paid off.")
    counts = result.record.counts
    if change.recorded and counts.get("overturned") and counts.get("not_checked"):
        terminal.say(
            f"The tool was wrong about other mutants, so some of this debt may be killed already. "
            f"`mutagate verify {name} --all` finds out, and `baseline` then pays it off."
        )
    if change.still_failing:
        survivors = pluralize(change.still_failing, "survivor")
        terminal.say(
            f"{survivors} had an entry before or are the branch's own, and still fail: `mutagate review {name}`."
        )


def stored_result(args: Namespace) -> StoredResult:
    """For the commands that take GATE, --from and --output-dir."""
    return StoredResult(load_port(Workspace.find(args.output_dir), args.gate), args.record)


def describe_mutant(identified: IdentifiedMutant, remark: str) -> Iterator[Text]:
    mutant, source = identified.mutant, identified.source
    yield line(
        (source.location(mutant.start), "bold"), f"  {mutant.mutator}  ", (identified.id, "yellow"), f"  {remark}"
    )
    yield from diff(*excerpt_of(source, mutant), indent="  ")


def _allowlist_path(port: Port) -> str:
    return port.workspace.relative(port.workspace.allowlist_path(port.name))
