"""A program that runs the unmutated suite, and writes down what each test reaches. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import inspect
import json
import sys
import sysconfig
import time
from collections.abc import Iterator
from typing import Any

import pytest

from .inheritance import Footprint
from .places import Places
from .session_setup import SessionSetup
from .tracer import Observation, Tracer
from .unpatched import append_bytes

# pytest itself, and the two plugins that plain_session turns off.
_KNOWN_SESSION_HOOKS = ("_pytest.", f"{__package__}.", "xdist.", "pytest_cov.")


class TraceSession:
    """The pytest plugin of that program."""

    def __init__(self, setup: SessionSetup) -> None:
        self._settings = setup.settings
        self._places = setup.places
        self._footprint = Footprint(self._settings["bytecode_folder"])
        children_file = f"{self._settings['output']}.children"
        self._tracer = Tracer(setup.places, self._settings["lines"], children_file)
        self._started = time.monotonic()
        self._test: dict[str, Any] = {}
        self._seen = Observation()
        self._seen_in_fixtures: dict[str, Observation] = {}
        self.result: dict[str, Any] = {"tests": [], "fixtures": []}
        setup.children.instruct(trace=self._settings["lines"], children_file=children_file)
        setup.loader.before_load = self._before_load

    def _before_load(self, path: str) -> None:
        """Tracing pytest's own start would double its time, so it waits for the first file of the repository."""
        if self._places.name_of(path) or self._places.in_copy(path):
            self._tracer.start()

    def pytest_sessionstart(self) -> None:
        self._tracer.start()

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.result["failed_to_collect"] = report.nodeid.partition("::")[0]  # only a whole file can be left out

    def pytest_collection_finish(self, session: Any) -> None:
        self.result["start"] = self._tracer.take()
        self.result["start_seconds"] = time.monotonic() - self._started
        self.result["start_can_be_shared"] = not self._footprint.has_threads_or_connections()
        if self._settings["reverse"]:
            session.items.reverse()
        session.config.option.maxfail = 0

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        self._tracer.start()  # the test before may have set a trace function of its own
        self._seen = Observation()
        self._test = {"id": item.nodeid, "seen": self._seen}
        yield
        self._take()
        # A fixture that several tests share runs only for the first, and each of them depends on it.
        for name in self._seen_in_fixtures.keys() & getattr(item, "fixturenames", ()):
            for file, functions in self._seen_in_fixtures[name].functions.items():
                self._seen.functions[file].update(functions)
        self.result["tests"].append(self._test)

    def pytest_runtest_logreport(self, report: Any) -> None:
        phase = "seconds" if report.when == "call" else "fixture_seconds"
        self._test[phase] = self._test.get(phase, 0) + report.duration
        if report.failed:
            self._test["failed"] = True
        elif report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "it is expected to fail"
            self._test["skipped"] = reason.removeprefix("Skipped: ")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Iterator[None]:
        if request.scope == "function":
            yield
            return
        self._take()
        state_before = self._footprint.state()
        started = time.monotonic()
        yield
        seconds = time.monotonic() - started
        seen = self._take()
        self._seen_in_fixtures.setdefault(fixturedef.argname, Observation()).add(seen)
        if self._can_be_inherited(fixturedef, request) and state_before == self._footprint.state():
            fixture = {"name": fixturedef.argname, "test": self._test["id"], "seconds": seconds, "seen": seen}
            self.result["fixtures"].append(fixture)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: Any) -> Iterator[None]:
        """Only such a hook can fail a session in which every test has passed."""
        hooks = session.config.hook.pytest_sessionfinish.get_hookimpls()
        modules = [f"{hook.function.__module__}." for hook in hooks]
        self.result["has_session_hook"] = not all(module.startswith(_KNOWN_SESSION_HOOKS) for module in modules)
        yield
        self.result["end"] = self._tracer.take()

    def _can_be_inherited(self, fixturedef: Any, request: Any) -> bool:
        """No fork would tear it down, so it must have no teardown that could fail."""
        has_teardown = inspect.isgeneratorfunction(fixturedef.func) or "request" in fixturedef.argnames
        usable = {"pytestconfig", *(fixture["name"] for fixture in self.result["fixtures"])}
        is_shared_by_all = request.scope == "session" and not hasattr(request, "param")
        return is_shared_by_all and not has_teardown and usable.issuperset(fixturedef.argnames)

    def _take(self) -> Observation:
        taken = self._tracer.take()
        self._seen.add(taken)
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


def _as_json(value: Any) -> Any:
    return list(value) if isinstance(value, set) else vars(value)


def main(settings: dict[str, Any], places: Places) -> int:
    setup = SessionSetup(settings, places)
    session = TraceSession(setup)
    exit_code = setup.run_pytest(session)
    sys.settrace(None)
    session.result["library_modules"] = _library_modules()
    append_bytes(settings["output"], json.dumps(session.result, default=_as_json).encode())
    return exit_code
