"""Opening a Python port for the search for inputs."""

import contextlib
from collections.abc import Iterator

from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.environment import Environment
from mutagate.adapters.mutmut.pytest_launcher import pytest_args
from mutagate.core.mutant import Mutant
from mutagate.engines.python.calls.caller import PythonCaller
from mutagate.engines.python.launcher import PytestProject
from mutagate.project.job import Job
from mutagate.search.caller import Caller, Callers, CannotCall


def python_callers(job: Job, mutants: list[Mutant], recording_seconds: float) -> Callers:
    modules = {file: prefix.removesuffix(".") for file, prefix in config.mutated_modules(job.port).items()}
    own = [mutant for mutant in mutants if mutant.file in modules]

    @contextlib.contextmanager
    def opened() -> Iterator[Caller]:
        environment = Environment(job)
        python = environment.python()
        if not python:
            raise CannotCall("the gate has a `command`, and so does not say which Python to use")
        project = PytestProject(python, pytest_args(job), config.import_roots(job.port), environment.hint_for_output)
        with PythonCaller(job, project, modules) as caller:
            caller.start({modules[mutant.file] for mutant in own}, recording_seconds)
            yield caller

    yield own, opened
