"""`compare`."""

from argparse import Namespace

from mutagate.cli.terminal import Terminal
from mutagate.project.workspace import Workspace
from mutagate.record.answers import Compared
from mutagate.record.compare import Comparison, compare_runs
from mutagate.record.store import RunStore
from mutagate.render import labels


def compare(args: Namespace, terminal: Terminal) -> int:
    store = RunStore(Workspace.find(args.output_dir))
    old, new = store.read(args.old), store.read(args.new)
    comparisons = compare_runs(old, new)
    terminal.answer(Compared(comparisons))
    cell_counts = {gate.name: len(gate.cells) for gate in new.gates}
    for comparison in comparisons:
        if not comparison.comparable:
            terminal.say((f"{comparison.name}: ", "bold"), "not compared, as one of the runs has no result for it")
        elif cell_counts[comparison.name]:
            _show_cells(comparison, cell_counts[comparison.name], terminal)
        else:
            _show_mutants(comparison, terminal)
    return 0


def _show_cells(comparison: Comparison, total: int, terminal: Terminal) -> None:
    terminal.say((f"{comparison.name}: ", "bold"), f"{len(comparison.cells)} of {total} cells changed")
    for cell in comparison.cells:
        label = " → ".join(filter(None, (cell.port, cell.server)))
        terminal.say(f"  {cell.scenario}, {label}: was {cell.before or 'absent'}, is {cell.after or 'absent'}")


def _show_mutants(comparison: Comparison, terminal: Terminal) -> None:
    by_change = {
        "newly surviving": comparison.newly_surviving,
        "newly killed": comparison.newly_killed,
        "added": comparison.added,
        "removed": comparison.removed,
    }
    summary = ", ".join(f"{len(mutants)} {change}" for change, mutants in by_change.items())
    if comparison.partial:
        summary += " (a run is partial)"
    terminal.say((f"{comparison.name}: ", "bold"), summary)
    for change, mutants in by_change.items():
        for mutant in mutants:
            edit = labels.change(mutant)
            terminal.say(f"  {change}: {mutant.location}  ", (mutant.id, "yellow"), f"  {edit}  {mutant.status}")
