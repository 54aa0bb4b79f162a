"""Noting what runs, in all threads and child processes: the repository's functions, and the lines of some."""

from __future__ import annotations

import contextlib
import functools
import json
import linecache
import os
import sys
from collections import Counter, defaultdict
from types import CodeType
from typing import Any

from .call_events import WatchedFile, call_events
from .places import Places
from .unpatched import append_bytes, exists, read_bytes, real_path

TOP_LEVEL = 0  # in place of a function's first line
_STANDARD_LIBRARY = (os.path.dirname(os.__file__), "<frozen")
_OWN_READERS = ("_pytest", f"{__package__}.")


class Observation:
    """What happened between two moments. Files have the names that mutagate gives them."""

    def __init__(self) -> None:
        self.lines: dict[str, Counter[int]] = defaultdict(Counter)
        self.functions: dict[str, set[int]] = defaultdict(set)  # by their first lines
        self.read: set[str] = set()  # by anything but an import
        self.outside_the_copy: set[str] = set()  # files whose original ran instead

    def add(self, other: Observation) -> None:
        for file, counts in other.lines.items():
            self.lines[file].update(counts)
        for file, functions in other.functions.items():
            self.functions[file].update(functions)
        self.read |= other.read
        self.outside_the_copy |= other.outside_the_copy


class Tracer:
    """The process that owns the tracer notes things in memory. Its children add each new fact to a shared file."""

    def __init__(self, places: Places, lines: dict[str, Any], children_file: str, *, is_child: bool = False) -> None:
        """`lines` has the first and the last line of each range to watch, by file."""
        self._places = places
        self._lines = lines
        self._children_file = children_file
        self._children_file_offset = 0
        self._is_child = is_child
        self._seen = Observation()
        self._files: dict[str, WatchedFile] = {}
        self._events = call_events(functools.cache(self._identify))
        os.register_at_fork(after_in_child=self._become_child)
        self._watch_reads()

    def start(self) -> None:
        self._events.start()

    def take(self) -> Observation:
        """What has happened since the last call."""
        taken, self._seen = self._seen, Observation()
        self._events.pass_on_anew()
        for file in self._lines.keys() & self._files.keys():
            if counts := self._files[file].line_counts:
                taken.lines[file].update(counts.copy())
                counts.clear()
        if exists(self._children_file):
            news = read_bytes(self._children_file)[self._children_file_offset :].rpartition(b"\n")[0]
            self._children_file_offset += len(news)
            for kind, file, line in map(json.loads, filter(None, news.splitlines())):
                _add_fact(taken, kind, file, line)
        return taken

    def _identify(self, filename: str) -> WatchedFile | None:
        if filename.startswith("<"):
            return None
        if original_of := self._places.in_copy(filename):
            self._note("outside_the_copy", self._places.name_of(original_of) or "")
        file = self._places.name_of(real_path(filename))
        if file is None:
            return None
        if file not in self._files:
            self._files[file] = self._watched(file)
        return self._files[file]

    def _watched(self, file: str) -> WatchedFile:
        def on_call(code: CodeType) -> None:
            line = TOP_LEVEL if code.co_name == "<module>" else code.co_firstlineno
            if line not in self._seen.functions[file]:
                self._note("functions", file, line)

        def on_new_line(line: int) -> None:
            if self._is_child:
                self._note("lines", file, line)

        return WatchedFile(on_call, on_new_line, self._lines.get(file, []))

    def _watch_reads(self) -> None:
        plain_getlines = linecache.getlines

        def getlines(filename: str, *args: Any, **options: Any) -> list[str]:
            """`inspect.getsource` opens a file only for the first test that asks."""
            self._note_read(filename)
            return plain_getlines(filename, *args, **options)

        def on_event(event: str, args: tuple[Any, ...]) -> None:
            if event == "open" and isinstance(args[0], (str, bytes, os.PathLike)):
                self._note_read(os.fsdecode(args[0]))

        linecache.getlines = getlines
        sys.addaudithook(on_event)

    def _note_read(self, path: str) -> None:
        frame: Any = sys._getframe(1).f_back  # the caller of the hook; there is none as Python opens a script
        while frame and _is_in_the_standard_library(frame.f_code.co_filename):
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return
            frame = frame.f_back
        if frame and str(frame.f_globals.get("__name__")).startswith(_OWN_READERS):
            return
        with contextlib.suppress(OSError):  # the current folder may be gone
            file = self._places.name_of(real_path(path))
            if file and file not in self._seen.read:
                self._note("read", file)

    def _note(self, kind: str, file: str, line: int = 0) -> None:
        _add_fact(self._seen, kind, file, line)
        if self._is_child:
            append_bytes(self._children_file, f"{json.dumps([kind, file, line])}\n".encode())

    def _become_child(self) -> None:
        self._is_child = True
        self._seen = Observation()
        self._events.pass_on_anew()
        for file in self._files.values():
            file.line_counts.clear()


def _add_fact(seen: Observation, kind: str, file: str, line: int) -> None:
    if kind == "lines":
        seen.lines[file][line] += 1
    elif kind == "functions":
        seen.functions[file].add(line)
    else:
        getattr(seen, kind).add(file)


def _is_in_the_standard_library(filename: str) -> bool:
    return filename.startswith(_STANDARD_LIBRARY) and "-packages" not in filename
