"""Starting pytest in the port's environment, with our plugins."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from mutagate.adapters.base import Job, SuiteLauncher
from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.environment import Environment
from mutagate.adapters.mutmut.gate import uses_own_runner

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


def pytest_args(job: Job) -> list[str]:
    """Those of mutmut's config come first, since they say which tests are the port's."""
    settings = config.read_settings(job.port.workdir)
    args = ["-q"]
    for key in ("pytest_add_cli_args_test_selection", "tests_dir", "pytest_add_cli_args"):
        args += settings.get(key, [])
    if uses_own_runner(job.port.gate):
        args += job.args
    return args


def pytest_launcher(copy: Job, python: Sequence[str]) -> SuiteLauncher:
    """An editable install points at the user's own files, so the copy's source folders are put before it."""
    import_roots = config.import_roots(copy.port)
    env = plugin_env(copy, python, [], import_roots)
    if not python:
        return SuiteLauncher([], env)
    command = [*python, "-m", "pytest", *pytest_args(copy)]

    def find_order_dependent(tests: list[str], seconds: float) -> list[str]:
        (copy.scratch / "wanted").write_text("\n".join(tests), "utf-8")
        (copy.scratch / "failed").write_text("")
        own_env = plugin_env(copy, python, ["run_alone"], import_roots) | {"MUTAGATE_RUN_ALONE": str(copy.scratch)}
        copy.runner.capture(command, copy.port.workdir, env=own_env, timeout=seconds)
        return (copy.scratch / "failed").read_text("utf-8").splitlines()

    return SuiteLauncher([*command, "--exitfirst"], env, find_order_dependent, Environment(copy).hint_for_output)


def _prepended(job: Job, variable: str, values: Iterable[object], separator: str) -> str:
    return separator.join(filter(None, [*map(str, values), job.runner.env.get(variable)]))
