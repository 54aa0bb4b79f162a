"""Forking, and the server's side of it: waiting for the fork, and stopping it on an interrupt."""

from __future__ import annotations

import contextlib
import mmap
import os
import signal
from typing import Any

from .inheritance import file_positions

_GRACE_SECONDS = 2
_MOST_ID_BYTES = 1 << 16


class CurrentTest:
    """Memory that a fork shares with its server, which can so name the test in which the fork died."""

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _MOST_ID_BYTES)

    def set(self, test: str | None) -> None:
        """The empty name stands for the start-up, and None for the time between trials."""
        text = b"-" if test is None else b"+" + test.encode(errors="replace")[: _MOST_ID_BYTES - 2]
        self._memory[: len(text) + 1] = text + b"\0"

    def get(self) -> str | None:
        text = self._memory[: self._memory.find(b"\0", 0)]
        return None if text == b"-" else text[1:].decode(errors="replace")


class Forks:
    """One at a time."""

    def __init__(self) -> None:
        self.current_test = CurrentTest()
        self._positions = file_positions()
        self._pid = 0
        self._plain_handlers = {
            signal.SIGINT: signal.signal(signal.SIGINT, self._interrupt),
            signal.SIGALRM: signal.signal(signal.SIGALRM, self._kill),
        }
        if self._plain_handlers[signal.SIGINT] == signal.SIG_IGN:  # as a shell leaves it for a job in the background
            self._plain_handlers[signal.SIGINT] = signal.default_int_handler

    def start(self) -> bool:
        """True in the fork."""
        for descriptor, position in self._positions.items():
            os.lseek(descriptor, position, os.SEEK_SET)
        self.current_test.set("")
        self._pid = os.fork()
        if self._pid == 0:
            os.setpgid(0, 0)
            for number, handler in self._plain_handlers.items():
                signal.signal(number, handler)
        return self._pid == 0

    def wait(self) -> dict[str, Any]:
        """Returns when the fork and all that it started have ended, with the answer to a trial that it died in."""
        _, status = os.waitpid(self._pid, 0)
        signal.alarm(0)
        self._kill()
        self._pid = 0
        test = self.current_test.get()
        if test is None:
            return {"ending": "missing"}
        exit_code = os.waitstatus_to_exitcode(status)
        return {"ending": {0: "passed", -signal.SIGPROF: "deadline"}.get(exit_code, "failed"), "test": test}

    def _interrupt(self, *_: object) -> None:
        """The fork gets a moment to tear its fixtures down."""
        if self._pid:
            self._signal(signal.SIGINT)
            signal.alarm(_GRACE_SECONDS)

    def _kill(self, *_: object) -> None:
        if self._pid:
            self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, number)
