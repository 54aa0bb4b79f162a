"""Starting and stopping processes. No other module does."""

import contextlib
import os
import re
import selectors
import shlex
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, Self

from msgspec import Struct

from mutagate.system.errors import MutagateError, NotRun
from mutagate.system.files import MIB
from mutagate.system.process.line_channel import LineChannel
from mutagate.system.redaction import redactor

MAX_OUTPUT_BYTES = 32 * MIB
GIT_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_TAIL_BYTES = 64 * 1024
_POLL_SECONDS = 0.05
_FIRST_CHECK_SECONDS = 0.25  # most test runs are over by then
_GRACE_SECONDS = 2
_MARK = "MUTAGATE_RUN"
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

Stop = Literal["deadline", "memory"]


class Command(Struct):
    """A command as the run record shows it."""

    argv: list[str]
    exit_code: int
    seconds: float
    stdout_tail: str
    stderr_tail: str


class Outcome(Struct):
    exit_code: int
    seconds: float
    stdout: str
    stderr: str
    stopped: Stop | None

    @property
    def output(self) -> str:
        return _COLOUR.sub("", f"{self.stdout}\n{self.stderr}").strip()


class _Capture:
    """The start and the end of a stream of any length."""

    def __init__(self, listener: Callable[[str], None] | None) -> None:
        self.head, self.tail, self.listener = bytearray(), b"", listener

    def add(self, chunk: bytes) -> None:
        if len(self.head) < MAX_OUTPUT_BYTES:
            self.head += chunk
            if self.listener:
                self.listener(chunk.decode(errors="replace"))
        else:
            self.tail = (self.tail + chunk)[-_TAIL_BYTES:]

    def text(self) -> str:
        cut = b"\n[output cut]\n" if self.tail else b""
        return (self.head + cut + self.tail).decode(errors="replace")


class Runner:
    """Runs the commands of one gate, logs them, and leaves none of their processes behind. Safe across threads."""

    def __init__(self, logs: Path, env: Mapping[str, str], timeout: float) -> None:
        self.commands: list[Command] = []
        self.timeout = timeout
        self.logs = logs
        self._token = uuid.uuid4().hex
        # A commit hook inherits GIT_DIR and its kin, which would point a test's own git calls at the user's repository.
        inherited = {name: value for name, value in os.environ.items() if name not in GIT_LOCATION}
        self.env = inherited | dict(env)
        self.redact = redactor(self.env)
        self.env[_MARK] = f"{self.env.get(_MARK, '')} {self._token}"
        self._watchdog: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._cancelled = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        if self._watchdog:
            self._watchdog.communicate()

    def cancel(self) -> None:
        """Makes the commands on other threads stop."""
        self._cancelled = True

    def run(
        self,
        argv: Sequence[str],
        cwd: Path,
        *,
        env: Mapping[str, str] | None = None,
        listener: Callable[[str], None] | None = None,
    ) -> Outcome:
        """Runs a command and records it. Any exit code is returned; a hang or a signal is an error."""
        outcome = self.capture(argv, cwd, env=env, listener=listener)
        self._log(argv, outcome)
        if outcome.stopped:
            raise self.failure(
                f"`{self._shown(argv)}` was stopped after {self.timeout:g} s. Raise `timeout` if it needs longer",
                outcome,
            )
        if outcome.exit_code < 0 or outcome.exit_code in (130, 137, 143):
            number = abs(outcome.exit_code) % 128
            raise self.failure(f"`{self._shown(argv)}` was killed by signal {number}. Run the gate again", outcome)
        return outcome

    def check(self, argv: Sequence[str], cwd: Path, *, env: Mapping[str, str] | None = None) -> Outcome:
        """Runs a command that has to succeed."""
        outcome = self.run(argv, cwd, env=env)
        if outcome.exit_code:
            raise self.failure(f"`{self._shown(argv)}` exited with {outcome.exit_code}. Mend what it reports", outcome)
        return outcome

    def failure(self, message: str, outcome: Outcome) -> MutagateError:
        tail = self.tail(outcome.output)
        return MutagateError(f"{message}. Its output ends:\n{tail}" if tail else f"{message}.")

    def tail(self, text: str) -> str:
        lines = [line.rstrip()[:400] for line in re.split(r"[\r\n]", self.redact(text[-_TAIL_BYTES:])) if line.strip()]
        return "\n".join(lines[-25:])

    def capture(
        self,
        argv: Sequence[str],
        cwd: Path,
        *,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        memory: int | None = None,
        listener: Callable[[str], None] | None = None,
    ) -> Outcome:
        """Runs a command without recording it: for probes, and for the thousands of test runs of a gate."""
        started = time.monotonic()
        with self._started(argv, cwd, env, subprocess.DEVNULL) as child:
            assert child.stdout and child.stderr
            streams = {child.stdout.fileno(): _Capture(listener), child.stderr.fileno(): _Capture(listener)}
            stopped = self._pump(child, streams, started + (timeout or self.timeout), memory)
        stdout, stderr = (stream.text() for stream in streams.values())
        return Outcome(child.returncode, time.monotonic() - started, stdout, stderr, stopped)

    @contextlib.contextmanager
    def open_channel(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Iterator[LineChannel]:
        """Starts a command that answers each line of its input with one line."""
        with self._started(argv, cwd, env, subprocess.PIPE) as child:
            assert child.stdin and child.stdout and child.stderr
            yield LineChannel(child.stdin, child.stdout, child.stderr, self._check_cancelled)

    @contextlib.contextmanager
    def _started(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str] | None, stdin: int
    ) -> Iterator["subprocess.Popen[bytes]"]:
        self._check_cancelled()
        self._start_watchdog()
        if not cwd.is_dir():
            raise MutagateError(f"{cwd}: no such folder. Correct `path` or `workdir` in the gate file.")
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
            raise NotRun(f"`{argv[0]}` was not found. Install it, or put it on PATH.") from None
        with child:
            try:
                yield child
            finally:
                _stop_group(child)

    def _pump(
        self, child: "subprocess.Popen[bytes]", streams: dict[int, _Capture], deadline: float, memory: int | None
    ) -> Stop | None:
        next_check = time.monotonic() + _FIRST_CHECK_SECONDS
        with selectors.DefaultSelector() as selector:
            for descriptor in streams:
                selector.register(descriptor, selectors.EVENT_READ)
            while True:
                for key, _ in selector.select(_POLL_SECONDS) if selector.get_map() else ():
                    if chunk := os.read(key.fd, _TAIL_BYTES):
                        streams[key.fd].add(chunk)
                    else:
                        selector.unregister(key.fd)
                if not selector.get_map():
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        child.wait(_POLL_SECONDS)
                        return None
                if (now := time.monotonic()) < next_check:
                    continue
                next_check = now + _POLL_SECONDS
                self._check_cancelled()
                if child.poll() is not None:
                    # A grandchild holds the pipes open. One read takes all that a pipe can buffer.
                    for key, _ in selector.select(0):
                        streams[key.fd].add(os.read(key.fd, MIB))
                    return None
                if now > deadline:
                    return "deadline"
                if memory and _resident_bytes(child.pid) > memory:
                    return "memory"

    def _check_cancelled(self) -> None:
        if self._cancelled:
            raise MutagateError("the run was stopped.")

    def _start_watchdog(self) -> None:
        with self._lock:
            self._watchdog = self._watchdog or subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("watchdog.py")), _MARK, self._token],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def _log(self, argv: Sequence[str], outcome: Outcome) -> None:
        tails = (self.tail(_COLOUR.sub("", text[-_TAIL_BYTES:])) for text in (outcome.stdout, outcome.stderr))
        with self._lock:
            self.commands.append(
                Command(list(map(self.redact, argv)), outcome.exit_code, round(outcome.seconds, 3), *tails)
            )
            number = len(self.commands)
        self.logs.mkdir(parents=True, exist_ok=True)
        text = f"$ {shlex.join(argv)}\n{outcome.stdout}\n--- stderr\n{outcome.stderr}"
        (self.logs / f"{number:02}-{Path(argv[0]).name}.log").write_text(self.redact(text), "utf-8", "replace")

    def _shown(self, argv: Sequence[str]) -> str:
        text = self.redact(shlex.join([Path(argv[0]).name, *argv[1:]]))
        return text if len(text) < 100 else f"{text[:97]}..."


def run_attached(argv: Sequence[str]) -> None:
    """Hands the terminal to a command, such as the user's editor."""
    subprocess.run(argv, check=False)


def _stop_group(child: "subprocess.Popen[bytes]") -> None:
    try:
        if child.poll() is None:
            _signal_group(child, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(_GRACE_SECONDS)
    finally:
        _signal_group(child, signal.SIGKILL)


def _signal_group(child: "subprocess.Popen[bytes]", number: int) -> None:
    # macOS answers EPERM for a group of zombies.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)


def _resident_bytes(pid: int) -> int:
    import psutil

    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0
