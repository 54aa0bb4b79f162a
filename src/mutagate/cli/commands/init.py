"""`init`."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator

from mutagate.actions.doctor import examine_port
from mutagate.actions.init.files import InitFile, find_workspace, write_files
from mutagate.actions.init.install import missing_steps, run_steps, shell_text
from mutagate.actions.load import load_ports
from mutagate.actions.workflow import WORKFLOWS, installed_from
from mutagate.adapters.detection import InstallStep
from mutagate.cli.terminal import Terminal
from mutagate.mutation.outside_sources import note_on_sources_outside
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.record.answers import Initialized
from mutagate.render.text import quoted
from mutagate.system.errors import MutagateError, explain


def init(args: Namespace, terminal: Terminal) -> int:
    workspace = find_workspace()
    created, notes = write_files(workspace, args.ci, [folder.resolve() for folder in args.folders])
    ports = load_ports(workspace, [])
    for port in ports:
        if outside := note_on_sources_outside(port, ports):
            notes.append(f"{port.name}: {outside}")
    answer = Initialized(
        written=[file.path for file in created if file.is_new],
        kept=[file.path for file in created if not file.is_new],
        notes=notes,
    )
    _show_files(created, args.ci, terminal)
    for note in notes:
        first_line, *quotation = note.split("\n")
        terminal.say(("note  ", "yellow"), first_line)
        for text in quotation:
            terminal.say(("      │ ", "dim"), text)

    steps = []
    for port in ports:
        with _noting_problem(port, answer, terminal):
            steps += missing_steps(port)
    commands = list(dict.fromkeys(shell_text(step, workspace) for step in steps))
    _announce(commands, steps, workspace, terminal, will_run=args.install)
    if not args.install:
        answer.commands_to_run = commands
        terminal.answer(answer)
        terminal.say("Next: `mutagate init --install`, which also runs each port's tests once, and `mutagate run`.")
        return 0

    answer.problems.clear()
    _install(ports, answer, terminal)
    terminal.answer(answer)
    if answer.problems:
        return 2
    terminal.say(f"Next: `mutagate run --since {workspace.git.default_branch()}` on a branch, or `mutagate run`.")
    return 0


def _show_files(created: list[InitFile], ci: str | None, terminal: Terminal) -> None:
    for file in created:
        if file.is_new:
            terminal.say(("wrote ", "green"), file.path)
        else:
            terminal.say(("kept  ", "yellow"), file.path)
        if file.missing_text:
            terminal.say("  Add these lines to it:")
            for text in file.missing_text.splitlines():
                terminal.say(f"    {text}")
    if ci and not installed_from():
        terminal.say(
            "Put what pip installs mutagate from, such as its git+https URL, at MUTAGATE_SOURCE in the workflow."
        )
    if ci == "gitlab":
        terminal.say(f"Add `include: {WORKFLOWS['gitlab']}` to .gitlab-ci.yml.")


def _announce(
    commands: list[str], steps: list[InstallStep], workspace: Workspace, terminal: Terminal, *, will_run: bool
) -> None:
    if not commands:
        return
    terminal.say("Installing:" if will_run else "Still to install:")
    for command in commands:
        terminal.say(f"  {command}")
    if changed := sorted({workspace.relative(path) for step in steps for path in step.changes}):
        terminal.say(f"That changes {', '.join(changed)}.")


def _install(ports: list[Port], answer: Initialized, terminal: Terminal) -> None:
    """All tools come first, since the gates of a workspace share one lock file."""
    installed = []
    for port in ports:
        with _noting_problem(port, answer, terminal), terminal.progress(port.name) as progress:
            run_steps(port, progress)
            installed.append(port)
    for port in installed:
        with _noting_problem(port, answer, terminal):
            with terminal.progress(port.name) as progress:
                summary = examine_port(port.reread(), progress, may_install=True)
            terminal.say((f"{port.name}: ", "bold"), ("ok", "green"), f", {summary}")


@contextlib.contextmanager
def _noting_problem(port: Port, answer: Initialized, terminal: Terminal) -> Iterator[None]:
    """One port's problem does not keep the others from being set up."""
    try:
        yield
    except (MutagateError, OSError) as error:
        answer.problems.append(f"{port.name}: {explain(error)}")
        terminal.show(quoted(answer.problems[-1], "", "red"))
