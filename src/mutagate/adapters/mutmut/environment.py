"""The Python environment in which mutmut and the port's tests run."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import cast

from mutagate.adapters.base import Job
from mutagate.adapters.mutmut.config import PROJECT_FILES
from mutagate.adapters.mutmut.gate import MutmutGate, uses_own_runner
from mutagate.project.gate_file import expand
from mutagate.project.walk import FileListing, GeneratedFolders
from mutagate.source.text import decode
from mutagate.system.errors import Code, NotInstalledYet
from mutagate.system.hashing import file_digest, value_digest

REQUIREMENT = "mutmut>=3.8,<3.9"

_LATER_MUTMUT = re.compile(r"\bmutmut\s*[=~>]=\s*3\.(9|10)\b")

_LOCAL_PACKAGE = re.compile(r"(?:^|\s|file:/*?)((?:\.\.?)?/[^\s\[;#]+)", re.MULTILINE)


class Environment:
    """The port's environment: the user's own, or one that is built from the gate's `requirements`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._gate = cast(MutmutGate, job.port.gate)
        # An environment cannot be moved, so even a sandboxed run uses the one in the user's working tree.
        self._port_folder = job.port.workspace.root / job.port.path
        self._built = job.port.workspace.state / "envs" / job.port.name

    def python(self) -> list[str] | None:
        """The command that starts the port's interpreter; None if the gate's `command` does not let us tell."""
        if self._gate.command:
            return self._python_of_command(self._job.command())
        if self._gate.requirements is not None:
            if not self._is_built():
                message = f"the port's environment is not built yet. `mutagate run {self._job.port.name}` builds it."
                raise NotInstalledYet(Code.TOOL_MISSING, message)
            return [str(self._built / "bin/python")]
        if self._gate.python or (self._port_folder / ".venv/bin/python").exists():
            return [self._interpreter(self._gate.python or ".venv/bin/python")]
        program = "pytest" if uses_own_runner(self._gate) else "mutmut"
        return self._python_beside(program) or [sys.executable]

    def build(self) -> None:
        if self._gate.requirements is None or self._is_built():
            return
        job = self._job
        job.progress("building the Python environment")
        job.port.workspace.state_folder("envs")
        base = self._interpreter(self._gate.python or sys.executable)
        job.runner.check([base, "-m", "venv", "--clear", str(self._built)], self._port_folder)
        pip = [str(self._built / "bin/python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        job.runner.check([*pip, self._runner_requirement(), *self._pip_arguments()], self._port_folder)
        (self._built / "built-from").write_text(self._recipe())

    def _python_of_command(self, command: list[str]) -> list[str] | None:
        if command[-2:] == ["-m", "mutmut"]:
            return command[:-2]
        if len(command) == 1:
            return self._python_beside(command[0])
        if command[-1] == "mutmut":  # such as `uv run mutmut`
            return [*command[:-1], "python"]
        return None

    def _is_built(self) -> bool:
        stamp = self._built / "built-from"
        return stamp.is_file() and stamp.read_text() == self._recipe() and (self._built / "bin/python").exists()

    def _recipe(self) -> str:
        """A digest of all that decides what is installed."""
        contents = list(map(file_digest, [*self._requirement_files(), *self._files_of_local_packages()]))
        return value_digest(
            [
                str(self._built),
                self._gate.python or sys.version,
                self._runner_requirement(),
                self._pip_arguments(),
                contents,
            ]
        )

    def _requirement_files(self) -> list[Path]:
        paths = set()
        for name in (*self._pip_arguments(), *PROJECT_FILES):
            path = self._port_folder / name
            paths.add(path)
            if path.suffix == ".txt":  # a requirements file may include those beside it
                paths.update(path.parent.glob("*.txt"))
        return sorted(filter(Path.is_file, paths))

    def _files_of_local_packages(self) -> list[Path]:
        """The port's own code is imported from where it is, so it calls for no new install."""
        texts = self._pip_arguments()
        texts += [decode(path.read_bytes()) for path in self._requirement_files() if path.suffix == ".txt"]
        paths: list[Path] = []
        for name in _LOCAL_PACKAGE.findall("\n".join(texts)):
            folder = (self._port_folder / name).resolve()
            if folder.is_file():
                paths.append(folder)
            elif folder.is_dir() and not self._port_folder.is_relative_to(folder):
                listing = FileListing(folder, folder, self._job.port.generated.plus(GeneratedFolders(names=("build",))))
                paths += [folder / file for file in listing.aliases]
        return paths

    def _runner_requirement(self) -> str:
        """mutmut is 3.8, unless the user asks for a later one: another version may make other mutants."""
        if uses_own_runner(self._gate):
            return "pytest"
        texts = [*self._pip_arguments(), *(decode(path.read_bytes()) for path in self._requirement_files())]
        if any(map(_LATER_MUTMUT.search, texts)):
            return "mutmut>=3.8,<3.11"
        return REQUIREMENT

    def _pip_arguments(self) -> list[str]:
        requirements = self._gate.requirements or []
        if isinstance(requirements, str):
            requirements = [requirements]
        arguments: list[str] = []
        for word in requirements:
            if word.startswith("-"):
                arguments += word.split(maxsplit=1)
            elif word.endswith(".txt") and arguments[-1:] not in (["-r"], ["-c"]):
                arguments += ["-r", word]
            else:
                arguments.append(word)
        return arguments

    def _interpreter(self, python: str) -> str:
        python = expand(python, self._job.port.workspace.root)
        if "/" not in python:
            return python
        # Not resolved: a virtual environment's interpreter is a link, and is another interpreter at its far end.
        return os.path.normpath(self._port_folder / python)

    def _python_beside(self, script: str) -> list[str] | None:
        if "/" in script:
            script = str(self._job.port.workdir / script)
        script_path = shutil.which(script, path=self._job.runner.env.get("PATH"))
        if script_path is None:
            return None
        python = Path(script_path).resolve().with_name("python")
        return [str(python)] if python.exists() else None
