"""The entry point, and the one place where an error becomes a sentence and an exit code."""

import gc
import importlib
import signal
from argparse import Namespace
from collections.abc import Sequence

from mutagate.cli.arguments import build_parser

INTERRUPTED = 130
NO_VERDICT = 2


_LIST_ARGUMENTS = ("ids", "gates", "records")


def main(argv: Sequence[str] | None = None) -> int:
    args = _parse(argv)
    # A signal unwinds like Ctrl-C, so that tools are stopped and folders put back.
    old_handlers = {}
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            old_handlers[number] = signal.signal(number, signal.default_int_handler)
    try:
        return _run_command(args)
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        for number, handler in old_handlers.items():
            signal.signal(number, handler)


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
    from mutagate.system.errors import MutagateError, explain, internal_error

    terminal = Terminal()
    try:
        module, function = args.handler.split(".")
        handler = getattr(importlib.import_module(f"mutagate.cli.commands.{module}"), function)
        return int(handler(args, terminal))
    except KeyboardInterrupt:
        terminal.warn("mutagate: interrupted.")
        raise
    except (MutagateError, OSError) as error:
        terminal.warn(f"mutagate: {explain(error)}")
    except Exception as error:
        import tempfile
        import traceback

        with tempfile.NamedTemporaryFile("w", prefix="mutagate-", suffix=".log", delete=False) as log:
            traceback.print_exc(file=log)
        terminal.warn(f"mutagate: {explain(internal_error(error, log.name))}")
    return NO_VERDICT
