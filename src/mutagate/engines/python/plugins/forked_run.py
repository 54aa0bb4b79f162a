"""What a fork does: one trial after another, with one mutant on or off. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import contextlib
import linecache
import posix
import signal
import time
from typing import Any, NoReturn

from .code_swap import Swap
from .forking import CurrentTest
from .mutant_loader import Edit
from .pipes import Pipes
from .session_setup import SessionSetup

_TEARDOWN_CPU_SECONDS = 1


class ForkedRun:
    """It answers each request itself. When it has ended, the server says so."""

    def __init__(
        self, setup: SessionSetup, pipes: Pipes, current_test: CurrentTest, edit: Edit | None, swaps: list[Swap] | None
    ) -> None:
        """`swaps` put the mutant into live functions. Without them it is imported, and cannot be taken out again."""
        self.request: dict[str, Any] = {}
        self.failed: str | None = None
        self.ending = "failed"  # unless the tests get to their end
        self._setup = setup
        self._pipes = pipes
        self._current_test = current_test
        self._edit = edit
        self._swaps = [(function, function.__code__, code) for function, code in swaps or ()]
        self._can_continue = swaps is not None
        self._pid = posix.getpid()
        self._is_out_of_time = False
        self._cpu_clock = time.process_time  # a test may freeze the module's clocks
        signal.signal(signal.SIGPROF, self._run_out_of_time)

    def begin(self, request: dict[str, Any]) -> None:
        self.request, self.failed, self.ending = request, None, "failed"
        self._current_test.set("")
        self._cpu_at_start = self._cpu_clock()
        edit = None if request["is_control"] else self._edit
        self._setup.loader.edit = edit
        if not self._setup.places.settings["origins"]:  # or child processes find the mutant in its file
            self._setup.children.instruct(edit=edit and edit.fields)
        for function, original, mutated in self._swaps:
            function.__code__ = mutated if edit else original
        if self._edit:
            linecache.cache.pop(self._edit.path, None)
        signal.setitimer(signal.ITIMER_PROF, request["cpu_seconds"], _TEARDOWN_CPU_SECONDS)

    def run_tests(self, session: Any, items_by_id: dict[str, Any]) -> None:
        wanted, skipped = self.request["tests"], set(self.request["skipped"])
        if wanted is None:
            items = [item for item in session.items if item.nodeid not in skipped]
        elif all(test in items_by_id for test in wanted):
            items = [items_by_id[test] for test in wanted]
        else:
            self.ending = "missing"
            return
        try:
            for item, next_item in zip(items, [*items[1:], None]):
                self._run_test(item, next_item)
                if self.failed is not None:
                    return
            self.ending = "passed" if items else "failed"
        finally:
            with contextlib.suppress(Exception):  # anything is left only after a failure
                session._setupstate.teardown_exact(None)

    def answer(self, *, can_continue: bool) -> None:
        """Returns only if there is another trial to run."""
        if posix.getpid() != self._pid:  # the code under test forked, and its child did not exit
            posix._exit(1)
        signal.setitimer(signal.ITIMER_PROF, 0)
        test = self._current_test.get() if self.failed is None else self.failed
        self._current_test.set(None)
        self._pipes.write(
            ending="deadline" if self._is_out_of_time else self.ending,
            test=test,
            cpu_seconds=self._cpu_clock() - self._cpu_at_start,
            can_continue=can_continue and self._can_continue and not self._is_out_of_time,
        )
        request = self._pipes.read()
        if not request or "tests" not in request:
            posix._exit(0)
        self.begin(request)

    def answer_and_exit(self) -> NoReturn:
        try:
            self.answer(can_continue=False)
        finally:
            posix._exit(0)

    def _run_test(self, item: Any, next_item: Any) -> None:
        self._current_test.set(item.nodeid)
        # Rendering a traceback costs more than most tests do.
        item.repr_failure = item._repr_failure_py = lambda *_args, **_options: "failed"
        doctest = getattr(item, "dtest", None)
        doctest_globals = doctest and dict(doctest.globs)
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
        if doctest:  # running it cleared them
            doctest.globs.update(doctest_globals)

    def _run_out_of_time(self, *_: object) -> None:
        """The interrupt makes pytest tear down. If that takes too long, or it is swallowed, the next signal kills."""
        self._is_out_of_time = True
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        raise KeyboardInterrupt
