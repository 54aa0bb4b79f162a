"""Being told by Python of each call into some files, and of each line of some of their functions."""

from __future__ import annotations

import dis
import sys
import threading
from collections.abc import Callable
from types import CodeType
from typing import Any

LineCounter = Callable[[int], None]

_address = object.__hash__  # `id` would run every audit hook


class WatchedFile:
    """`on_call` is given the code of each call. `on_line` is given each line of the functions that touch `ranges`."""

    def __init__(self, on_call: Callable[[CodeType], None], on_line: LineCounter, ranges: list[list[int]]) -> None:
        self.on_call = on_call
        self.on_line = on_line
        self._ranges = ranges
        self._is_watched: dict[int, tuple[CodeType, bool]] = {}

    def has_lines_watched(self, code: CodeType) -> bool:
        if not self._ranges:
            return False
        known = self._is_watched.get(_address(code))
        if known is None:
            last_line = max((line or 0 for _, line in dis.findlinestarts(code)), default=0)
            is_watched = any(code.co_firstlineno <= last and first <= last_line for first, last in self._ranges)
            known = self._is_watched[_address(code)] = code, is_watched  # holding the code keeps its address taken
        return known[1]

    def trace_line(self, frame: Any, _event: str, _arg: object) -> Any:
        self.on_line(frame.f_lineno or 0)
        return self.trace_line


class CallEvents:
    """From Python 3.12, other code runs at full speed. Before that, every call goes through a trace function."""

    def __init__(self, identify: Callable[[str], WatchedFile | None]) -> None:
        """`identify` is asked once about each file name."""
        self._identify = identify
        self._files: dict[str, WatchedFile | None] = {}
        self._foreign_modules: set[object] = set()
        self._monitoring: Any = getattr(sys, "monitoring", None)
        self._tool: int | None = None
        if self._monitoring is None:
            threading.settrace(self._trace_call)

    def start(self) -> None:
        """It may be called again, for a test may have set a trace function of its own."""
        monitoring = self._monitoring
        if monitoring is None:
            sys.settrace(self._trace_call)
        elif self._tool is None:
            self._tool = next(tool for tool in (3, 4, 5, 2, 1, 0) if monitoring.get_tool(tool) is None)
            monitoring.use_tool_id(self._tool, "mutagate")
            events = monitoring.events
            monitoring.register_callback(self._tool, events.PY_START, self._on_start)
            monitoring.register_callback(self._tool, events.PY_RESUME, self._on_resume)
            monitoring.register_callback(self._tool, events.LINE, self._on_line)
            monitoring.set_events(self._tool, events.PY_START | events.PY_RESUME)

    def _file_of(self, code: CodeType) -> WatchedFile | None:
        try:
            return self._files[code.co_filename]
        except KeyError:
            file = self._files[code.co_filename] = self._identify(code.co_filename)
            return file

    def _on_start(self, code: CodeType, _offset: int) -> object:
        file = self._file_of(code)
        if file is None:
            return self._monitoring.DISABLE
        file.on_call(code)
        if file.has_lines_watched(code):
            self._monitoring.set_local_events(self._tool, code, self._monitoring.events.LINE)
        return None

    def _on_resume(self, code: CodeType, _offset: int) -> object:
        """A generator goes on in the middle of a line, perhaps in another test."""
        file = self._file_of(code)
        if file is None:
            return self._monitoring.DISABLE
        file.on_call(code)
        if file.has_lines_watched(code):
            file.on_line(sys._getframe(1).f_lineno or 0)
        return None

    def _on_line(self, code: CodeType, line: int) -> None:
        if file := self._files[code.co_filename]:
            file.on_line(line)

    def _trace_call(self, frame: Any, _event: str, _arg: object) -> Any:
        # Asking a frame for its code runs every audit hook, so most calls are turned away by their module.
        module_file = frame.f_globals.get("__file__")
        if type(module_file) is str and module_file in self._foreign_modules:
            return None
        code = frame.f_code
        file = self._file_of(code)
        if file is None:
            if module_file == code.co_filename:
                self._foreign_modules.add(module_file)
            return None
        file.on_call(code)
        return file.trace_line if file.has_lines_watched(code) else None
