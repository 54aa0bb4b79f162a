"""Notes which test killed a mutant under `mutmut run`, which does not record that. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

_NOTES = os.environ.get("MUTAGATE_PYTEST_NOTES")
_USAGE_ERROR = 4
_session: dict[str, str] = {}


def pytest_sessionstart() -> None:
    _session["mutant"] = os.environ.get("MUTANT_UNDER_TEST", "")


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        _note(report.nodeid)


def pytest_sessionfinish(exitstatus: int) -> None:
    if exitstatus == _USAGE_ERROR:
        _note(None)


def _note(test: str | None) -> None:
    if _NOTES:
        with Path(_NOTES).open("a") as notes:
            notes.write(json.dumps([_session["mutant"], test]) + "\n")
