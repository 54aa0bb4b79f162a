"""`init`."""

from argparse import Namespace

from mutagate.actions.init import init_repository
from mutagate.actions.workflow import WORKFLOWS, installed_from
from mutagate.cli.terminal import Terminal
from mutagate.record.answers import Initialized


def init(args: Namespace, terminal: Terminal) -> int:
    created = init_repository(args.ci)
    written = [file.path for file in created if file.is_new]
    terminal.answer(Initialized(written, kept=[file.path for file in created if not file.is_new]))
    for file in created:
        if file.is_new:
            terminal.say(("wrote ", "green"), file.path)
        else:
            terminal.say(("kept  ", "yellow"), file.path)
        if file.missing_text:
            terminal.say("  Add these lines to it:")
            for text in file.missing_text.splitlines():
                terminal.say(f"    {text}")
    if args.ci and not installed_from():
        terminal.say(
            "Put what pip installs mutagate from, such as its git+https URL, at MUTAGATE_SOURCE in the workflow."
        )
    if args.ci == "gitlab":
        terminal.say(f"Add `include: {WORKFLOWS['gitlab']}` to .gitlab-ci.yml.")
    terminal.say(
        "Next: `mutagate doctor`, `mutagate run`, and `mutagate baseline GATE` to adopt today's survivors as debt."
    )
    return 0
