"""`lint`."""

from argparse import Namespace

from mutagate.actions.lint import lint_gates
from mutagate.cli.terminal import Terminal
from mutagate.project.workspace import Workspace
from mutagate.record.answers import Linted
from mutagate.system.text import pluralize


def lint(args: Namespace, terminal: Terminal) -> int:
    result = lint_gates(Workspace.find(), args.gates)
    terminal.answer(Linted(result.problems))
    if not result.problems:
        terminal.say("No problems.")
        return 0
    for problem in result.problems:
        terminal.say(problem)
    terminal.say(f"{pluralize(len(result.problems), 'problem')}.")
    return 2 if result.has_unreadable_file else 1
