"""`review`."""

import contextlib
from argparse import Namespace
from collections import Counter

from mutagate.actions.load import load_ports
from mutagate.actions.review import ReviewItem, entries_to_recheck, survivors_to_review
from mutagate.actions.review_session import ReviewOutcome, ReviewSession
from mutagate.actions.siblings import Siblings
from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.history import changes_since
from mutagate.allowlist.reader import read_allowlist
from mutagate.cli.review_keys import KeyLoop
from mutagate.cli.terminal import Terminal
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.record.answers import EntryChanges, ToReview
from mutagate.record.store import RunStore
from mutagate.render.allowlist_diff import render_changes
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import pluralize


def review(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find(args.output_dir)
    ports = load_ports(workspace, args.gates)
    if args.since is not None:
        base = workspace.git.merge_base(args.since)
        changes = [changes_since(port, base, read_allowlist(port)) for port in ports]
        terminal.answer(ToReview(changes=[EntryChanges(*change) for change in changes]))
        if args.format != "json":
            terminal.write(render_changes(changes))
        return 0
    if args.format != "json" and (args.format or not terminal.is_interactive):
        message = "review needs a terminal, or --since REF. In a script, use `mutagate approve GATE ID --reason TEXT`."
        raise MutagateError(Code.NO_TERMINAL, message)
    results = _results_to_review(workspace, ports, args)
    find_items = entries_to_recheck if args.recheck else survivors_to_review
    items = []
    for result in results:
        items += find_items(result)
    if args.format == "json":
        by_gate = {result.port.name: [item.record for item in find_items(result)] for result in results}
        terminal.answer(ToReview(mutants=by_gate))
        return 0
    session = ReviewSession(items, _survivors_of_other_gates(results), workspace, args.by)
    try:
        KeyLoop(session, terminal).run()
    finally:
        _sum_up(session, terminal)
        for result in results:
            for file in result.changed_files:
                terminal.say(
                    f"Not shown: {file} has changed since the result. Run `mutagate run {result.port.name}` again."
                )
    return 0


def _results_to_review(workspace: Workspace, ports: list[Port], args: Namespace) -> list[StoredResult]:
    """A gate that has no result is skipped, unless it was named."""
    if args.record and not args.gates:
        judged = {gate.name for gate in RunStore(workspace).read(args.record).gates if gate.has_verdict}
        ports = [port for port in ports if port.name in judged]
    results = []
    for port in ports:
        result = StoredResult(port, args.record)
        if args.gates or result.exists:
            results.append(result)
    if not results:
        raise MutagateError(
            Code.NO_RESULT, "no gate has a result yet. Run `mutagate run`, or give a record with --from."
        )
    return results


def _survivors_of_other_gates(results: list[StoredResult]) -> list[ReviewItem]:
    under_review = {result.port.name for result in results}
    items = []
    for name, other in Siblings(results[0]).other_results.items():
        if name not in under_review:
            with contextlib.suppress(MutagateError):  # that gate's own review says what is wrong with it
                items += survivors_to_review(other)
    return items


def _sum_up(session: ReviewSession, terminal: Terminal) -> None:
    if not session.items:
        terminal.say("Nothing to review.")
        return
    outcomes = {item: outcome for item, outcome in session.outcomes().items() if item in session.items}
    counts = [f"{number} {outcome}" for outcome, number in Counter(outcomes.values()).items()]
    counts.append(f"{len(session.items) - len(outcomes)} left.")
    terminal.say()
    terminal.say(f"Of {pluralize(len(session.items), 'mutant')}: {', '.join(counts)}")
    if siblings := len(session.outcomes()) - len(outcomes):
        terminal.say(f"Also decided: {pluralize(siblings, 'sibling')} in other gates.")
    for item, outcome in outcomes.items():
        if outcome is ReviewOutcome.NEEDS_TEST:
            terminal.say(f"  needs a test: {item.record.location}  {item.mutant.id}")
