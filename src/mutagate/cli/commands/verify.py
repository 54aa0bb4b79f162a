"""`verify`."""

from argparse import Namespace

from mutagate.actions.verify import DEFAULT_SAMPLE, choose_mutants, verify_mutants
from mutagate.cli.commands.approve import stored_result
from mutagate.cli.run_output import show_run
from mutagate.cli.terminal import Terminal
from mutagate.core.mutant import DETECTED
from mutagate.record.schema import GateRecord, MutantRecord
from mutagate.render import labels
from mutagate.system.text import pluralize


def verify(args: Namespace, terminal: Terminal) -> int:
    result = stored_result(args)
    sample = args.sample
    if sample is None and not args.all:
        sample = 0 if args.ids else DEFAULT_SAMPLE
    verification = verify_mutants(result, choose_mutants(result, args.ids, sample), terminal.progress)
    [gate] = verification.saved.record.gates
    if args.format == "json" or not gate.complete:
        show_run(verification.saved, args.format, terminal)
    else:
        _show(verification.checked, gate, terminal)
    if not gate.complete:
        return 2
    return int(any(mutant.check == "overturned" for mutant in verification.checked))


def _show(mutants: list[MutantRecord], gate: GateRecord, terminal: Terminal) -> None:
    for mutant in mutants:
        place = (f"{mutant.location}  ", "bold"), (mutant.id, "yellow"), f"  {labels.change(mutant)}  "
        if mutant.check == "overturned":
            terminal.say(*place, (f"{mutant.status}, not {mutant.tool_status}", "red"))
        elif mutant.check is None:
            terminal.say(*place, ("not checked, as the tests gave no clear answer", "dim"))
    for note in gate.notes:
        terminal.say(("note ", "dim"), note)
    checked = [mutant for mutant in mutants if mutant.check]
    wrong = [mutant for mutant in checked if mutant.check == "overturned"]
    summary = f"The run was wrong in {len(wrong)} of {pluralize(len(checked), 'checked verdict')}"
    if wrong:
        false_kills = sum(mutant.tool_status in DETECTED for mutant in wrong)
        summary += f" ({len(wrong) / len(checked):.1%}); it had called {false_kills} of them detected"
    terminal.say(f"{summary}.")
    terminal.say(f"{gate.name} is now `{gate.status}`: {labels.summary_line(gate)}")
