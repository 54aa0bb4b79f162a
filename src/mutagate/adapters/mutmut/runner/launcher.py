"""Starting the programs of plugins/ in the port's Python."""

import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from mutagate.adapters.base import Job
from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.pytest_launcher import PACKAGE, import_env, pytest_args
from mutagate.project.selection import Selection


class Program(NamedTuple):
    """A command that is ready to start."""

    argv: list[str]
    env: dict[str, str]
    folder: Path  # its own, with its settings and its temporary files


class Launcher:
    """Prepares the programs of one run, and removes what their tests leave behind."""

    def __init__(self, job: Job, python: list[str], selection: Selection) -> None:
        self.job = job
        self._python = python
        self._env = import_env(job, python, config.import_roots(job.port)) | {"PYTHONDONTWRITEBYTECODE": "1"}
        self._scratch = job.scratch.resolve()
        self._paths_at_start: set[Path] = set()
        self._listed_folders: set[Path] = set()
        self._list_port()
        self._count = 0
        self._lock = threading.Lock()
        (self._scratch / "bytecode").mkdir()
        only_tests = defaultdict(list)
        for test in selection.only_tests:
            only_tests[self.real_path(test.file)].append(test.name)
        self._settings = {
            "files": [self.real_path(file) for file in selection.files],
            "only_tests": only_tests,
            "pytest_args": pytest_args(job),
            "bytecode_folder": str(self._scratch / "bytecode"),
        }

    def real_path(self, file: str) -> str:
        return os.path.realpath(self.job.port.root / file)

    def program(self, module: str, **settings: object) -> Program:
        with self._lock:
            self._count += 1
            folder = self._scratch / str(self._count)
        temp = folder / "tmp"
        temp.mkdir(parents=True)
        settings |= {**self._settings, "temp_folder": str(temp), "output": str(folder / "output.json")}
        (folder / "settings.json").write_bytes(msgspec.json.encode(settings))
        argv = [*self._python, "-m", f"{PACKAGE}.{module}", str(folder / "settings.json")]
        return Program(argv, self._env | {"TMPDIR": str(temp)}, folder)

    def remove_leftovers(self, created: Iterable[str]) -> None:
        """Of the paths that a run created. In the port, a folder goes only if it is empty: it may hold a moved file."""
        for name in reversed(list(created)):
            path = Path(name)
            if not os.path.lexists(path):
                continue
            is_temporary = path.is_relative_to(self._scratch)
            if not is_temporary and not self._is_new_in_port(path):
                continue
            if path.is_symlink() or not path.is_dir():
                path.unlink()
            elif is_temporary or not any(path.iterdir()):
                shutil.rmtree(path, ignore_errors=True)

    def _is_new_in_port(self, path: Path) -> bool:
        if path in self._paths_at_start:
            return False
        for parent in path.parents:
            if parent in self._paths_at_start:
                return parent in self._listed_folders
        return False

    def _list_port(self) -> None:
        """What is in installed and built folders is not listed, and so is never removed."""
        port = self.job.port
        for parent, folders, files in os.walk(port.folder.resolve()):
            self._listed_folders.add(Path(parent))
            self._paths_at_start.update(Path(parent, name) for name in (".", *folders, *files))
            folders[:] = [name for name in folders if not port.generated.match(Path(parent, name), files)]
