"""Starting the programs of plugins/ in the port's Python."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mutagate.engines.python.plugin_env import PACKAGE, import_env
from mutagate.project.copies.workplace import Workplace
from mutagate.project.job import Job
from mutagate.project.selection import Selection


class PytestProject(NamedTuple):
    """How a port's tests are started."""

    python: list[str]
    args: list[str]
    import_roots: list[Path]  # the folders that the mutated modules are imported from
    hint_for_output: Callable[[str], str]  # a sentence on what to add to the gate file, for a run that failed


class Program(NamedTuple):
    """A command that is ready to start in the port's `workdir`. It then moves to its workplace."""

    argv: list[str]
    env: dict[str, str]
    output: Path


class Launcher:
    """Prepares the programs of one run."""

    def __init__(self, job: Job, project: PytestProject, selection: Selection) -> None:
        self.job = job
        self.project = project
        self.selection = selection
        self._env = import_env(job, project.python, project.import_roots) | {"PYTHONDONTWRITEBYTECODE": "1"}
        self._bytecode_folder = job.cache / "bytecode"
        self._bytecode_folder.mkdir(exist_ok=True)

    def selected_lines(self) -> dict[str, list[tuple[int, int]]]:
        """The first and the last line of each function that has selected mutants, and of the selected top levels."""
        lines: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for file in self.selection.files:
            source = self.job.port.checkout[file]
            for part in self.selection.part_names(file):
                for start, end in source.parts.get(part, ()):
                    lines[file].append((source.line_of(start) + 1, source.line_of(end) + 1))
        return lines

    def program(self, name: str, workplace: Workplace, **settings: object) -> Program:
        port = self.job.port
        folder = Path(tempfile.mkdtemp(dir=self.job.scratch))
        only_tests = defaultdict(list)
        for test in self.selection.only_tests:
            only_tests[str(workplace.root / test.file)].append(test.name)
        origins = [str(port.root), str(port.workspace.root)] if workplace.is_private else []
        settings |= {
            "program": name,
            "places": {"root": str(workplace.root), "origins": origins},
            "workdir": str(workplace.path_of(port.workdir)),
            "files": list(self.selection.files),
            "only_tests": only_tests,
            "pytest_args": list(map(workplace.mapped, self.project.args)),
            "bytecode_folder": str(self._bytecode_folder),
            "pytest_cache": str(folder / "pytest-cache"),
            "output": str(folder / "output.json"),
        }
        (folder / "settings.json").write_text(json.dumps(settings))
        argv = [*self.project.python, "-m", f"{PACKAGE}.start", str(folder / "settings.json")]
        return Program(argv, self._env | workplace.env(self.job.runner.env | self._env), folder / "output.json")
