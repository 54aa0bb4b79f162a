"""All of our POSIX calls: pipes, process groups, signals and the terminal. On Windows each raises a clear error."""

import contextlib
import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

from mutagate.system.errors import Code, Unsupported
from mutagate.system.files import MIB
from mutagate.system.process.limits import StopReason

Child = subprocess.Popen[bytes]

MAX_OUTPUT_BYTES = 32 * MIB
TAIL_BYTES = 64 * 1024
_POLL_SECONDS = 0.05
_FIRST_CHECK_SECONDS = 0.25  # most test runs are over by then
_GRACE_SECONDS = 3


class OutputBuffer:
    """The start and the end of a stream of any length."""

    def __init__(self, listener: Callable[[str], None] | None) -> None:
        self._head = bytearray()
        self._tail = b""
        self._listener = listener

    def add(self, chunk: bytes) -> None:
        if len(self._head) >= MAX_OUTPUT_BYTES:
            self._tail = (self._tail + chunk)[-TAIL_BYTES:]
            return
        self._head += chunk
        if self._listener:
            self._listener(chunk.decode(errors="replace"))

    def text(self) -> str:
        data = self._head
        if self._tail:
            data = data + b"\n[output cut]\n" + self._tail
        return data.decode(errors="replace")


def read_until_exit(
    child: Child, buffers: dict[int, OutputBuffer], check_limits: Callable[[], StopReason | None]
) -> StopReason | None:
    """Fills the buffer of each file descriptor until the child exits, or `check_limits` gives a reason to stop."""
    if sys.platform == "win32":
        raise _needs_wsl()
    next_check = time.monotonic() + _FIRST_CHECK_SECONDS
    with selectors.PollSelector() as selector:  # unlike epoll, it costs no system calls to set up
        for descriptor in buffers:
            selector.register(descriptor, selectors.EVENT_READ)
        while True:
            if selector.get_map():
                _read_ready_pipes(selector, buffers, _POLL_SECONDS)
            if not selector.get_map() and _exits_within(child, _POLL_SECONDS):
                return None
            if time.monotonic() < next_check:
                continue
            next_check = time.monotonic() + _POLL_SECONDS
            if child.poll() is not None:  # a grandchild holds the pipes open
                _read_ready_pipes(selector, buffers, 0, size=MIB)  # one read takes all that a pipe can buffer
                return None
            if reason := check_limits():
                return reason


def require_posix() -> None:
    if sys.platform == "win32":
        raise _needs_wsl()


def stop_signals() -> list[signal.Signals]:
    if sys.platform == "win32":
        return [signal.SIGINT, signal.SIGTERM]
    return [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


def make_non_blocking(descriptor: int) -> None:
    if sys.platform == "win32":
        raise _needs_wsl()
    os.set_blocking(descriptor, False)


def read_key(descriptor: int) -> bytes:
    if sys.platform == "win32":
        raise _needs_wsl()
    import termios
    import tty

    before = termios.tcgetattr(descriptor)
    try:
        tty.setcbreak(descriptor, termios.TCSANOW)
        return os.read(descriptor, 1)
    finally:
        termios.tcsetattr(descriptor, termios.TCSANOW, before)


def stop_group(child: Child) -> None:
    """A test runner tears its fixtures down on an interrupt, which it does not on any other signal."""
    if sys.platform == "win32":
        raise _needs_wsl()
    try:
        for number, seconds in ((signal.SIGINT, _GRACE_SECONDS), (signal.SIGTERM, 1)):
            if child.poll() is None:
                _signal_group(child, number)
                _exits_within(child, seconds)
    finally:
        _signal_group(child, signal.SIGKILL)


def interrupt(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGINT)


def available_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _read_ready_pipes(
    selector: selectors.BaseSelector, buffers: dict[int, OutputBuffer], wait: float, size: int = TAIL_BYTES
) -> None:
    for key, _ in selector.select(wait):
        if chunk := os.read(key.fd, size):
            buffers[key.fd].add(chunk)
        else:
            selector.unregister(key.fd)


def _exits_within(child: Child, seconds: float) -> bool:
    try:
        child.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True


def _signal_group(child: Child, number: int) -> None:
    if sys.platform == "win32":
        raise _needs_wsl()
    # macOS answers EPERM for a group of zombies.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)


@contextlib.contextmanager
def alarm(seconds: float, error: type[BaseException]) -> Iterator[None]:
    """Raises the error in the main thread if the block takes longer than this."""
    if sys.platform == "win32":
        raise _needs_wsl()

    def ring(*_: object) -> None:
        raise error

    old_handler = signal.signal(signal.SIGALRM, ring)
    old_timer = signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.001))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *old_timer)
        signal.signal(signal.SIGALRM, old_handler)


def _needs_wsl() -> Unsupported:
    return Unsupported(Code.UNSUPPORTED_OPTION, "this command does not work on Windows itself. Run it in WSL.")
