"""Watching a running process for its deadline and its use of memory."""

import contextlib
import time
from typing import Literal

StopReason = Literal["deadline", "memory"]

_SECONDS_BETWEEN_SEARCHES = 0.5  # finding a process's descendants reads the entry of every process on the machine


class LimitWatch:
    """The memory that counts is that of the process and of all that it has started."""

    def __init__(self, pid: int, seconds: float, memory: int | None) -> None:
        self.peak_bytes = 0
        self._pid = pid
        self._deadline = time.monotonic() + seconds
        self._memory = memory
        self._pids: list[int] = []
        self._next_search = 0.0

    def exceeded(self) -> StopReason | None:
        if time.monotonic() > self._deadline:
            return "deadline"
        if self._memory is None:
            return None
        self.peak_bytes = max(self.peak_bytes, self._resident_bytes())
        return "memory" if self.peak_bytes > self._memory else None

    def _resident_bytes(self) -> int:
        import psutil

        if time.monotonic() >= self._next_search:
            self._next_search = time.monotonic() + _SECONDS_BETWEEN_SEARCHES
            with contextlib.suppress(psutil.Error):
                self._pids = [self._pid, *(child.pid for child in psutil.Process(self._pid).children(recursive=True))]
        total = 0
        for pid in self._pids:
            with contextlib.suppress(psutil.Error):
                total += psutil.Process(pid).memory_info().rss
        return total
