"""`doctor`."""

from argparse import Namespace

from mutagate.actions.doctor import examine_gate
from mutagate.cli.terminal import Terminal
from mutagate.project.workspace import Workspace
from mutagate.record.answers import Diagnosis, Examined
from mutagate.render.text import quoted
from mutagate.system.errors import MutagateError, NotInstalledYet, explain


def doctor(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find()
    diagnoses = []
    exit_code = 0
    for name in workspace.gate_names(args.gates):
        try:
            with terminal.progress(name) as progress:
                diagnoses.append(Diagnosis(name, ok=True, message=examine_gate(workspace, name, progress)))
            terminal.say((f"{name}: ", "bold"), ("ok", "green"), f", {diagnoses[-1].message}")
        except NotInstalledYet as error:  # no fault, and no proof that a run will work
            diagnoses.append(Diagnosis(name, ok=False, message=str(error)))
            terminal.say((f"{name}: ", "bold"), ("not checked", "yellow"), f", {error}")
        except (MutagateError, OSError) as error:
            diagnoses.append(Diagnosis(name, ok=False, message=explain(error)))
            terminal.show(quoted(f"{name}: {explain(error)}", "", "red"))
            exit_code = 2
    terminal.answer(Examined(diagnoses))
    if workspace.git.problem:
        terminal.say(f"Without git there is no --since, and no following of renames: {workspace.git.problem}.")
    return exit_code
