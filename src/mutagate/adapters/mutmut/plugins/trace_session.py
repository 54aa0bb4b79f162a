"""A program that runs the unmutated suite, and writes down what each test reaches. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import json
import sys
import sysconfig
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from . import child_processes
from .line_tracer import LineCounts, LineTracer
from .session_setup import SessionSetup
from .side_effects import uses_a_database_driver


class TraceSession:
    """The pytest plugin of that program."""

    def __init__(self, setup: SessionSetup) -> None:
        self._settings = setup.settings
        self._effects = setup.effects
        children_file = f"{self._settings['output']}.children"
        self._tracer = LineTracer(self._settings["files"], children_file)
        self._started = time.monotonic()
        self._lines: LineCounts = defaultdict(Counter)
        self._test: dict[str, Any] = {}
        self._created: list[str] = []
        self.result: dict[str, Any] = {"tests": [], "fixtures": [], "created": self._created}
        self._effects.on_created = self._created.append
        child_processes.pass_on({"trace": self._settings["files"], "children_file": children_file})
        self._tracer.follow_new_threads()
        setup.loader.before_load = self._before_load

    def _before_load(self, path: str) -> None:
        """Tracing pytest's own start would double its time, so it waits for the first file that matters."""
        if path in self._settings["files"]:
            self._tracer.start()

    def pytest_sessionstart(self) -> None:
        self._tracer.start()

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.result["failed_to_collect"] = report.nodeid

    def pytest_collection_finish(self, session: Any) -> None:
        self.result["import_lines"] = self._tracer.take()
        self.result["import_seconds"] = time.monotonic() - self._started
        self.result["import_is_shared"] = self._effects.shared_count > 0
        self.result["import_starts_threads"] = threading.active_count() > 1
        if self._settings["reverse"]:
            session.items.reverse()
        session.config.option.maxfail = 0

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        self._tracer.start()  # the test before may have set a trace function of its own
        self._lines = defaultdict(Counter)
        self._test = {"id": item.nodeid, "lines": self._lines}
        shared_before = self._effects.shared_count
        files_read: list[str] = []
        self._effects.on_read = files_read.append
        yield
        self._test["files_read"] = [path for path in set(files_read) if not path.endswith((".py", ".pyc"))]
        self._take_lines()
        self._test["is_shared"] = self._effects.shared_count > shared_before or uses_a_database_driver()
        self.result["tests"].append(self._test)

    def pytest_runtest_logreport(self, report: Any) -> None:
        phase = "seconds" if report.when == "call" else "fixture_seconds"
        self._test[phase] = self._test.get(phase, 0) + report.duration
        if report.failed:
            self._test["failed"] = True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Iterator[None]:
        """Notes the session fixtures that live only in memory, since a fork can inherit those."""
        if request.scope != "session" or hasattr(request, "param"):
            yield
            return
        self._take_lines()
        state_before = self._effects.count, threading.active_count()
        started = time.monotonic()
        yield
        lines = self._take_lines()
        usable = {"request", "pytestconfig", *(fixture["name"] for fixture in self.result["fixtures"])}
        stayed_in_memory = state_before == (self._effects.count, threading.active_count())
        if stayed_in_memory and usable.issuperset(fixturedef.argnames) and not uses_a_database_driver():
            seconds = time.monotonic() - started
            fixture = {"name": fixturedef.argname, "test": self._test["id"], "seconds": seconds, "lines": lines}
            self.result["fixtures"].append(fixture)

    def _take_lines(self) -> LineCounts:
        taken = self._tracer.take()
        for path, counts in taken.items():
            self._lines[path].update(counts)
        return taken


def _library_modules() -> list[str]:
    """Those that were imported of Python's own, and the top-level ones of installed packages."""
    standard_folder = sysconfig.get_path("stdlib")
    names = []
    for name, module in list(sys.modules.items()):
        path = str(vars(module).get("__file__")) if type(module) is type(sys) else ""
        if "-packages" in path:
            if "." not in name:  # a submodule may need its package to be configured first, as in Django
                names.append(name)
        elif path.startswith(standard_folder):
            names.append(name)
    return names


def main() -> int:
    setup = SessionSetup()
    session = TraceSession(setup)
    exit_code = setup.run_pytest(session)
    session.result["library_modules"] = _library_modules()
    Path(setup.settings["output"]).write_text(json.dumps(session.result), "utf-8")
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
