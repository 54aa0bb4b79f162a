"""The terminal. Results go to stdout and progress to stderr, and no other module writes to either."""

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

import msgspec
from rich.text import Text

from mutagate.cli.progress_counter import ProgressCounter
from mutagate.render.escape import escape_controls, escape_json
from mutagate.render.text import Piece, line, quoted
from mutagate.system.errors import MutagateError, as_mutagate_error, explain
from mutagate.system.process import posix
from mutagate.system.progress import Progress
from mutagate.system.text import well_formed

if TYPE_CHECKING:
    from rich.console import Console

_PLAIN_PROGRESS_SECONDS = 30


class Terminal:
    """The standard streams, with colour where they are a terminal."""

    def __init__(self, *, wants_json: bool = False) -> None:
        """With `wants_json`, stdout gets the command's answer and no text for people."""
        self._wants_json = wants_json
        self._has_written = False
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="replace")
        self._out, self._err = _console(sys.stdout), _console(sys.stderr)

    @property
    def is_interactive(self) -> bool:
        return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()

    @property
    def size(self) -> tuple[int, int]:
        return shutil.get_terminal_size()

    def show(self, lines: Iterable[Text]) -> None:
        if not self._wants_json:
            _print(lines, self._out, sys.stdout)

    def answer(self, result: object) -> None:
        if self._wants_json:
            self.write(escape_json(msgspec.json.encode(result)).decode() + "\n")

    def fail(self, error: MutagateError | OSError) -> None:
        """A program that asked for JSON gets the error as JSON too, unless it has already had its answer."""
        self.warn(f"mutagate: {explain(error)}")
        if not self._has_written:
            self.answer(
                {"error": {"code": as_mutagate_error(error).code.value, "message": well_formed(explain(error))}}
            )

    def say(self, *pieces: Piece) -> None:
        self.show([line(*pieces)])

    def write(self, document: str, *, to_stderr: bool = False) -> None:
        """A result in a format for programs, always as UTF-8."""
        stream = sys.stderr if to_stderr else sys.stdout
        self._has_written |= not to_stderr
        stream.flush()
        stream.buffer.write(document.encode())
        stream.buffer.flush()

    def warn(self, message: str) -> None:
        _print(quoted(message, ""), self._err, sys.stderr)

    @contextlib.contextmanager
    def progress(self, name: str) -> Iterator[Progress]:
        if self._err is None or not sys.stderr.isatty() or self._err.is_dumb_terminal:
            yield _PlainProgress(self, name)
            return
        from rich import progress

        columns = (
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[counts]}"),
            progress.TimeElapsedColumn(),
        )
        with progress.Progress(*columns, console=self._err, transient=True, refresh_per_second=4) as live:
            task = live.add_task(escape_controls(name), total=None, counts="")
            counter = ProgressCounter()

            def update(activity: str, done: int | None = None, total: int | None = None) -> None:
                counts = counter.describe(activity, done, total)
                live.update(
                    task,
                    description=escape_controls(f"{name}: {activity}"),
                    completed=done or 0,
                    total=total,
                    counts=counts,
                )

            yield update

    def screen(self, lines: Iterable[Text]) -> None:
        assert self._out, "only for an interactive terminal"
        self._out.clear()
        self._out.print(Text("\n").join(lines), soft_wrap=False)

    def read_key(self) -> str:
        """One key press; `q` at the end of input."""
        key = posix.read_key(sys.stdin.fileno())
        return "q" if key in (b"", b"\x04") else key.decode(errors="replace")

    def ask(self, prompt: str) -> str:
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (importing it gives input() line editing)
        try:
            return input(prompt).strip()
        except EOFError:
            return ""


class _PlainProgress:
    """Progress as ordinary lines, for a log: one for each new activity, and one every few seconds."""

    def __init__(self, terminal: Terminal, name: str) -> None:
        self._terminal = terminal
        self._name = name
        self._announced: set[str] = set()
        self._last_printed = 0.0
        self._counter = ProgressCounter()

    def __call__(self, activity: str, done: int | None = None, total: int | None = None) -> None:
        counts = self._counter.describe(activity, done, total)
        if activity in self._announced and time.monotonic() <= self._last_printed + _PLAIN_PROGRESS_SECONDS:
            return
        self._announced.add(activity)
        self._last_printed = time.monotonic()
        self._terminal.warn(f"{self._name}: {activity} {counts}")


def _console(stream: TextIO) -> "Console | None":
    """None for a file or a pipe, where plain lines do, and are much quicker."""
    if not (stream.isatty() or os.environ.get("FORCE_COLOR")):
        return None
    from rich.console import Console

    return Console(file=stream, soft_wrap=True, color_system=None if os.environ.get("NO_COLOR") else "auto")


def _print(lines: Iterable[Text], console: "Console | None", stream: TextIO) -> None:
    if console:
        console.print(Text("\n").join(lines))
    else:
        stream.write("".join(f"{text.plain.rstrip()}\n" for text in lines))
        stream.flush()
