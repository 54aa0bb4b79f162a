"""Talking to a running process: one line out, one line back, and never a wait without end."""

import os
import selectors
import threading
import time
from collections.abc import Callable
from typing import IO

from mutagate.system.files import MIB

_MOST_ANSWER_BYTES = 32 * MIB
_CHUNK_BYTES = 64 * 1024
_POLL_SECONDS = 0.05
_LAST_WORDS_SECONDS = 2


class LineChannel:
    def __init__(
        self, stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes], check_cancelled: Callable[[], None]
    ) -> None:
        self._pipes = (stdin, stdout)
        self._check_cancelled = check_cancelled
        self._unread = bytearray()
        self._stderr = b""
        os.set_blocking(stdin.fileno(), False)
        # A server logs while nobody is asking it anything, and would block on a full pipe.
        self._listener = threading.Thread(target=self._keep_stderr, args=(os.dup(stderr.fileno()),), daemon=True)
        self._listener.start()

    def ask(self, line: str, timeout: float) -> str:
        """Raises EOFError if the command ends first, and TimeoutError if it gives no line in time."""
        stdin, stdout = self._pipes
        unsent, deadline = f"{line}\n".encode(), time.monotonic() + timeout
        with selectors.DefaultSelector() as selector:
            selector.register(stdin, selectors.EVENT_WRITE)
            selector.register(stdout, selectors.EVENT_READ)
            while unsent or b"\n" not in self._unread:
                self._check_cancelled()
                if time.monotonic() > deadline or len(self._unread) > _MOST_ANSWER_BYTES:
                    raise TimeoutError
                for key, _ in selector.select(_POLL_SECONDS):
                    if key.fileobj is stdin:
                        try:
                            unsent = unsent[os.write(key.fd, unsent) :]
                        except BrokenPipeError:
                            raise self._ended() from None
                        if not unsent:
                            selector.unregister(stdin)
                    elif chunk := os.read(key.fd, _CHUNK_BYTES):
                        self._unread += chunk
                    else:
                        raise self._ended()
        answer, _, self._unread = self._unread.partition(b"\n")
        return answer.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self._stderr.decode(errors="replace")

    def _ended(self) -> EOFError:
        self._listener.join(_LAST_WORDS_SECONDS)
        return EOFError()

    def _keep_stderr(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb", buffering=0) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                self._stderr = (self._stderr + chunk)[-_CHUNK_BYTES:]
