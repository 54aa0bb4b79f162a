"""ScenarioFile by the port's pytest under mutmut, to note which test killed a mutant. PYTEST_DONT_REWRITE

It runs in the port's environment, so it imports nothing of mutagate.
"""

import json
import os
from pathlib import Path
from typing import Any

_NOTES = os.environ.get("MUTAGATE_PYTEST_NOTES")
_USAGE_ERROR = 4
_saved: dict[str, str] = {}


def pytest_sessionstart() -> None:
    # A pytest that a test starts must not look for this plugin.
    _saved["PYTEST_PLUGINS"] = os.environ.get("PYTEST_PLUGINS", "")
    os.environ["PYTEST_PLUGINS"] = ",".join(name for name in _saved["PYTEST_PLUGINS"].split(",") if name != __name__)
    _saved["mutant"] = os.environ.get("MUTANT_UNDER_TEST", "")


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        _note(report.nodeid)


def pytest_sessionfinish(exitstatus: int) -> None:
    os.environ["PYTEST_PLUGINS"] = _saved["PYTEST_PLUGINS"]
    if exitstatus == _USAGE_ERROR:
        _note(None)


def _note(test: str | None) -> None:
    if _NOTES:
        with Path(_NOTES).open("a") as notes:
            notes.write(json.dumps([_saved["mutant"], test]) + "\n")
