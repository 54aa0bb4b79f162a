"""The Python environment in which mutmut and the port's tests run."""

import os
import shutil
import sys
from pathlib import Path

from mutagate.adapters.base import Job
from mutagate.project.gate_file import MutationGate
from mutagate.system import files
from mutagate.system.errors import NotInstalledYet

REQUIREMENT = "mutmut>=3.8,<3.9"

_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")


class MutmutGate(MutationGate, kw_only=True):
    python: str | None = None
    requirements: list[str] | str | None = None


class Environment:
    def __init__(self, job: Job, gate: MutmutGate) -> None:
        self._job = job
        self._gate = gate
        # An environment cannot be moved, so even a sandboxed run uses the one at home.
        self._home = job.port.workspace.root / job.port.path
        self._built = job.port.workspace.state / "envs" / job.port.name

    def python(self) -> list[str] | None:
        """The command that starts the port's interpreter; None if the gate's `command` does not let us tell."""
        command = self._job.port.argv(self._gate.command)
        if command[-2:] == ["-m", "mutmut"]:
            return command[:-2]
        if command[1:] and command[-1] == "mutmut":
            return [*command[:-1], "python"]
        if command:
            return self._beside(command[0]) if len(command) == 1 else None
        if self._gate.requirements is not None:
            if not self._is_built():
                raise NotInstalledYet(
                    f"the port's environment is not built yet. `mutagate run {self._job.port.name}` builds it."
                )
            return [str(self._built / "bin/python")]
        if self._gate.python or (self._home / ".venv/bin/python").exists():
            return [self._named(self._gate.python or ".venv/bin/python")]
        return self._beside("mutmut") or [sys.executable]

    def build(self) -> None:
        if self._gate.requirements is None or self._is_built():
            return
        self._job.progress("building the Python environment")
        self._job.port.workspace.state_folder("envs")
        base = self._named(self._gate.python) if self._gate.python else sys.executable
        self._job.runner.check([base, "-m", "venv", "--clear", str(self._built)], self._home)
        pip = [str(self._built / "bin/python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        self._job.runner.check([*pip, REQUIREMENT, *self._pip_arguments()], self._home)
        (self._built / "built-from").write_text(self._recipe())

    def _is_built(self) -> bool:
        stamp = self._built / "built-from"
        return stamp.is_file() and stamp.read_text() == self._recipe() and (self._built / "bin/python").exists()

    def _recipe(self) -> str:
        arguments = self._pip_arguments()
        named = [self._home / name for name in (*arguments, *_PROJECT_FILES)]
        read = {path for file in named for path in (file.parent.glob("*.txt") if file.suffix == ".txt" else [file])}
        contents = [files.file_digest(path) for path in sorted(read) if path.is_file()]
        return files.value_digest(
            [str(self._built), self._gate.python or sys.version, REQUIREMENT, arguments, contents]
        )

    def _pip_arguments(self) -> list[str]:
        given = self._gate.requirements or []
        arguments: list[str] = []
        for word in [given] if isinstance(given, str) else given:
            if word.endswith(".txt") and not word.startswith("-") and arguments[-1:] not in (["-r"], ["-c"]):
                arguments.append("-r")
            arguments += word.split(maxsplit=1) if word.startswith("-") else [word]
        return arguments

    def _named(self, python: str) -> str:
        python = python.replace("{root}", str(self._job.port.workspace.root))
        # Not resolved: a virtual environment's interpreter is a link, and is another interpreter at its far end.
        return os.path.normpath(self._home / python) if "/" in python else python

    def _beside(self, script: str) -> list[str] | None:
        name = str(self._job.port.workdir / script) if "/" in script else script
        found = shutil.which(name, path=self._job.runner.env.get("PATH"))
        python = Path(found).resolve().with_name("python") if found else None
        return [str(python)] if python and python.exists() else None
