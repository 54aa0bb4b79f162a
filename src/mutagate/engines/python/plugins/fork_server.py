"""A program that starts pytest, stops at one point, and forks there for each request. PYTEST_DONT_REWRITE

It stops at one of three points, and the earlier that is, the more each fork has to do:

- After collection. The mutant is swapped into the live functions.
- Just before one file is first imported. Each fork imports the mutated file, and collects the tests that it needs.
- Before any conftest is loaded. Each fork then has a session of its own, from its start to its exit code.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
from collections.abc import Iterator
from typing import Any

import pytest

from .code_swap import CannotSwap, LiveCode, Swap
from .forked_run import ForkedRun
from .forking import Forks
from .mutant_loader import Edit
from .pipes import Pipes
from .places import Places
from .session_setup import SessionSetup
from .unpatched import read_bytes

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000  # most forks end before then


class ForkServer:
    """The pytest plugin of that program."""

    def __init__(self, setup: SessionSetup) -> None:
        self._setup = setup
        self._settings = setup.settings
        self._pipes = Pipes()
        paths = [f"{setup.places.root}/{file}" for file in self._settings["files"]]
        self._originals = {path: read_bytes(path) for path in paths}  # a mutant may be in the file later
        self._live_code: LiveCode | None = None
        self._prepared: tuple[Edit, list[Swap] | None] | None = None
        self._has_stopped = False
        self._is_configured = False
        self._fork_owns_the_session = False
        self.run: ForkedRun | None = None  # set only in a fork
        setup.loader.before_load = self._before_load

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Iterator[None]:
        if self._settings["stops_at_start"]:
            self._stop_early()
        yield

    def pytest_configure(self) -> None:
        self._is_configured = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        """A fork does not import the test files that it will not run."""
        if self.run is None or self.run.request["tests"] is None or not isinstance(collector, pytest.File):
            return None
        prefix = f"{collector.nodeid}::"
        is_wanted = any(f"{test}::".startswith(prefix) for test in self.run.request["tests"])
        if is_wanted or isinstance(collector, pytest.Package):
            return None
        return pytest.CollectReport(collector.nodeid, "passed", None, [])

    @pytest.hookimpl(tryfirst=True)
    def pytest_collectstart(self, collector: Any) -> None:
        collector.repr_failure = lambda *_args, **_options: "failed"

    def pytest_collectreport(self, report: Any) -> None:
        if self.run and report.failed:
            self.run.failed = ""
            if not self._fork_owns_the_session:
                self.run.answer_and_exit()

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.run and report.failed:
            self.run.failed = report.nodeid

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        items_by_id = {item.nodeid: item for item in session.items}
        if not self._fork_owns_the_session:
            _silence_reporter(session.config.pluginmanager)
        if not self._has_stopped:
            self._stop_after_collection(session, items_by_id)
        while self.run and self.run.failed is None:
            self.run.run_tests(session, items_by_id)
            if self._fork_owns_the_session:
                break
            self.run.answer(can_continue=True)
        return True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Iterator[None]:
        """A fork gets here by an exception, and must not end the session that it shares with the server."""
        if self.run and not self._fork_owns_the_session:
            self.run.answer_and_exit()
        yield

    def finish(self, exit_code: int) -> None:
        """Only for the whole suite does the exit code mean what it would to a user."""
        if self.run:
            request = self.run.request
            if exit_code and self.run.ending == "passed" and request["tests"] is None and not request["skipped"]:
                self.run.ending, self.run.failed = "failed", ""
            self.run.answer_and_exit()

    def _before_load(self, path: str) -> None:
        if path == self._settings["stops_before"] or (self._settings["stops_at_start"] and path in self._originals):
            self._stop_early()

    def _stop_early(self) -> None:
        if not self._has_stopped:
            self._serve()
            if self.run is None:
                raise KeyboardInterrupt  # the one exception that pytest lets through, to end the session in order

    def _stop_after_collection(self, session: Any, items_by_id: dict[str, Any]) -> None:
        for item in session.items:
            _ = item.location  # computed on first use
        for fixture in self._settings["fixtures"]:
            _set_up_session_fixture(items_by_id.get(fixture["test"]), fixture["name"])
        session._setupstate.stack.clear()  # so that no teardown forgets those fixtures
        self._live_code = LiveCode(list(self._originals))
        self._serve()

    def _serve(self) -> None:
        """Returns in each fork, and in the server when there are no more requests."""
        self._import_libraries()
        if self._has_stopped:  # a library imported the file to stop before
            return
        self._has_stopped = True
        gc.freeze()  # or the collector in each fork would touch, and so copy, every page
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        forks = Forks()
        self._pipes.read()
        self._pipes.write(pid=os.getpid())
        while request := self._pipes.read():
            if request["is_for_the_fork"]:  # it died before it could read this, and that has been answered
                continue
            answer = self._answer(request, forks)
            if self.run:
                return
            self._pipes.write(**answer, has_ended=True)

    def _import_libraries(self) -> None:
        """Or each fork would import them."""
        for name in self._settings.pop("modules", ()):
            with contextlib.suppress(Exception):  # then it is left to the fork
                importlib.import_module(name)

    def _answer(self, request: dict[str, Any], forks: Forks) -> dict[str, Any]:
        try:
            edit, swaps = self._prepare(request["edit"])
        except SyntaxError as error:
            return {"ending": "invalid", "message": error.msg}
        except CannotSwap:
            return {"ending": "needs_import"}
        if request["tests"] == []:
            return {"ending": "passed"}
        if not forks.start():
            return forks.wait()
        self._fork_owns_the_session = not self._is_configured
        self.run = ForkedRun(self._setup, self._pipes, forks.current_test, edit, swaps)
        self.run.begin(request)
        return {}

    def _prepare(self, fields: dict[str, Any] | None) -> tuple[Edit | None, list[Swap] | None]:
        if fields is None:
            return None, None
        if self._prepared is None or self._prepared[0].fields != fields:
            edit = Edit(fields, self._originals[fields["path"]])
            self._prepared = edit, self._swaps_for(edit)
        return self._prepared

    def _swaps_for(self, edit: Edit) -> list[Swap] | None:
        if self._live_code and edit.path in self._setup.loader.loaded:
            try:
                return self._live_code.swaps_for(edit)
            except (SyntaxError, CannotSwap):
                edit.module_code()  # only the whole file can tell whether the mutant is invalid
                raise CannotSwap from None
        edit.module_code()
        return None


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


def main(settings: dict[str, Any], places: Places) -> int:
    setup = SessionSetup(settings, places)
    server = ForkServer(setup)
    exit_code = 1
    try:
        exit_code = setup.run_pytest(server)
    finally:
        server.finish(exit_code)
    return 0
