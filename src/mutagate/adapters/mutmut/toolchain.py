"""What is installed in the port's Python environment."""

import re
import shlex

from mutagate.adapters.base import Toolchain
from mutagate.adapters.mutmut.environment import PYTEST, REQUIREMENT
from mutagate.project.job import Job
from mutagate.system.errors import Code, NotRun
from mutagate.system.versions import require_version

LIBRARY_VERSION = "3.8.1"  # of the mutmut that pyproject.toml pins

# Even `mutmut --version` crashes in some projects, and importlib.metadata takes longer to import than this to run.
_LIST_INSTALLED = (
    "import os, sys; print(sys.version); [print(name) for folder in sys.path[1:] if os.path.isdir(folder)"
    " for name in sorted(os.listdir(folder)) if name.endswith(('.dist-info', '.egg-info', '.pth'))]"
)
_GATE_KEYS = "`python` or `requirements` in the gate file"


def mutmut_toolchain(job: Job, python: list[str]) -> Toolchain:
    installed = _list_installed(job, python)
    remedy = _remedy(python, REQUIREMENT)
    version = require_version("mutmut", _version_of("mutmut", installed, remedy), (3, 8), (3, 11), remedy)
    return Toolchain(version, _fingerprint(job, installed))


def runner_toolchain(job: Job, python: list[str]) -> Toolchain:
    installed = _list_installed(job, python)
    require_version("Python", installed.split()[0], (3, 9), (4,), f"Give a newer one as {_GATE_KEYS}.")
    remedy = _remedy(python, PYTEST)
    require_version("pytest", _version_of("pytest", installed, remedy), (7,), (10,), remedy)
    return Toolchain(LIBRARY_VERSION, _fingerprint(job, installed))


def _list_installed(job: Job, python: list[str]) -> str:
    return job.probe([*python, "-B", "-c", _LIST_INSTALLED], f"Give {_GATE_KEYS}.")


def _version_of(package: str, installed: str, remedy: str) -> str:
    match = re.search(rf"^{package}-(.+)\.dist-info", installed, re.MULTILINE)
    if not match:
        raise NotRun(Code.TOOL_MISSING, f"{package} is not installed in the port's environment. {remedy}")
    return match[1]


def _remedy(python: list[str], requirement: str) -> str:
    return f"Run `{shlex.join([*python, '-m', 'pip', 'install', requirement])}`, or give {_GATE_KEYS}."


def _fingerprint(job: Job, installed: str) -> object:
    return [installed, job.runner.env.get("PYTHONPATH"), job.runner.env.get("PYTEST_ADDOPTS")]
