"""The log of the commands that a gate has run."""

import threading
from pathlib import Path

from msgspec import Struct


class Command(Struct):
    """A command that has ended. The run record holds these, so a field is only ever added."""

    argv: list[str]
    exit_code: int
    seconds: float
    stdout_tail: str
    stderr_tail: str


class CommandLog:
    """A list of commands, and a folder with the whole output of each. It outlasts an error, whose record shows it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.commands: list[Command] = []
        self.tool_version: str | None = None  # set as soon as it is known
        self._lock = threading.Lock()

    def add(self, command: Command, whole_output: str) -> None:
        with self._lock:
            self.commands.append(command)
            number = len(self.commands)
        self.write(f"{number:02}-{Path(command.argv[0]).name}.log", whole_output)

    def write(self, name: str, text: str) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / name
        path.write_text(text, "utf-8", "replace")
        return path
