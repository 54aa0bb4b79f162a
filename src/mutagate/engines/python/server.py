"""Our side of plugins/fork_server.py."""

import contextlib
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from mutagate.engines.python.coverage import Coverage
from mutagate.engines.python.launcher import Launcher
from mutagate.engines.python.listing.listed_mutant import ListedMutant
from mutagate.engines.python.node_ids import node_id, parse_node_id
from mutagate.lab.trial import Ending, Request, Trial
from mutagate.project.copies.workplace import Workplace
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process import posix
from mutagate.system.process.limits import LimitWatch, StopReason

_SHUTDOWN_SECONDS = 30


class StopPoint(NamedTuple):
    """Where a server stops and forks. By default that is after collection."""

    before_file: str | None = None
    at_start: bool = False


AFTER_COLLECTION = StopPoint()
AT_START = StopPoint(at_start=True)


class NeedsImport(Exception):
    """The mutant cannot be swapped into code that has been imported."""


class _Answer(Struct):
    """A line from the server or its fork."""

    ending: Literal[Ending, "needs_import"] = "passed"
    test: str | None = None  # the last that was started; empty for the start-up, and for the end of the session
    message: str = ""
    cpu_seconds: float = 0
    can_continue: bool = False
    has_ended: bool = False  # there is no fork now
    pid: int = 0  # in the first answer, that of the server


class ForkServer(contextlib.ExitStack):
    """One running server. Creating it waits until it has got to its point."""

    def __init__(self, launcher: Launcher, coverage: Coverage, workplace: Workplace, point: StopPoint) -> None:
        super().__init__()
        self._runner = launcher.job.runner
        self._root = workplace.root
        self._last = _Answer(has_ended=True)
        fixtures = coverage.preloaded_fixtures if point == AFTER_COLLECTION else []
        program = launcher.program(
            "fork_server",
            workplace,
            stops_before=point.before_file and str(workplace.root / point.before_file),
            stops_at_start=point.at_start,
            fixtures=[{"name": fixture.name, "test": fixture.test} for fixture in fixtures],
            modules=[] if point.at_start else coverage.trace.library_modules,
        )
        with contextlib.ExitStack() as starting:
            channel = self._runner.open_channel(program.argv, launcher.job.port.workdir, program.env)
            self._channel = starting.enter_context(channel)
            self._pid = self._ask("ready?").pid
            self.push(starting.pop_all())
        self.callback(self._shut_down)

    def run(self, request: Request, listed: ListedMutant | None) -> Trial:
        continues = request.continues and self._last.can_continue and request.tests is not None
        if not continues:
            self.settle()
        fields = {
            "edit": listed and self._edit_of(listed),
            "is_control": request.is_control,
            "tests": None if request.tests is None else list(map(node_id, request.tests)),
            "skipped": list(map(node_id, request.skipped)),
            "cpu_seconds": request.limits.cpu_seconds,
            "is_for_the_fork": continues,
        }
        watch = LimitWatch(self._pid, request.limits.wall_seconds, request.limits.memory_bytes)
        stopped: StopReason | None = None

        def check_limits() -> None:
            nonlocal stopped
            if not stopped and (stopped := watch.exceeded()):
                posix.interrupt(self._pid)

        started = time.monotonic()
        answer = self._last = self._ask(fields, request.limits.wall_seconds, check_limits)
        if answer.ending == "needs_import":
            raise NeedsImport
        answer.can_continue &= not stopped
        seconds = max(time.monotonic() - started, answer.cpu_seconds)
        trial = Trial(stopped or answer.ending, None, seconds, watch.peak_bytes, answer.message)
        if trial.is_failure and answer.test:
            return trial._replace(culprit=parse_node_id(answer.test))
        if trial.is_failure and request.tests:  # none of them could even be imported
            return trial._replace(culprit=request.tests[0])
        return trial

    def settle(self) -> None:
        if not self._last.has_ended:
            self._last = _Answer(has_ended=True)
            self._ask({"is_for_the_fork": True})

    def _edit_of(self, listed: ListedMutant) -> dict[str, object]:
        return {
            "path": str(self._root / listed.mutant.file),
            "start": listed.mutant.start,
            "end": listed.mutant.end,
            "replacement": listed.mutant.replacement,
            "function": listed.function,
        }

    def _ask(self, fields: object, seconds: float = 0, while_waiting: Callable[[], None] = lambda: None) -> _Answer:
        runner = self._runner
        try:
            line = self._channel.ask(msgspec.json.encode(fields).decode(), seconds + runner.timeout, while_waiting)
        except EOFError:
            message = "pytest ended before it had run the mutants. Run the gate again."
            raise MutagateError(
                Code.COMMAND_FAILED, f"{message}\n{runner.excerpt(self._channel.stderr)}".strip()
            ) from None
        except TimeoutError:
            message = f"pytest gave no answer in {runner.timeout:g} s. Raise `timeout` if the tests need longer."
            raise MutagateError(Code.COMMAND_TIMEOUT, message) from None
        return msgspec.json.decode(line, type=_Answer)

    def _shut_down(self) -> None:
        """Lets pytest's plugins clean up."""
        with contextlib.suppress(EOFError, TimeoutError, MutagateError, KeyboardInterrupt):
            self.settle()
            self._channel.ask("null", _SHUTDOWN_SECONDS)
