"""A program that starts pytest, stops at one point, and forks there for each request. PYTEST_DONT_REWRITE

A *warm* server stops after collection, and swaps the mutant into the live functions. A *cold* server stops just before
one file is first imported, so each fork imports the mutated file and goes on to collect the tests that it needs.
Requests and answers are lines of JSON, on the standard input and output.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
from typing import Any

import pytest

from . import child_processes
from .code_swap import CannotSwap, LiveCode, Swap
from .forked_run import STARTUP, ForkedRun, watch
from .mutant_loader import Edit
from .session_setup import SessionSetup

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000  # most forks end before then


class ForkServer:
    """The pytest plugin of that program."""

    def __init__(self, setup: SessionSetup) -> None:
        self._setup = setup
        self._settings = setup.settings
        self._requests = os.fdopen(os.dup(0))
        self._answers = os.fdopen(os.dup(1), "w", buffering=1)
        with open(os.devnull, "r+b") as null:
            os.dup2(null.fileno(), 0)
            os.dup2(null.fileno(), 1)
        self._live_code: LiveCode | None = None
        self._is_configured = False
        self._fork_owns_the_session = False
        self._ending = "failed"
        self.run: ForkedRun | None = None  # set only in a fork
        setup.loader.before_load = self._before_load

    def pytest_configure(self) -> None:
        self._is_configured = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        """A cold fork does not import the test files that it will not run."""
        if self.run is None or self.run.wanted is None or not isinstance(collector, pytest.File):
            return None
        prefix = f"{collector.nodeid}::"
        if isinstance(collector, pytest.Package) or any(test.startswith(prefix) for test in self.run.wanted):
            return None
        return pytest.CollectReport(collector.nodeid, "passed", None, [])

    @pytest.hookimpl(tryfirst=True)
    def pytest_collectstart(self, collector: Any) -> None:
        collector.repr_failure = lambda *_args, **_options: "failed"

    def pytest_collectreport(self, report: Any) -> None:
        if self.run and report.failed:
            self.run.failed = report.nodeid
            if not self._fork_owns_the_session:
                self.run.end("failed")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.run and report.failed:
            self.run.failed = report.nodeid

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        items_by_id = {item.nodeid: item for item in session.items}
        _silence_reporter(session.config.pluginmanager)
        if self.run is None:
            for item in session.items:
                _ = item.location  # computed on first use
            for fixture in self._settings["fixtures"]:
                _set_up_session_fixture(items_by_id.get(fixture["test"]), fixture["name"])
            self._live_code = LiveCode(self._settings["files"])
            self._serve()
        if self.run is None or self.run.failed is not None:
            return True
        try:
            self._ending = self.run.run_tests(session, items_by_id)
        finally:
            if not self._fork_owns_the_session:  # it must not tear down what the server set up
                self.end_fork()
        return True

    def end_fork(self) -> None:
        if self.run:
            self.run.end(self._ending)

    def _before_load(self, path: str) -> None:
        if self.run is None and self._live_code is None and path == self._settings["stop_before"]:
            self._serve()
            if self.run is None:
                self._settings["stop_before"] = None
                raise KeyboardInterrupt  # the one exception that pytest lets through, to end the session in order

    def _serve(self) -> None:
        """Returns in each fork, and in the server when there are no more requests."""
        seconds_by_test = self._settings["seconds_by_test"]
        for name in self._settings["modules"]:  # or each fork would import them
            with contextlib.suppress(Exception):  # then it is left to the fork
                importlib.import_module(name)
        gc.freeze()  # or the collector in each fork would touch, and so copy, every page
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        for line in self._requests:
            request = json.loads(line)
            if request is None:
                return
            edit = Edit(request["edit"]) if request["edit"] else None
            try:
                swaps = self._prepare(edit)
            except SyntaxError as error:
                answer = {"ending": "invalid", "test": error.msg}
            except CannotSwap:
                answer = {"ending": "needs_import"}
            else:
                answer = {"ending": "passed"}
                if request["tests"] != []:
                    from_fork, to_server = os.pipe()
                    pid = os.fork()
                    if pid == 0:
                        self._start_fork(ForkedRun(request, to_server, seconds_by_test), edit, swaps)
                        return
                    os.close(to_server)
                    answer = watch(pid, from_fork)
                    os.close(from_fork)
            self._answers.write(f"{json.dumps(answer)}\n")

    def _prepare(self, edit: Edit | None) -> list[Swap]:
        if edit is None:
            return []
        if self._live_code and edit.path in self._setup.loader.loaded:
            try:
                return self._live_code.swaps_for(edit)
            except (SyntaxError, CannotSwap):
                edit.module_code()  # only the whole file can tell whether the mutant is invalid
                raise CannotSwap from None
        edit.module_code()
        return []

    def _start_fork(self, run: ForkedRun, edit: Edit | None, swaps: list[Swap]) -> None:
        self.run = run
        self._fork_owns_the_session = not self._is_configured
        run.begin(STARTUP)
        self._setup.effects.on_created = lambda path: run.tell(created=path)
        self._setup.loader.edit = edit
        child_processes.pass_on({"edit": edit and edit.fields})
        for function, code in swaps:
            function.__code__ = code

    def finish(self) -> None:
        """Answers the last request, once pytest has ended its session."""
        self.end_fork()
        self._answers.write("null\n")


def _silence_reporter(plugins: Any) -> None:
    """A sixth of a quick test's time goes into reporting it. Other plugins still need to find the reporter."""
    reporter = plugins.get_plugin("terminalreporter")
    if reporter:
        plugins.unregister(reporter)
        plugins._name2plugin["terminalreporter"] = reporter


def _set_up_session_fixture(item: Any, name: str) -> None:
    if item is None:
        return
    item.session._setupstate.setup(item.session)
    item._request.getfixturevalue(name)
    item._initrequest()


def main() -> None:
    setup = SessionSetup()
    server = ForkServer(setup)
    try:
        setup.run_pytest(server)
    finally:
        server.finish()


if __name__ == "__main__":
    main()
