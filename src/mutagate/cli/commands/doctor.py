"""`doctor`."""

from argparse import Namespace

from mutagate.actions.doctor import examine_gate
from mutagate.cli.terminal import Terminal
from mutagate.project.workspace import Workspace
from mutagate.render.text import quoted
from mutagate.system.errors import MutagateError, explain


def doctor(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find()
    exit_code = 0
    for name in workspace.gate_names(args.gates):
        try:
            terminal.say((f"{name}: ", "bold"), ("ok", "green"), f", {examine_gate(workspace, name)}")
        except (MutagateError, OSError) as error:
            terminal.show(quoted(f"{name}: {explain(error)}", "", "red"))
            exit_code = 2
    if workspace.git.problem:
        terminal.say(f"Without git there is no --since, and no following of renames: {workspace.git.problem}.")
    return exit_code
