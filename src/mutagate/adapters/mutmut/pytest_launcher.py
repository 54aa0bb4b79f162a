"""Starting pytest in the port's environment, with our plugins."""

from collections.abc import Mapping, Sequence

from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.environment import Environment
from mutagate.adapters.mutmut.gate import uses_own_runner
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.engines.python.plugin_env import plugin_env
from mutagate.project.job import Job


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

    def find_order_dependent(tests: list[str], seconds: float, copy_env: Mapping[str, str]) -> list[str]:
        (copy.scratch / "wanted").write_text("\n".join(tests), "utf-8")
        (copy.scratch / "failed").write_text("")
        plugins = plugin_env(copy, python, ["run_alone"])["PYTEST_PLUGINS"]
        own_env = {**copy_env, "PYTEST_PLUGINS": plugins, "MUTAGATE_RUN_ALONE": str(copy.scratch)}
        copy.runner.capture(command, copy.port.workdir, env=own_env, timeout=seconds)
        return (copy.scratch / "failed").read_text("utf-8").splitlines()

    # The ending is read from the summary, which a project's own `-qq` would leave out.
    suite_command = [*command, "--exitfirst", "--verbosity=-1"]
    return SuiteLauncher(suite_command, env, find_order_dependent, Environment(copy).hint_for_output)
