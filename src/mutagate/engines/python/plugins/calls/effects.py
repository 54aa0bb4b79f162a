"""Telling from Python's audit events that a call reaches outside its process."""

from __future__ import annotations

import os
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_STARTS_A_PROCESS = ("subprocess.", "os.system", "os.exec", "os.fork", "os.spawn", "os.posix_spawn", "os.kill", "pty.")
_USES_THE_NETWORK = ("socket.", "urllib.Request", "webbrowser.", "syslog.")
_CHANGES_FILES = (
    *("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.link", "os.symlink", "os.truncate", "os.utime"),
    *("os.chmod", "os.chown", "os.chflags", "os.setxattr", "os.removexattr", "shutil.", "tempfile.", "sqlite3."),
)


def effect_of(event: str, arguments: tuple[Any, ...]) -> str | None:
    if event.startswith(_STARTS_A_PROCESS):
        return "it starts or ends a process"
    if event.startswith(_USES_THE_NETWORK):
        return "it uses the network"
    if event.startswith(_CHANGES_FILES) or (event == "open" and arguments[2] & _WRITING):
        return "it writes files"
    if event.startswith(("ctypes.dlopen", "ctypes.dlsym")):
        return "it calls native code"
    return None
