"""Using files and pipes while a test may have replaced `open`, `os` or the whole file system with a fake."""

from __future__ import annotations

import posix

_CHUNK_BYTES = 1 << 20
_MOST_LINKS = 40


def read_bytes(path: str) -> bytes:
    descriptor = posix.open(path, posix.O_RDONLY)
    try:
        return b"".join(iter(lambda: posix.read(descriptor, _CHUNK_BYTES), b""))
    finally:
        posix.close(descriptor)


def append_bytes(path: str, data: bytes) -> None:
    descriptor = posix.open(path, posix.O_WRONLY | posix.O_CREAT | posix.O_APPEND, 0o600)
    try:
        write_all(descriptor, data)
    finally:
        posix.close(descriptor)


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[posix.write(descriptor, data) :]


def exists(path: str) -> bool:
    return posix.access(path, posix.F_OK)


def real_path(path: str, links_left: int = _MOST_LINKS) -> str:
    resolved = "" if path.startswith("/") else posix.getcwd().rstrip("/")
    for name in path.split("/"):
        if name == "..":
            resolved = resolved.rpartition("/")[0]
        elif name not in ("", "."):
            resolved = _follow(resolved, name, links_left)
    return resolved


def _follow(folder: str, name: str, links_left: int) -> str:
    try:
        target = posix.readlink(f"{folder}/{name}") if links_left else None
    except (OSError, ValueError):
        target = None
    if target is None:
        return f"{folder}/{name}"
    return real_path(target if target.startswith("/") else f"{folder}/{target}", links_left - 1)
