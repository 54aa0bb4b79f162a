"""`doctor`."""

from argparse import Namespace

from mutagate.actions.doctor import examine_gate
from mutagate.cli.terminal import Terminal
from mutagate.project.workspace import Workspace
from mutagate.record.answers import Diagnosis, Examined
from mutagate.render.text import quoted
from mutagate.system.errors import MutagateError, explain


def doctor(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find()
    diagnoses = []
    for name in workspace.gate_names(args.gates):
        try:
            diagnoses.append(Diagnosis(name, ok=True, message=examine_gate(workspace, name)))
            terminal.say((f"{name}: ", "bold"), ("ok", "green"), f", {diagnoses[-1].message}")
        except (MutagateError, OSError) as error:
            diagnoses.append(Diagnosis(name, ok=False, message=explain(error)))
            terminal.show(quoted(f"{name}: {explain(error)}", "", "red"))
    terminal.answer(Examined(diagnoses))
    if workspace.git.problem:
        terminal.say(f"Without git there is no --since, and no following of renames: {workspace.git.problem}.")
    return 0 if all(diagnosis.ok for diagnosis in diagnoses) else 2
