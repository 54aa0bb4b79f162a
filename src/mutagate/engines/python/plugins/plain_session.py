"""Turns off pytest-cov and pytest-xdist, whatever the project's `addopts` say. PYTEST_DONT_REWRITE

A coverage floor fails a session in which no test failed, and xdist's workers would not have the mutant.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import pytest

_saved: dict[str, str] = {}


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    early_config.known_args_namespace.cov_source = []
    if hasattr(early_config.known_args_namespace, "numprocesses"):
        args.append("-n0")
    yield


def pytest_sessionstart() -> None:
    """A pytest that a test starts must not look for our plugins."""
    _saved["plugins"] = os.environ.get("PYTEST_PLUGINS", "")
    others = [name for name in _saved["plugins"].split(",") if not name.startswith(f"{__package__}.")]
    os.environ["PYTEST_PLUGINS"] = ",".join(others)


def pytest_sessionfinish() -> None:
    os.environ["PYTEST_PLUGINS"] = _saved["plugins"]
