"""Noticing when a test acts on the world outside its own process."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_CHANGES_A_PATH = frozenset({"open", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "sqlite3.connect"})
_REACHES_OUT = frozenset(
    {"subprocess.Popen", "os.system", "os.fork", "os.posix_spawn", "socket.bind", "socket.connect"}
)
# These talk to their databases from C, which Python cannot see.
_DATABASE_DRIVERS = ("psycopg", "psycopg2", "MySQLdb", "pyodbc", "oracledb", "cx_Oracle", "pymssql", "duckdb")


class SideEffects:
    """Counts effects through Python's audit events. Each worker has a temporary folder of its own."""

    def __init__(self, temp_folder: str, cache_folder: str) -> None:
        self.count = 0
        self.shared_count = 0  # of the effects that another worker could notice
        self.on_created: Callable[[str], None] = lambda _: None
        self.on_read: Callable[[str], None] | None = None
        self._temp_folder = temp_folder
        self._cache_folder = cache_folder
        sys.addaudithook(self._on_event)

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if self.on_read and event == "open" and isinstance(args[0], (str, os.PathLike)):
            self.on_read(os.path.abspath(os.fsdecode(args[0])))
        if event in _REACHES_OUT:
            self.count += 1
            self.shared_count += 1
        elif event in _CHANGES_A_PATH and (path := _changed_path(event, args)):
            if path.startswith((self._cache_folder, os.devnull)):
                return
            self.count += 1
            if not path.startswith(self._temp_folder):
                self.shared_count += 1
            if not os.path.lexists(path):
                self.on_created(path)


def uses_a_database_driver() -> bool:
    return any(name in sys.modules for name in _DATABASE_DRIVERS)


def _changed_path(event: str, args: tuple[Any, ...]) -> str | None:
    if not isinstance(args[0], (str, bytes, os.PathLike)):  # a file descriptor
        return None
    path = os.fsdecode(args[0])
    if event == "open" and not args[2] & _WRITING:
        return None
    if event == "sqlite3.connect" and (not path or "memory" in path):
        return None
    if event.startswith("os.") and args[-1] not in (-1, None):  # relative to an open folder, as in rmtree
        return None
    return os.path.abspath(path)
