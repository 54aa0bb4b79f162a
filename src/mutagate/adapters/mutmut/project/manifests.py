"""The files in which a Python project describes itself."""

import ast
import configparser
import contextlib
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

from mutagate.source.text import decode
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError

PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_INSTALLED_FIELDS = (
    *("name", "version", "requires-python", "dependencies", "optional-dependencies", "dynamic"),
    *("scripts", "gui-scripts", "entry-points"),
)


class Manifests:
    """pyproject.toml, setup.cfg, setup.py and tox.ini of one folder. A missing file is empty."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        return read_toml(self.folder / "pyproject.toml")

    def table(self, *keys: str) -> dict[str, Any]:
        """A table of pyproject.toml."""
        table = self.pyproject
        for key in keys:
            table = table.get(key, {})
            if not isinstance(table, dict):
                return {}
        return table

    def section(self, file: str, name: str) -> dict[str, str]:
        """A section of an INI file."""
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read_string(self.text(file))
        except configparser.Error as error:
            raise MutagateError(Code.INVALID_TOOL_CONFIG, f"{self.folder / file}: {error}. Fix it.") from None
        return dict(parser[name]) if parser.has_section(name) else {}

    def text(self, file: str) -> str:
        path = self.folder / file
        return decode(path.read_bytes()) if path.is_file() else ""

    @cached_property
    def setup_arguments(self) -> dict[str, Any]:
        """The keyword arguments in setup.py whose values can be read without running it."""
        try:
            nodes = list(ast.walk(ast.parse(self.text("setup.py"))))
        except SyntaxError:
            return {}
        variables = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
        arguments = {}
        for node in nodes:
            if isinstance(node, ast.keyword) and node.arg:
                with contextlib.suppress(ValueError, TypeError):
                    arguments[node.arg] = ast.literal_eval(variables.get(ast.unparse(node.value), node.value))
        return arguments

    @property
    def name(self) -> str:
        for table in (self.table("project"), self.table("tool", "poetry"), self.section("setup.cfg", "metadata")):
            if "name" in table:
                return str(table["name"])
        return str(self.setup_arguments.get("name", ""))

    @property
    def is_package(self) -> bool:
        """Whether the project itself can be installed. An application often cannot."""
        if (
            self.table("tool", "poetry").get("package-mode") is False
            or self.table("tool", "uv").get("package") is False
        ):
            return False
        if (self.folder / "setup.py").is_file():
            return True
        return bool(self.name) and ("build-system" in self.pyproject or "package" in self.table("tool", "uv"))

    def installed_parts(self) -> object:
        """All that decides what an install of the project gives, and not the settings of linters and the like."""
        project = self.table("project")
        return [
            [project.get(key) for key in _INSTALLED_FIELDS],
            [self.table(key) for key in ("build-system", "dependency-groups")],
            [self.table("tool", key) for key in ("uv", "poetry", "setuptools", "flit")],
            [self.table("tool", "hatch", "build"), self.table("tool", "pdm", "build")],
            [self.section("setup.cfg", f"options{name}") for name in ("", ".extras_require", ".entry_points")],
            self.text("setup.py"),
        ]


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return tomllib.loads(files.read_document(path).removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise MutagateError(Code.INVALID_TOOL_CONFIG, f"{path}: {error}. Fix it.") from None
