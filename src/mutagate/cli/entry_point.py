"""The entry point, and the one place where an error becomes a sentence and an exit code."""

import gc
import importlib
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from mutagate.cli.arguments import build_parser
from mutagate.system.interrupts import signals_interrupt

INTERRUPTED = 130
PIPE_CLOSED = 141
NO_VERDICT = 2


_LIST_ARGUMENTS = ("ids", "gates", "records")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        with signals_interrupt():
            return _run_command(_parse(argv))
    except KeyboardInterrupt:
        return INTERRUPTED


def _parse(argv: Sequence[str] | None) -> Namespace:
    parser = build_parser()
    args, extra = parser.parse_known_args(argv)
    # argparse stops filling a list of positionals at the first option, as in `approve go --reason R ID`.
    if not any(word.startswith("-") for word in extra):
        for name in _LIST_ARGUMENTS:
            if hasattr(args, name):
                getattr(args, name).extend(extra)
                return args
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    return args


def _run_command(args: Namespace) -> int:
    # A large report is millions of objects; at the default threshold, collecting takes longer than judging.
    gc.set_threshold(200_000)
    # Imported here, so that `--help` is quick.
    from mutagate.cli.terminal import Terminal
    from mutagate.system.errors import MutagateError, internal_error

    terminal = Terminal(wants_json=getattr(args, "format", None) == "json")
    try:
        module, function = args.handler.split(".")
        handler = getattr(importlib.import_module(f"mutagate.cli.commands.{module}"), function)
        return int(handler(args, terminal))
    except KeyboardInterrupt:
        terminal.warn("mutagate: interrupted.")
        raise
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it ends
        return PIPE_CLOSED
    except (MutagateError, OSError) as error:
        terminal.fail(error)
    except Exception as error:
        import tempfile
        import traceback

        with tempfile.NamedTemporaryFile("w", prefix="mutagate-", suffix=".log", delete=False) as log:
            traceback.print_exc(file=log)
        terminal.fail(internal_error(error, log.name))
    return NO_VERDICT
