"""What a fork cannot inherit safely: it loses threads, and shares descriptors and files with all other forks."""

from __future__ import annotations

import contextlib
import os
import posix
import stat
import sys
import threading
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_EFFECTS = frozenset(
    [
        "os.mkdir",
        "os.remove",
        "os.rename",
        "os.rmdir",
        "os.link",
        "os.symlink",
        "os.chmod",
        "os.truncate",
        "subprocess.Popen",
        "os.system",
        "os.fork",
        "os.posix_spawn",
        "socket.bind",
        "socket.connect",
    ]
)


def open_descriptors() -> dict[int, os.stat_result]:
    descriptors = {}
    for name in posix.listdir("/dev/fd"):
        with contextlib.suppress(OSError):  # that of the listing itself
            descriptors[int(name)] = posix.fstat(int(name))
    return descriptors


def file_positions() -> dict[int, int]:
    """Forks share them, so they are set back before each."""
    positions = {}
    for descriptor, status in open_descriptors().items():
        if stat.S_ISREG(status.st_mode):
            positions[descriptor] = posix.lseek(descriptor, 0, os.SEEK_CUR)
    return positions


class Footprint:
    """Tells whether code has left anything outside the memory of its process."""

    def __init__(self, cache_folder: str) -> None:
        self._cache_folder = cache_folder
        self._effects = 0
        self._inherited = {status.st_ino for status in open_descriptors().values()}
        sys.addaudithook(self._on_event)

    def state(self) -> object:
        """It is the same after code that left nothing."""
        return self._effects, threading.active_count(), set(open_descriptors())

    def has_threads_or_connections(self) -> bool:
        for status in open_descriptors().values():
            is_file = stat.S_ISREG(status.st_mode) or stat.S_ISCHR(status.st_mode) or stat.S_ISDIR(status.st_mode)
            if not is_file and status.st_ino not in self._inherited:
                return True
        return threading.active_count() > 1

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        is_effect = event in _EFFECTS or (event == "open" and args[2] & _WRITING)
        if is_effect and not (isinstance(args[0], str) and args[0].startswith(self._cache_folder)):
            self._effects += 1
