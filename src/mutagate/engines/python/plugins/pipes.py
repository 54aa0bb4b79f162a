"""The lines of JSON that mutagate exchanges with a server, and with its fork while there is one."""

from __future__ import annotations

import json
import os
import posix
from typing import Any

from .unpatched import write_all

_CHUNK_BYTES = 65536


class Pipes:
    """Creating it takes the standard input and output away from the tests."""

    def __init__(self) -> None:
        self._requests = os.dup(0)
        self._answers = os.dup(1)
        self._unread = b""
        with open(os.devnull, "r+b") as null:
            os.dup2(null.fileno(), 0)
            os.dup2(null.fileno(), 1)

    def read(self) -> Any:
        """None at the end."""
        while b"\n" not in self._unread:
            chunk = posix.read(self._requests, _CHUNK_BYTES)
            if not chunk:
                return None
            self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return json.loads(line)

    def write(self, **fields: object) -> None:
        write_all(self._answers, f"{json.dumps(fields)}\n".encode())
