"""Our side of plugins/fork_server.py."""

import contextlib
import json
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from mutagate.adapters.mutmut.listing.listed_mutant import ListedMutant
from mutagate.adapters.mutmut.runner.coverage import Coverage
from mutagate.adapters.mutmut.runner.launcher import Launcher
from mutagate.system.errors import Code, MutagateError

_SHUTDOWN_SECONDS = 30


class Limits(NamedTuple):
    """Each test gets the seconds below, plus `factor` times its usual time or `expected`, whichever is longer."""

    cpu: float
    wall: float
    factor: float
    expected: float = 0


class Answer(Struct):
    """How one fork ended."""

    ending: Literal["passed", "failed", "timeout", "invalid", "missing", "needs_import"]
    test: str = ""  # the one that failed or did not end; for `invalid`, the compiler's message
    failed_twice: bool = False  # the test was run again in the same fork, and failed again
    seconds: float = 0
    created: list[str] = []

    @property
    def is_detection(self) -> bool:
        return self.ending in ("failed", "timeout")


class ForkServer(contextlib.ExitStack):
    """One running server. It is warm if `stop_before` is None, and else cold for that file."""

    def __init__(self, launcher: Launcher, coverage: Coverage, stop_before: str | None) -> None:
        super().__init__()
        self.stop_before = stop_before
        self._launcher = launcher
        fixtures = [] if stop_before else coverage.preloaded_fixtures
        program = launcher.program(
            "fork_server",
            stop_before=stop_before,
            fixtures=fixtures,
            seconds_by_test=coverage.seconds_by_test(),
            modules=coverage.trace.library_modules,
        )
        job = launcher.job
        self._channel = self.enter_context(job.runner.open_channel(program.argv, job.port.workdir, program.env))
        self.callback(self._shut_down)

    def run(
        self, listed: ListedMutant | None, tests: list[str] | None, limits: Limits, repeat_among_first: int = 0
    ) -> Answer:
        """With no mutant it is a control. With no list of tests, it runs the whole suite.

        If one of the first `repeat_among_first` tests fails, it is run once more.
        """
        edit = self._edit_of(listed) if listed else None
        request = {"edit": edit, "tests": tests, "limits": limits._asdict(), "repeat_among_first": repeat_among_first}
        runner = self._launcher.job.runner
        try:
            fields = json.loads(self._channel.ask(msgspec.json.encode(request).decode(), runner.timeout))
        except EOFError:
            fields = None
        except TimeoutError:
            message = f"pytest gave no answer in {runner.timeout:g} s. Raise `timeout` if the tests need longer."
            raise MutagateError(Code.COMMAND_TIMEOUT, message) from None
        if fields is None:
            message = "pytest ended before it ran the mutants. Run the gate again, or set `runner: mutmut`."
            raise MutagateError(Code.COMMAND_FAILED, f"{message}\n{runner.excerpt(self._channel.stderr)}".strip())
        answer = msgspec.convert(fields, Answer)
        self._launcher.remove_leftovers(answer.created)
        return answer

    def _edit_of(self, listed: ListedMutant) -> dict[str, object]:
        return {
            "path": self._launcher.real_path(listed.mutant.file),
            "start": listed.mutant.start,
            "end": listed.mutant.end,
            "replacement": listed.mutant.replacement,
            "function": listed.function,
        }

    def _shut_down(self) -> None:
        """Lets pytest's plugins clean up."""
        with contextlib.suppress(EOFError, TimeoutError, MutagateError):
            self._channel.ask("null", _SHUTDOWN_SECONDS)
