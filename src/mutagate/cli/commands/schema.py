"""`schema`."""

import json
from argparse import Namespace

from mutagate.actions.schemas import json_schema
from mutagate.cli.terminal import Terminal


def schema(args: Namespace, terminal: Terminal) -> int:
    terminal.write(json.dumps(json_schema(args.kind), indent=2) + "\n")
    return 0
