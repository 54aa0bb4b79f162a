"""`compare`: what changed between two runs, by mutant id and by cell."""

from argparse import Namespace

import msgspec
from msgspec import Struct

from mutagate.cli.terminal import Terminal
from mutagate.project.workspace import Workspace
from mutagate.record.schema import GateRecord, MutantRecord
from mutagate.record.store import RunStore, read_record
from mutagate.render import labels

_UNDETECTED = ("unexcused", "excused", "debt")


class CellChange(Struct):
    scenario: str
    port: str
    server: str | None
    before: str | None
    after: str | None


class Comparison(Struct):
    name: str
    comparable: bool  # false if either run has no result for the gate
    partial: bool  # then a mutant may be added or removed only because of what the runs covered
    newly_surviving: list[MutantRecord] = []
    newly_killed: list[MutantRecord] = []
    added: list[MutantRecord] = []
    removed: list[MutantRecord] = []
    cells: list[CellChange] = []


def compare(args: Namespace, terminal: Terminal) -> int:
    store = RunStore(Workspace.find(args.output_dir))
    old, new = ({gate.name: gate for gate in read_record(store.path_of(run)).gates} for run in (args.old, args.new))
    results = [_compared(name, old.get(name), new.get(name)) for name in old | new]
    if args.format == "json":
        terminal.write(msgspec.json.encode({"gates": results}).decode() + "\n")
        return 0
    for result in results:
        kinds = {
            kind.replace("_", " "): getattr(result, kind)
            for kind in ("newly_surviving", "newly_killed", "added", "removed")
        }
        if not result.comparable:
            said = "not compared, as one of the runs has no result for it"
        elif new[result.name].cells:
            said = f"{len(result.cells)} of {len(new[result.name].cells)} cells changed"
        else:
            said = ", ".join(f"{len(mutants)} {kind}" for kind, mutants in kinds.items()) + (
                " (a run is partial)" * result.partial
            )
        terminal.say((f"{result.name}: ", "bold"), said)
        for kind, mutants in kinds.items():
            for mutant in mutants:
                terminal.say(
                    f"  {kind}: {mutant.location}  ",
                    (mutant.id, "yellow"),
                    f"  {labels.change(mutant)}  {mutant.status}",
                )
        for cell in result.cells:
            label = " → ".join(filter(None, (cell.port, cell.server)))
            terminal.say(f"  {cell.scenario}, {label}: was {cell.before or 'absent'}, is {cell.after or 'absent'}")
    return 0


def _compared(name: str, old: GateRecord | None, new: GateRecord | None) -> Comparison:
    if old is None or new is None or not (old.complete and new.complete):
        return Comparison(name, comparable=False, partial=False)
    result = Comparison(name, comparable=True, partial=bool(old.partial or new.partial))
    before, after = ({mutant.id: mutant for mutant in gate.mutants} for gate in (old, new))
    result.removed = [mutant for mutant in old.mutants if mutant.id not in after]
    for mutant in new.mutants:
        if mutant.id not in before:
            result.added.append(mutant)
        elif mutant.verdict in _UNDETECTED and before[mutant.id].verdict not in _UNDETECTED:
            result.newly_surviving.append(mutant)
        elif mutant.verdict == "detected" and before[mutant.id].verdict != "detected":
            result.newly_killed.append(mutant)
    was, now = ({(cell.scenario, cell.port, cell.server): cell.status for cell in gate.cells} for gate in (old, new))
    result.cells = [CellChange(*key, was.get(key), now.get(key)) for key in was | now if was.get(key) != now.get(key)]
    return result
