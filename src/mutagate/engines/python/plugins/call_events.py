"""Being told by Python of the calls into some files, and of the lines of some of their functions.

A test may make millions of calls, so each way of listening first turns away what it has already passed on.
"""

from __future__ import annotations

import dis
import sys
import threading
from collections import Counter
from collections.abc import Callable
from types import CodeType
from typing import Any

_MOST_REPEATS = 1000  # of one event within one test, after which Python need not tell us of it


class WatchedFile:
    """`on_call` is given the code of a call. The lines of the functions that touch `ranges` are counted."""

    def __init__(
        self, on_call: Callable[[CodeType], None], on_new_line: Callable[[int], None], ranges: list[list[int]]
    ) -> None:
        self.on_call = on_call
        self.line_counts: dict[int, int] = {}
        self._on_new_line = on_new_line
        self._ranges = ranges
        self._is_watched: dict[CodeType, bool] = {}

    def has_lines_watched(self, code: CodeType) -> bool:
        if not self._ranges:
            return False
        if code not in self._is_watched:
            last_line = max((line or 0 for _, line in dis.findlinestarts(code)), default=0)
            self._is_watched[code] = any(
                code.co_firstlineno <= last and first <= last_line for first, last in self._ranges
            )
        return self._is_watched[code]

    def count_line(self, line: int) -> int:
        count = self.line_counts[line] = self.line_counts.get(line, 0) + 1
        if count == 1:
            self._on_new_line(line)
        return count

    def trace_line(self, frame: Any, _event: str, _arg: object) -> None:
        """Returning None keeps a frame's trace function."""
        try:
            self.line_counts[frame.f_lineno] += 1
        except KeyError:
            self.count_line(frame.f_lineno or 0)


Identify = Callable[[str], "WatchedFile | None"]


class TraceEvents:
    """Before Python 3.12, every call of the process goes through a trace function."""

    def __init__(self, identify: Identify) -> None:
        self._identify = identify
        self._foreign_modules: set[str] = set()
        self._passed_on: dict[tuple[str, int], Any] = {}  # the trace function for the calls that start at a line
        threading.settrace(self._on_call)

    def start(self) -> None:
        """It may be called again, for a test may have set a trace function of its own."""
        sys.settrace(self._on_call)

    def pass_on_anew(self) -> None:
        self._passed_on = {}

    def _on_call(self, frame: Any, _event: str, _arg: object) -> Any:
        # Asking a frame for its code runs every audit hook, so its module and its line stand for it where they can.
        module = frame.f_globals.get("__file__")
        if type(module) is not str:
            module = ""
        elif module in self._foreign_modules:
            return None
        place = module, frame.f_lineno
        if place in self._passed_on:
            return self._passed_on[place]
        code = frame.f_code
        file = self._identify(code.co_filename)
        if file is None:
            if module == code.co_filename:
                self._foreign_modules.add(module)
            return None
        file.on_call(code)
        trace_line = file.trace_line if file.has_lines_watched(code) else None
        if module == code.co_filename and code.co_name != "<module>":
            self._passed_on[place] = trace_line
        return trace_line


class MonitoringEvents:
    """From Python 3.12, an event can be turned off at its place, and the code there then runs at full speed."""

    def __init__(self, identify: Identify) -> None:
        self._identify = identify
        self._monitoring: Any = sys.monitoring  # type: ignore[attr-defined]
        self._tool: int | None = None
        self._calls: Counter[tuple[str, int, str]] = Counter()
        self._has_turned_any_off = False

    def start(self) -> None:
        monitoring, events = self._monitoring, self._monitoring.events
        if self._tool is None:
            self._tool = next(tool for tool in (3, 4, 5, 2, 1, 0) if monitoring.get_tool(tool) is None)
            monitoring.use_tool_id(self._tool, "mutagate")
            monitoring.register_callback(self._tool, events.PY_START, self._on_start)
            monitoring.register_callback(self._tool, events.PY_RESUME, self._on_resume)
            monitoring.register_callback(self._tool, events.LINE, self._on_line)
            monitoring.set_events(self._tool, events.PY_START | events.PY_RESUME)

    def pass_on_anew(self) -> None:
        self._calls = Counter()
        if self._has_turned_any_off:
            self._has_turned_any_off = False
            self._monitoring.restart_events()

    def _on_start(self, code: CodeType, _offset: int) -> object:
        file = self._identify(code.co_filename)
        if file is None:
            return self._monitoring.DISABLE
        function = code.co_filename, code.co_firstlineno, code.co_name
        self._calls[function] += 1
        file.on_call(code)
        if not self._monitoring.get_local_events(self._tool, code) and file.has_lines_watched(code):
            self._monitoring.set_local_events(self._tool, code, self._monitoring.events.LINE)
        return self._answer_after(self._calls[function])

    def _on_resume(self, code: CodeType, offset: int) -> object:
        """A generator goes on in the middle of a line, perhaps in another test."""
        answer = self._on_start(code, offset)
        if self._monitoring.get_local_events(self._tool, code):
            self._on_line(code, sys._getframe(1).f_lineno or 0)
        return answer

    def _on_line(self, code: CodeType, line: int) -> object:
        file = self._identify(code.co_filename)
        return self._answer_after(file.count_line(line)) if file else None

    def _answer_after(self, repeats: int) -> object:
        if repeats < _MOST_REPEATS:
            return None
        self._has_turned_any_off = True
        return self._monitoring.DISABLE


def call_events(identify: Identify) -> TraceEvents | MonitoringEvents:
    """`identify` is given the name of a file, and has to be quick."""
    return MonitoringEvents(identify) if hasattr(sys, "monitoring") else TraceEvents(identify)
