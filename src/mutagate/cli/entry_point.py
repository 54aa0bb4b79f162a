"""The entry point, and the one place where an error becomes a sentence and an exit code."""

import gc
import importlib
import signal
from argparse import Namespace
from collections.abc import Sequence

from mutagate.cli.arguments import build_parser

INTERRUPTED = 130
NO_VERDICT = 2


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    args, extra = parser.parse_known_args(argv)
    # argparse stops filling a list of positionals at the first option, as in `approve go --reason R ID`.
    listed = next((getattr(args, name) for name in ("ids", "gates", "records") if hasattr(args, name)), None)
    if extra and (listed is None or any(word.startswith("-") for word in extra)):
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if listed is not None:
        listed += extra
    # A signal unwinds like Ctrl-C, so that tools are stopped and folders put back.
    stops = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in stops}
    try:
        return _guarded(args)
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _guarded(args: Namespace) -> int:
    # A large report is millions of objects; at the default threshold, collecting takes longer than judging.
    gc.set_threshold(200_000)
    from mutagate.cli.terminal import Terminal
    from mutagate.system.errors import MutagateError, explain

    terminal = Terminal()
    try:
        module, function = args.handler.split(".")
        return int(getattr(importlib.import_module(f"mutagate.cli.commands.{module}"), function)(args, terminal))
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
        terminal.warn(f"mutagate: a bug in mutagate ({type(error).__name__}). Please report it, with {log.name}.")
    return NO_VERDICT
