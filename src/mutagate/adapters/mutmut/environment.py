"""The Python environment in which mutmut and the port's tests run."""

import os
import re
import shlex
import shutil
import sys
from functools import cached_property
from pathlib import Path
from typing import cast

from mutagate.adapters.mutmut.gate import MutmutGate, uses_own_runner
from mutagate.adapters.mutmut.project.groups import is_imported, package_name
from mutagate.adapters.mutmut.project.manifests import PROJECT_FILES, Manifests
from mutagate.adapters.mutmut.project.project_build import ProjectBuild
from mutagate.project.gate_file import expand
from mutagate.project.job import Job
from mutagate.project.walk import FileListing, GeneratedFolders
from mutagate.source.text import decode
from mutagate.system.errors import Code, NotInstalledYet
from mutagate.system.hashing import file_digest, value_digest

PYTEST = "pytest>=7,<10"
REQUIREMENT = "mutmut>=3.8,<3.9"

_LATER_MUTMUT = re.compile(r"\bmutmut\s*[=~>]=\s*3\.(9|10)\b")

_LOCAL_PACKAGE = re.compile(r"(?:^|\s|file:/*?)((?:\.\.?)?/[^\s\[;#]+)", re.MULTILINE)


class Environment:
    """The port's environment: the user's own, or one that is built from the project's manifests or `requirements`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._gate = cast(MutmutGate, job.port.gate)
        # An environment cannot be moved, so even a sandboxed run uses the one in the user's working tree.
        self._port_folder = job.port.workspace.root / job.port.path
        self._built = job.port.workspace.state / "envs" / job.port.name
        # A CI system brings the environment to a fresh checkout, which lacks the files that the install generated.
        self._installed_here = job.port.workspace.state / "installed" / job.port.name

    def python(self) -> list[str] | None:
        """The command that starts the port's interpreter; None if the gate's `command` does not let us tell."""
        if self._gate.command:
            return self._python_of_command(self._job.command())
        if self._is_ours_to_build:
            if not self._is_built():
                message = "the port's environment is not built yet. `mutagate init --install` or a run builds it."
                raise NotInstalledYet(Code.TOOL_MISSING, message)
            return [str(self._built / "bin/python")]
        if self._gate.python or (self._port_folder / ".venv/bin/python").exists():
            return [self._interpreter(self._gate.python or ".venv/bin/python")]
        program = "pytest" if uses_own_runner(self._gate) else "mutmut"
        return self._python_beside(program) or [sys.executable]

    def build(self) -> None:
        if not self._is_ours_to_build or self._is_built():
            return
        job = self._job
        job.progress("building the Python environment")
        job.port.workspace.state_folder("envs")
        base = self._interpreter(self._gate.python) if self._gate.python else None
        arguments = [self._runner_requirement(), *self._pip_arguments()]
        is_outdated = not self._follows_the_recipe()
        if self._project_build:
            if is_outdated:
                self._project_build.create(self._built, base)
            self._project_build.install(self._built, arguments)
        else:
            if is_outdated:
                job.runner.check([base or sys.executable, "-m", "venv", "--clear", str(self._built)], self._port_folder)
            pip = [str(self._built / "bin/python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            job.runner.check([*pip, *arguments], self._port_folder)
        (self._built / "built-from").write_text(self._recipe())
        job.port.workspace.state_folder("installed")
        self._installed_here.touch()

    def hint_for_output(self, output: str) -> str:
        """Where to declare a module that the tests could not import."""
        missing = re.search(r"No module named '([\w.]+)'", output)
        if not missing:
            return ""
        package = missing[1].partition(".")[0]
        files = [self._job.port.root / file for file in self._job.port.files]
        places = (place for file in files for place in (file.with_suffix(""), *file.parents) if place.name == package)
        if any(not (place.parent / "__init__.py").exists() for place in places):  # else it is `other.package`
            return f"The project's own module `{missing[1]}` cannot be imported. If a build makes it, add a `setup`."
        is_asked_for = any(is_imported(package_name(word), {package.lower()}) for word in self._pip_arguments())
        if self._is_ours_to_build and (is_asked_for or (self._project_build and self._project_build.declares(package))):
            remedy = (
                f"It is declared, so check its markers and its version, and the log of the install into {self._built}."
            )
            return f"The module `{missing[1]}` cannot be imported. {remedy}"
        if self._is_ours_to_build and self._gate.environment:
            remedy = "Declare it in the project's `test` group or extra, or in `requirements` in the gate file."
        elif self._is_ours_to_build:
            remedy = "Add its package to `requirements` in the gate file."
        else:
            remedy = f"Install it for {shlex.join(self.python() or ['the gate'])}."
        return f"The module `{package}` is not installed. {remedy}"

    @cached_property
    def _is_ours_to_build(self) -> bool:
        if self._gate.command:
            return False
        if self._gate.requirements is not None:
            return True
        program = "pytest" if uses_own_runner(self._gate) else "mutmut"
        has_usable_venv = not self._gate.python and (self._port_folder / ".venv/bin" / program).exists()
        return self._gate.environment == "project" and not has_usable_venv

    @cached_property
    def _project_build(self) -> ProjectBuild | None:
        return ProjectBuild(self._job, self._port_folder) if self._gate.environment == "project" else None

    def _python_of_command(self, command: list[str]) -> list[str] | None:
        if command[-2:] == ["-m", "mutmut"]:
            return command[:-2]
        if len(command) == 1:
            return self._python_beside(command[0])
        if command[-1] == "mutmut":  # such as `uv run mutmut`
            return [*command[:-1], "python"]
        return None

    def _is_built(self) -> bool:
        return self._installed_here.exists() and self._follows_the_recipe()

    def _follows_the_recipe(self) -> bool:
        stamp = self._built / "built-from"
        return stamp.is_file() and stamp.read_text() == self._recipe() and (self._built / "bin/python").exists()

    def _recipe(self) -> str:
        """A digest of all that decides what is installed."""
        groups, own_files = self._project_build.inputs if self._project_build else (None, [])
        contents = list(map(file_digest, [*self._requirement_files(), *self._files_of_local_packages(), *own_files]))
        return value_digest(
            [
                str(self._built),
                self._gate.python or sys.version,
                self._runner_requirement(),
                self._pip_arguments(),
                contents,
                Manifests(self._port_folder).installed_parts(),
                groups,
            ]
        )

    def _requirement_files(self) -> list[Path]:
        paths = set()
        for name in self._pip_arguments():
            path = self._port_folder / name
            paths.add(path)
            if path.suffix == ".txt":  # a requirements file may include those beside it
                paths.update(path.parent.glob("*.txt"))
        return sorted(filter(Path.is_file, paths))

    def _files_of_local_packages(self) -> list[Path]:
        """The port's own code is imported from where it is, so it calls for no new install."""
        texts = self._pip_arguments()
        texts += [decode(path.read_bytes()) for path in self._requirement_files() if path.suffix == ".txt"]
        if self._project_build:
            texts += self._project_build.local_packages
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
            return PYTEST
        texts = [*self._pip_arguments(), *map(Manifests(self._port_folder).text, PROJECT_FILES)]
        texts += [decode(path.read_bytes()) for path in self._requirement_files()]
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
