"""Running commands."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

from msgspec import Struct

from mutagate.system.errors import Code, MutagateError, NotRun
from mutagate.system.files import MIB
from mutagate.system.interrupts import raise_if_interrupted
from mutagate.system.process import posix
from mutagate.system.process.excerpt import failure_excerpt
from mutagate.system.process.limits import LimitWatch, StopReason
from mutagate.system.process.line_channel import LineChannel
from mutagate.system.process.log import Command, CommandLog
from mutagate.system.process.posix import TAIL_BYTES, Child, OutputBuffer
from mutagate.system.redaction import redactor
from mutagate.system.text import truncate

GIT_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_RUN_VARIABLE = "MUTAGATE_RUN"  # marks every process of a run, so that the watchdog can find them
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_SIGNAL_EXIT_CODES = (130, 137, 143)  # how a shell reports SIGINT, SIGKILL and SIGTERM


class Outcome(Struct):
    """How a command ended, and what it printed."""

    exit_code: int
    seconds: float
    stdout: str
    stderr: str
    stopped: StopReason | None
    peak_bytes: int = 0  # measured only under a limit on memory

    @property
    def output(self) -> str:
        return _COLOUR.sub("", f"{self.stdout}\n{self.stderr}").strip()


class Runner:
    """Runs the commands of one gate, logs them, and leaves none of their processes behind. Safe across threads."""

    def __init__(self, log: CommandLog, env: Mapping[str, str], timeout: float) -> None:
        self.log = log
        self.timeout = timeout
        self.env = {**os.environ}
        # A commit hook inherits GIT_DIR and its kin, which would point a test's own git calls at the user's repository.
        for name in GIT_LOCATION:
            self.env.pop(name, None)
        self.env.update(env)
        self.redact = redactor(self.env)
        self._token = uuid.uuid4().hex
        self.env[_RUN_VARIABLE] = f"{self.env.get(_RUN_VARIABLE, '')} {self._token}"
        self._watchdog: Child | None = None
        self._lock = threading.Lock()
        self._cancelled = False
        self._interrupted: Outcome | None = None  # what the last command had printed by then

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cancelled = True
        if self._watchdog:
            self._watchdog.communicate()

    @contextlib.contextmanager
    def cancelling(self) -> Iterator[None]:
        """Makes the commands on other threads stop, for a block that waits for those threads."""
        self._cancelled = True
        yield
        self._cancelled = False

    def run(
        self,
        argv: Sequence[str],
        cwd: Path,
        *,
        env: Mapping[str, str] | None = None,
        listener: Callable[[str], None] | None = None,
    ) -> Outcome:
        """Runs a command and logs it. Any exit code is returned; a hang or a signal is an error."""
        try:
            outcome = self.capture(argv, cwd, env=env, listener=listener)
        except KeyboardInterrupt:
            if self._interrupted:
                self.add_to_log(argv, self._interrupted)
            raise
        self.add_to_log(argv, outcome)
        if outcome.stopped:
            message = f"`{self.shown(argv)}` was stopped after {self.timeout:g} s. Raise `timeout` if it needs longer"
            raise self.failure(Code.COMMAND_TIMEOUT, message, outcome)
        if outcome.exit_code < 0 or outcome.exit_code in _SIGNAL_EXIT_CODES:
            message = f"`{self.shown(argv)}` was killed by signal {abs(outcome.exit_code) % 128}. Run the gate again"
            raise self.failure(Code.COMMAND_KILLED, message, outcome)
        return outcome

    def check(self, argv: Sequence[str], cwd: Path, *, env: Mapping[str, str] | None = None) -> Outcome:
        """Runs a command that has to succeed."""
        outcome = self.run(argv, cwd, env=env)
        if outcome.exit_code:
            message = f"`{self.shown(argv)}` exited with {outcome.exit_code}. Fix the errors below"
            raise self.failure(Code.COMMAND_FAILED, message, outcome)
        return outcome

    def capture(
        self,
        argv: Sequence[str],
        cwd: Path,
        *,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        memory: int | None = None,
        listener: Callable[[str], None] | None = None,
        keeps_helpers: bool = False,
    ) -> Outcome:
        """Runs a command without logging it: for probes, and for the thousands of test runs of a gate.

        With `keeps_helpers`, what it leaves running, such as a compiler's server, stays until the gate ends.
        """
        started = time.monotonic()
        stdout, stderr = OutputBuffer(listener), OutputBuffer(listener)

        def check_limits() -> StopReason | None:
            self._check_cancelled()
            return watch.exceeded()

        with self._start(argv, cwd, env, subprocess.DEVNULL, keeps_helpers=keeps_helpers) as child:
            assert child.stdout and child.stderr
            watch = LimitWatch(child.pid, timeout or self.timeout, memory)
            buffers = {child.stdout.fileno(): stdout, child.stderr.fileno(): stderr}
            try:
                stopped = posix.read_until_exit(child, buffers, check_limits)
            except KeyboardInterrupt:
                self._interrupted = Outcome(
                    -signal.SIGINT, time.monotonic() - started, stdout.text(), stderr.text(), None
                )
                raise
        seconds = time.monotonic() - started
        return Outcome(child.returncode, seconds, stdout.text(), stderr.text(), stopped, watch.peak_bytes)

    @contextlib.contextmanager
    def open_channel(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Iterator[LineChannel]:
        """Starts a command that answers each line of its input with one line."""
        with self._start(argv, cwd, env, subprocess.PIPE) as child:
            assert child.stdin
            with child.stdin:  # the end of its input tells it to end
                yield LineChannel(child, self._check_cancelled)

    @contextlib.contextmanager
    def removed_if_killed(self, folder: Path) -> Iterator[None]:
        """Has the watchdog remove a temporary folder if mutagate is killed before it can do so itself."""
        self._tell_watchdog("add", folder)
        try:
            yield
        finally:
            self._tell_watchdog("forget", folder)

    def failure(self, code: Code, message: str, outcome: Outcome) -> MutagateError:
        """An error that quotes the cause from a command's output."""
        if excerpt := self.excerpt(outcome.output):
            return MutagateError(code, f"{message}.\n{excerpt}")
        return MutagateError(code, f"{message}.")

    def excerpt(self, text: str) -> str:
        return "\n".join(failure_excerpt(self._lines(text[-MIB:])))

    def tail(self, text: str) -> str:
        return "\n".join(self._lines(text[-TAIL_BYTES:])[-25:])

    def _lines(self, text: str) -> list[str]:
        lines = re.split(r"[\r\n]", self.redact(_COLOUR.sub("", text)))
        return [line.rstrip()[:400] for line in lines if line.strip()]

    def shown(self, argv: Sequence[str]) -> str:
        """A command as a message names it."""
        return truncate(self.redact(shlex.join([Path(argv[0]).name, *argv[1:]])), 100)

    @contextlib.contextmanager
    def _start(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str] | None, stdin: int, *, keeps_helpers: bool = False
    ) -> Iterator[Child]:
        self._check_cancelled()
        self._start_watchdog()
        if not cwd.is_dir():
            message = f"{cwd}: no such folder. Correct `path` or `workdir` in the gate file."
            raise MutagateError(Code.FILE_NOT_FOUND, message)
        try:
            child = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**self.env, "PWD": str(cwd), **(env or {})},
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise program_not_found(argv[0]) from None
        with child:
            try:
                yield child
            finally:
                if not (keeps_helpers and child.poll() is not None):
                    posix.stop_group(child)

    def _check_cancelled(self) -> None:
        raise_if_interrupted()
        if self._cancelled:
            raise MutagateError(Code.COMMAND_KILLED, "the run was stopped.")

    def _tell_watchdog(self, action: str, folder: Path) -> None:
        self._start_watchdog()
        assert self._watchdog and self._watchdog.stdin
        self._watchdog.stdin.write(f"{json.dumps([action, str(folder)])}\n".encode())
        self._watchdog.stdin.flush()

    def _start_watchdog(self) -> None:
        posix.require_posix()
        with self._lock:
            self._watchdog = self._watchdog or subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("watchdog.py")), _RUN_VARIABLE, self._token],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def add_to_log(self, argv: Sequence[str], outcome: Outcome) -> None:
        command = Command(
            argv=[self.redact(word) for word in argv],
            exit_code=outcome.exit_code,
            seconds=round(outcome.seconds, 3),
            stdout_tail=self.tail(outcome.stdout),
            stderr_tail=self.tail(outcome.stderr),
        )
        self.log.add(command, self.redact(f"$ {shlex.join(argv)}\n{outcome.stdout}\n--- stderr\n{outcome.stderr}"))


def program_not_found(program: str) -> NotRun:
    return NotRun(Code.TOOL_MISSING, f"`{program}` was not found. Install it, or put it on PATH.")


def run_attached(argv: Sequence[str]) -> None:
    """Hands the terminal to a command, such as the user's editor."""
    subprocess.run(argv, check=False)
