"""`init`."""

from argparse import Namespace

from mutagate.actions.init import WORKFLOWS, init_repository
from mutagate.cli.terminal import Terminal


def init(args: Namespace, terminal: Terminal) -> int:
    for file in init_repository(args.ci):
        if file.is_new:
            terminal.say(("wrote ", "green"), file.path)
        else:
            terminal.say(("kept  ", "yellow"), file.path)
        if file.missing_text:
            terminal.say("  Add these lines to it:")
            for text in file.missing_text.splitlines():
                terminal.say(f"    {text}")
    if args.ci:
        terminal.say(
            "Set the CI variable MUTAGATE_SOURCE to what pip installs mutagate from, such as its git+https URL."
        )
    if args.ci == "gitlab":
        terminal.say(f"Add `include: {WORKFLOWS['gitlab']}` to .gitlab-ci.yml.")
    terminal.say(
        "Next: `mutagate doctor`, `mutagate run`, and `mutagate baseline GATE` to adopt today's survivors as debt."
    )
    return 0
