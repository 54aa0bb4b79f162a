"""Counting how often each line of some files runs, in all threads and child processes."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections import Counter, defaultdict
from typing import Any

LineCounts = dict[str, Counter[int]]


class LineTracer:
    """The process that owns the tracer counts in memory. Its children add each new line to a shared file."""

    def __init__(self, files: list[str], children_file: str, *, is_child: bool = False) -> None:
        self._files = set(files)
        self._children_file = children_file
        self._children_file_offset = 0
        self._is_child = is_child
        self._counts: dict[str, dict[int, int]] = {}
        self._line_tracers: dict[str, Any] = {}
        os.register_at_fork(after_in_child=self._become_child)

    def follow_new_threads(self) -> None:
        threading.settrace(self._on_call)

    def start(self) -> None:
        self.follow_new_threads()
        sys.settrace(self._on_call)

    def take(self) -> LineCounts:
        """The lines that ran since the last call."""
        taken: LineCounts = defaultdict(Counter)
        for path, counts in list(self._counts.items()):
            if counts:
                taken[path].update(counts.copy())
                counts.clear()
        if os.path.exists(self._children_file):
            with open(self._children_file, "rb") as stream:
                stream.seek(self._children_file_offset)
                for path, line in map(json.loads, stream):
                    taken[path][line] += 1
                self._children_file_offset = stream.tell()
        return taken

    def _on_call(self, frame: Any, _event: str, _arg: object) -> Any:
        filename = frame.f_code.co_filename
        try:
            return self._line_tracers[filename]
        except KeyError:
            self._line_tracers[filename] = self._new_line_tracer(os.path.realpath(filename))
            return self._line_tracers[filename]

    def _new_line_tracer(self, path: str) -> Any:
        if path not in self._files:
            return None
        counts = self._counts.setdefault(path, {})

        def on_line(frame: Any, _event: str, _arg: object) -> Any:
            line = frame.f_lineno or 0
            count = counts[line] = counts.get(line, 0) + 1
            if count == 1 and self._is_child:
                with open(self._children_file, "a", encoding="utf-8") as stream:
                    stream.write(f"{json.dumps([path, line])}\n")
            return on_line

        return on_line

    def _become_child(self) -> None:
        self._is_child = True
        for counts in self._counts.values():
            counts.clear()
