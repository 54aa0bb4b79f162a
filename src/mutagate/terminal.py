"""The terminal. Results go to stdout and progress to stderr, and no other module writes to either."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Literal

from rich.console import Console
from rich.text import Text

from mutagate.model import Progress
from mutagate.render.common import inert
from mutagate.render.text import Piece, line, quoted

_PLAIN_PROGRESS_SECONDS = 10


class Terminal:
    def __init__(self) -> None:
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="replace")
        colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
        self._out, self._err = (
            Console(stderr=is_err, soft_wrap=True, color_system=colours) for is_err in (False, True)
        )

    @property
    def is_interactive(self) -> bool:
        return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()

    @property
    def size(self) -> tuple[int, int]:
        return self._out.size

    def show(self, lines: Iterable[Text]) -> None:
        if self._out.color_system is None:  # rich takes a moment for each line, and there may be thousands
            self._out.file.write("".join(f"{text.plain.rstrip()}\n" for text in lines))
            self._out.file.flush()
        else:
            self._out.print(Text("\n").join(lines))

    def say(self, *pieces: Piece) -> None:
        self.show([line(*pieces)])

    def write(self, document: str, *, aside: bool = False) -> None:
        """A result in a format for programs, always as UTF-8."""
        stream = sys.stderr if aside else sys.stdout
        stream.flush()
        stream.buffer.write(document.encode())
        stream.buffer.flush()

    def warn(self, message: str) -> None:
        self._err.print(Text("\n").join(quoted(message, "")))

    @contextlib.contextmanager
    def progress(self, name: str) -> Iterator[Progress]:
        if not self._err.is_terminal or self._err.is_dumb_terminal:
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
            task = live.add_task(inert(name), total=None, counts="")

            def update(activity: str, done: int | None = None, total: int | None = None) -> None:
                counts = f"{done}/{total}" if total else ""
                live.update(
                    task, description=inert(f"{name}: {activity}"), completed=done or 0, total=total, counts=counts
                )

            yield update

    def screen(self, lines: Iterable[Text]) -> None:
        self._out.clear()
        self.show(lines)

    def read_key(self) -> str:
        """One key press; `q` at the end of input."""
        import termios
        import tty

        descriptor = sys.stdin.fileno()
        before = termios.tcgetattr(descriptor)
        try:
            tty.setcbreak(descriptor, termios.TCSANOW)
            key = os.read(descriptor, 1)
        finally:
            termios.tcsetattr(descriptor, termios.TCSANOW, before)
        return "q" if key in (b"", b"\x04") else key.decode(errors="replace")

    def ask(self, prompt: str) -> str:
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (importing it gives input() line editing)
        try:
            return input(prompt).strip()
        except EOFError:
            return ""


class _PlainProgress:
    def __init__(self, terminal: Terminal, name: str) -> None:
        self._terminal = terminal
        self._name = name
        self._last = ("", 0.0)

    def __call__(self, activity: str, done: int | None = None, total: int | None = None) -> None:
        if activity != self._last[0] or time.monotonic() > self._last[1] + _PLAIN_PROGRESS_SECONDS:
            self._last = (activity, time.monotonic())
            self._terminal.warn(f"{self._name}: {activity}" + (f" {done}/{total}" if total else ""))
