"""Talking to a running process: one line out, one line back, and never a wait without end."""

import os
import selectors
import threading
import time
from collections.abc import Callable

from mutagate.system.files import MIB
from mutagate.system.process import posix

_MOST_ANSWER_BYTES = 32 * MIB
_CHUNK_BYTES = 64 * 1024
_POLL_SECONDS = 0.05
_STDERR_WAIT_SECONDS = 2


class LineChannel:
    """The pipes of a process that answers each line of its input with one line."""

    def __init__(self, child: posix.Child, check_cancelled: Callable[[], None]) -> None:
        stdin, stdout, stderr = child.stdin, child.stdout, child.stderr
        assert stdin and stdout and stderr
        self._stdin = stdin
        self._stdout = stdout
        self._check_cancelled = check_cancelled
        self._unread = bytearray()
        self._stderr = b""
        posix.make_non_blocking(stdin.fileno())
        # A server logs while nobody is asking it anything, and would block on a full pipe.
        self._listener = threading.Thread(target=self._keep_stderr, args=(os.dup(stderr.fileno()),), daemon=True)
        self._listener.start()

    def ask(self, line: str, timeout: float, while_waiting: Callable[[], None] = lambda: None) -> str:
        """Raises EOFError if the command ends first, and TimeoutError if it gives no line in time."""
        unsent = f"{line}\n".encode()
        deadline = time.monotonic() + timeout
        with selectors.DefaultSelector() as selector:
            selector.register(self._stdin, selectors.EVENT_WRITE)
            selector.register(self._stdout, selectors.EVENT_READ)
            while unsent or b"\n" not in self._unread:
                self._check_cancelled()
                if time.monotonic() > deadline or len(self._unread) > _MOST_ANSWER_BYTES:
                    raise TimeoutError
                ready = selector.select(_POLL_SECONDS)
                if not ready:
                    while_waiting()
                for key, _ in ready:
                    if key.fileobj is self._stdout:
                        self._read_some()
                        continue
                    unsent = self._write_some(unsent)
                    if not unsent:
                        selector.unregister(self._stdin)
        answer, _, self._unread = self._unread.partition(b"\n")
        return answer.decode(errors="replace")

    def _write_some(self, data: bytes) -> bytes:
        """Returns what did not fit into the pipe."""
        try:
            written = os.write(self._stdin.fileno(), data)
        except BrokenPipeError:
            raise self._ended() from None
        return data[written:]

    def _read_some(self) -> None:
        chunk = os.read(self._stdout.fileno(), _CHUNK_BYTES)
        if not chunk:
            raise self._ended()
        self._unread += chunk

    @property
    def stderr(self) -> str:
        return self._stderr.decode(errors="replace")

    def _ended(self) -> EOFError:
        self._listener.join(_STDERR_WAIT_SECONDS)
        return EOFError()

    def _keep_stderr(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb", buffering=0) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                self._stderr = (self._stderr + chunk)[-_CHUNK_BYTES:]
