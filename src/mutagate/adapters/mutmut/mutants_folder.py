"""mutmut keeps old verdicts in a folder of a fixed name, so each run gets a new one and leaves none."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from mutagate.adapters.mutmut.results import STATS
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.walk import OWN_MARKER
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError


@contextlib.contextmanager
def empty_mutants_folder(job: Job, name: str) -> Iterator[Path]:
    port = job.port
    folder = port.workdir / name
    set_aside = port.workdir / ".mutants-set-aside"
    if files.within(port.workdir, folder) in (None, "."):
        message = f"mutmut's `mutants_dir` must be a folder under {port.workdir}. Correct it."
        raise MutagateError(Code.INVALID_TOOL_CONFIG, message)
    is_a_copy = port.gate.sandbox and folder.is_dir() and not folder.is_symlink()
    if is_a_copy or (folder / OWN_MARKER).exists():
        shutil.rmtree(folder)
    if os.path.lexists(folder):
        if set_aside.exists() or not _holds_only_mutmut_results(port, folder):
            raise MutagateError(
                Code.FOLDER_IN_USE,
                f"mutmut would write into your folder {folder}. Rename it, or set `sandbox: true` in the gate file.",
            )
        folder.rename(set_aside)
    try:
        folder.mkdir(parents=True)
        (folder / OWN_MARKER).touch()
        with job.runner.removed_if_killed(folder):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if set_aside.exists():
            set_aside.rename(folder)


def _holds_only_mutmut_results(port: Port, folder: Path) -> bool:
    prefix = f"{files.within(port.root, folder)}/"
    if any(file.startswith(prefix) for file in port.workspace.git.tracked):
        return False
    return (folder / STATS).exists() or any(folder.rglob("*.py.meta"))
