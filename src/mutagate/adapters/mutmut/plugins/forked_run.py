"""One run of some tests in a fork: what the fork does, and how its parent watches it. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import contextlib
import json
import os
import select
import signal
import time
from typing import Any, NoReturn

STARTUP = ""  # in place of a test's id, while pytest imports and collects
_POLL_MILLISECONDS = 50
_PIPE_BYTES = 65536


class ForkedRun:
    """The fork's side. It tells the parent of each test before it starts, and of the first failure."""

    def __init__(self, request: dict[str, Any], pipe: int, seconds_by_test: dict[str, float]) -> None:
        self.wanted: list[str] | None = request["tests"]  # None is the whole suite
        self.failed: str | None = None
        self._repeat_among_first: int = request["repeat_among_first"]
        self._limits = request["limits"]
        self._pipe = pipe
        self._seconds_by_test = seconds_by_test
        os.setpgid(0, 0)

    def begin(self, test: str) -> None:
        seconds = self._seconds_by_test.get(test, self._seconds_by_test[STARTUP])
        room = self._limits["factor"] * max(seconds, self._limits["expected"])
        self.tell(test=test, deadline=self._limits["wall"] + room)
        signal.setitimer(signal.ITIMER_PROF, self._limits["cpu"] + room)

    def run_tests(self, session: Any, items_by_id: dict[str, Any]) -> str:
        """Returns the ending."""
        if self.wanted is None:
            items = session.items
        elif all(test in items_by_id for test in self.wanted):
            items = [items_by_id[test] for test in self.wanted]
        else:
            return "missing"
        for index, item in enumerate(items):
            next_item = items[index + 1] if index + 1 < len(items) else None
            if self._fails(item, next_item):
                if index < self._repeat_among_first:
                    self.failed = None
                    self.tell(failed_twice=self._fails(item, None))
                    self.failed = item.nodeid
                return "failed"
        return "passed"

    def _fails(self, item: Any, next_item: Any) -> bool:
        self.begin(item.nodeid)
        # Rendering a traceback costs more than most tests do.
        item.repr_failure = item._repr_failure_py = lambda *_args, **_options: "failed"
        doctest = getattr(item, "dtest", None)
        doctest_globals = doctest and dict(doctest.globs)
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
        if self.failed is None:
            return False
        with contextlib.suppress(Exception):  # it has already failed
            item.session._setupstate.teardown_exact(None)
        if doctest:  # running it cleared them
            doctest.globs.update(doctest_globals)
        return True

    def tell(self, **message: object) -> None:
        os.write(self._pipe, f"{json.dumps(message)}\n".encode())

    def end(self, ending: str) -> NoReturn:
        if self.failed is None:
            self.tell(ending=ending)
        else:
            self.tell(ending="failed", test=self.failed)
        os._exit(0)


def watch(pid: int, pipe: int) -> dict[str, Any]:
    """The parent's side. Returns when the fork and all that it started have ended."""
    started = time.monotonic()
    result = _read_messages(pipe)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    _, status, usage = os.wait4(pid, 0)
    result["seconds"] = max(time.monotonic() - started, usage.ru_utime + usage.ru_stime)
    if "ending" not in result:  # the interpreter crashed, or the code called os._exit
        exit_code = os.waitstatus_to_exitcode(status)
        result["ending"] = {0: "passed", -signal.SIGPROF: "timeout"}.get(exit_code, "failed")
    return result


def _read_messages(pipe: int) -> dict[str, Any]:
    result: dict[str, Any] = {"test": STARTUP, "created": []}
    unread = b""
    deadline = float("inf")
    # Waking for each message would cost a third as much as a quick test, so only the fork's end cuts a wait short.
    fork_ended = select.poll()
    fork_ended.register(pipe, select.POLLHUP)
    os.set_blocking(pipe, False)
    while "ending" not in result:
        fork_ended.poll(_POLL_MILLISECONDS)
        try:
            chunk = os.read(pipe, _PIPE_BYTES)
        except BlockingIOError:
            if time.monotonic() > deadline:
                return {**result, "ending": "timeout"}
            continue
        if not chunk:
            break
        *lines, unread = (unread + chunk).split(b"\n")
        for message in map(json.loads, lines):
            if "deadline" in message:
                deadline = time.monotonic() + message.pop("deadline")
            if "created" in message:
                result["created"].append(message.pop("created"))
            result.update(message)
    return result
