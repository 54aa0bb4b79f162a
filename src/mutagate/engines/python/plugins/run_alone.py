"""Runs each of the named tests in a fork of its own, and notes those that fail. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

_FOLDER = Path(os.environ.get("MUTAGATE_RUN_ALONE", ""))


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: Any) -> bool:
    items = {item.nodeid: item for item in session.items}
    for name in (_FOLDER / "wanted").read_text("utf-8").splitlines():
        if name in items and not _passes_alone(items[name]):
            with (_FOLDER / "failed").open("a", encoding="utf-8") as failed:
                failed.write(f"{name}\n")
    return True


def _passes_alone(item: Any) -> bool:
    child = os.fork()
    if child == 0:
        exit_code = 1
        try:
            exit_code = int(any(report.failed for report in runtestprotocol(item, log=False)))
        finally:
            os._exit(exit_code)
    return os.waitpid(child, 0)[1] == 0
