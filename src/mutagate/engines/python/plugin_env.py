"""The variables with which the port's Python finds our plugins."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from mutagate.project.job import Job

PACKAGE = "mutagate_plugins"


def import_env(job: Job, python: Sequence[str], paths: Sequence[Path] = ()) -> dict[str, str]:
    """The variables that let Python import plugins/ as PACKAGE, and import from `paths` before all else."""
    shutil.copytree(Path(__file__).with_name("plugins"), job.scratch / "plugins" / PACKAGE, dirs_exist_ok=True)
    env = {
        "PYTHONPATH": _prepended(job, "PYTHONPATH", [*paths, job.scratch / "plugins"], os.pathsep),
        "PYTHONIOENCODING": "utf-8",
    }
    if python and Path(python[0]).is_absolute():
        env["PATH"] = _prepended(job, "PATH", [Path(python[0]).parent], os.pathsep)
    return env


def plugin_env(job: Job, python: Sequence[str], plugins: Sequence[str], paths: Sequence[Path] = ()) -> dict[str, str]:
    """The same, and pytest loads these modules of plugins/."""
    modules = [f"{PACKAGE}.{name}" for name in ("plain_session", *plugins)]
    return import_env(job, python, paths) | {"PYTEST_PLUGINS": _prepended(job, "PYTEST_PLUGINS", modules, ",")}


def _prepended(job: Job, variable: str, values: Iterable[object], separator: str) -> str:
    return separator.join(filter(None, [*map(str, values), job.runner.env.get(variable)]))
