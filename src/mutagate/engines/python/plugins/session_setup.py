"""What the tracing session and the fork server both do to start pytest. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import ast
import os
import sys
from pathlib import Path
from types import CodeType
from typing import Any

import pytest
from _pytest.assertion import rewrite

from . import plain_session
from .child_processes import ChildProcesses
from .mutant_loader import MutantLoader
from .places import Places


class SessionSetup:
    """The settings that mutagate wrote for this process, and the hooks that every session needs."""

    def __init__(self, settings: dict[str, Any], places: Places) -> None:
        self.settings = settings
        self.places = places
        self.children = ChildProcesses(places)
        self.loader = MutantLoader(settings["bytecode_folder"])
        self.loader.install()
        _route_rewritten_modules_through(self.loader)

    def run_pytest(self, plugin: object) -> int:
        sys.argv = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *self.settings["pytest_args"]]
        cache_option = f"-o 'cache_dir={self.settings['pytest_cache']}'"
        os.environ["PYTEST_ADDOPTS"] = f"{os.environ.get('PYTEST_ADDOPTS', '')} {cache_option}"
        return int(pytest.main(sys.argv[1:], plugins=[plain_session, self, plugin]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        config.option.xmlpath = None  # a JUnit report would be written into the project

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        wanted = self.settings["only_tests"]
        if wanted and collection_path.is_file() and collection_path.name != "__init__.py":
            return os.path.realpath(collection_path) not in wanted or None
        return None

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        wanted = self.settings["only_tests"]
        if wanted:
            items[:] = [
                item for item in items if item.name.partition("[")[0] in wanted.get(os.path.realpath(item.path), ())
            ]


def _route_rewritten_modules_through(loader: MutantLoader) -> None:
    """pytest loads test files and plugins by itself, to rewrite their assertions."""
    plain_read_pyc = rewrite._read_pyc
    plain_rewrite_test = rewrite._rewrite_test

    def read_pyc(path: Path, *args: Any) -> CodeType | None:
        if loader.edit_for(str(path)):
            return None
        return plain_read_pyc(path, *args)

    def rewrite_test(path: Path, config: Any) -> tuple[os.stat_result, CodeType]:
        edit = loader.edit_for(str(path))
        if edit is None:
            return path.stat(), loader.cached(str(path), "rewritten", lambda: plain_rewrite_test(path, config)[1])
        source = edit.mutated_source()
        tree = ast.parse(source)
        rewrite.rewrite_asserts(tree, source.encode(), str(path), config)
        return path.stat(), compile(tree, path, "exec", dont_inherit=True)

    rewrite._read_pyc = read_pyc  # type: ignore[assignment]
    rewrite._rewrite_test = rewrite_test  # type: ignore[assignment]
