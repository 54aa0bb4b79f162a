"""`show`."""

from argparse import Namespace

from mutagate.actions.load import load_ports
from mutagate.actions.show import show_mutant
from mutagate.actions.stored_result import StoredResult
from mutagate.cli.terminal import Terminal
from mutagate.project.workspace import Workspace
from mutagate.render import labels
from mutagate.render.text import diff, line, quoted

_MOST_TESTS = 20


def show(args: Namespace, terminal: Terminal) -> int:
    ports = load_ports(Workspace.find(args.output_dir), [args.gate] if args.gate else [])
    shown = show_mutant([StoredResult(port, args.record) for port in ports], args.id)
    terminal.answer(shown)
    mutant = shown.mutant
    terminal.say((mutant.location, "bold"), f"  {mutant.scope}  {mutant.mutator}  ", (mutant.id, "yellow"))
    terminal.say(f"{shown.gate}: {labels.outcome(mutant)}")
    if shown.cause:
        terminal.say(shown.cause)
    if shown.function:
        terminal.show(line(("  │ ", "dim"), text) for text in shown.function.splitlines())
    if mutant.before:
        terminal.show(diff(mutant.before, mutant.after, indent="  "))
    for other in shown.same_cause:
        terminal.say(("same cause ", "dim"), f"{other.location}  ", (other.id, "yellow"), f"  {labels.change(other)}")
    for test in mutant.covered_by[:_MOST_TESTS]:
        terminal.say(("reached by ", "dim"), test)
    if len(mutant.covered_by) > _MOST_TESTS:
        terminal.say((f"and by {len(mutant.covered_by) - _MOST_TESTS} more, which --format json lists", "dim"))
    for evidence in labels.evidence(mutant):
        terminal.say((evidence, "cyan"))
    if shown.entry:
        terminal.show(quoted(f"entry ({shown.entry.kind}, {shown.entry.state}): {shown.entry.reason}", ""))
    for command in shown.next_commands:
        terminal.say(("next: ", "dim"), command)
    return 0
