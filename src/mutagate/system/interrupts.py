"""Stopping on a signal."""

import contextlib
import math
import signal
import threading
from collections.abc import Iterator
from types import FrameType

from mutagate.system.process import posix

_received = threading.Event()


@contextlib.contextmanager
def signals_interrupt() -> Iterator[None]:
    """Makes a signal unwind the stack like Ctrl-C, so that tools are stopped and folders put back."""
    _received.clear()
    old_handlers = {}
    for number in posix.stop_signals():
        if signal.getsignal(number) != signal.SIG_IGN:
            old_handlers[number] = signal.signal(number, _interrupt)
    try:
        yield
        raise_if_interrupted()
    finally:
        _received.clear()
        for number, handler in old_handlers.items():
            signal.signal(number, handler)


def raise_if_interrupted() -> None:
    """Python drops an exception that is raised in a finalizer, as happens during imports, so it is raised again."""
    if _received.is_set():
        raise KeyboardInterrupt


def _interrupt(number: int, frame: FrameType | None) -> None:
    _received.set()
    raise KeyboardInterrupt


class TimeIsUp(KeyboardInterrupt):
    """Unwinds the stack as Ctrl-C does."""


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises TimeIsUp inside the block when the time is up."""
    if seconds == math.inf:
        yield
        return
    with posix.alarm(seconds, TimeIsUp):
        yield
