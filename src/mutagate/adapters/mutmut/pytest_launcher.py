"""Starting pytest in the port's environment, with our plugins."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from mutagate.adapters.base import Job, SuiteLauncher
from mutagate.adapters.mutmut import config
from mutagate.project.port import Port

_PACKAGE = "mutagate_plugins"


def plugin_env(job: Job, python: Sequence[str], plugins: Sequence[str], paths: Sequence[Path] = ()) -> dict[str, str]:
    """The variables that make pytest load these modules of plugins/, and import from `paths` before all else."""
    plugin_folder = Path(__file__).with_name("plugins")
    shutil.copytree(plugin_folder, job.scratch / "plugins" / _PACKAGE, dirs_exist_ok=True)

    def prepended(name: str, values: Iterable[object], separator: str) -> str:
        return separator.join(filter(None, [*map(str, values), job.runner.env.get(name)]))

    env = {
        "PYTHONPATH": prepended("PYTHONPATH", [*paths, job.scratch / "plugins"], os.pathsep),
        "PYTEST_PLUGINS": prepended(
            "PYTEST_PLUGINS", [f"{_PACKAGE}.{name}" for name in ("plain_session", *plugins)], ","
        ),
        "PYTHONIOENCODING": "utf-8",
    }
    if python and Path(python[0]).is_absolute():
        env["PATH"] = prepended("PATH", [Path(python[0]).parent], os.pathsep)
    return env


def pytest_command(port: Port, python: Sequence[str]) -> list[str]:
    """With the arguments that mutmut's config has for pytest, since they say which tests are the port's."""
    settings = config.read_settings(port.workdir)
    command = [*python, "-m", "pytest", "-q"]
    for key in ("pytest_add_cli_args_test_selection", "tests_dir", "pytest_add_cli_args"):
        command += settings.get(key, [])
    return command


def pytest_launcher(copy: Job, python: Sequence[str]) -> SuiteLauncher:
    """An editable install points at the user's own files, so the copy's source folders are put before it."""
    import_roots = config.import_roots(copy.port.workdir)
    env = plugin_env(copy, python, [], import_roots)
    if not python:
        return SuiteLauncher([], env)
    command = pytest_command(copy.port, python)

    def find_order_dependent(tests: list[str], seconds: float) -> list[str]:
        (copy.scratch / "wanted").write_text("\n".join(tests), "utf-8")
        (copy.scratch / "failed").write_text("")
        own_env = plugin_env(copy, python, ["run_alone"], import_roots) | {"MUTAGATE_RUN_ALONE": str(copy.scratch)}
        copy.runner.capture(command, copy.port.workdir, env=own_env, timeout=seconds)
        return (copy.scratch / "failed").read_text("utf-8").splitlines()

    return SuiteLauncher([*command, "--exitfirst"], env, find_order_dependent)
