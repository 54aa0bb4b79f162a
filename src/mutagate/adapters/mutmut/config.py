"""mutmut's own configuration, and which files it will mutate."""

import configparser
import fnmatch
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mutagate.adapters.mutmut.gate import uses_own_runner
from mutagate.adapters.mutmut.project.layout import find_sources, source_folders
from mutagate.project.port import Port
from mutagate.project.source_rules import SourceRules
from mutagate.source.text import decode
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError

_LIST_KEYS = ("source_paths", "paths_to_mutate", "only_mutate", "do_not_mutate", "also_copy", "tests_dir")
SOURCES = SourceRules(
    suffixes=(".py",),
    tests=("**/@(test|tests)", "**/@(test_*|*_test|*_tests|tests|conftest).py", "test.py"),
    not_sources=("**/@(setup|noxfile).py", "@(docs|build)", "**/.*"),
)


def mutated_modules(port: Port) -> dict[str, str]:
    """For each file that mutmut would mutate, what the names of its mutants start with."""
    config = read_settings(port.workdir)
    roots = _source_paths(port)
    if not roots:
        raise MutagateError(
            Code.INVALID_TOOL_CONFIG,
            'mutmut cannot guess where the code is. Add [tool.mutmut] source_paths = ["..."] to '
            f"{port.path}/pyproject.toml.",
        )
    included = config.get("only_mutate") or ["*"]
    excluded = config.get("do_not_mutate", [])
    # mutmut also mutates the tests that lie among the sources.
    candidates = set(SOURCES.files(port) if uses_own_runner(port.gate) else port.files)
    modules = {}
    for path, file in port.below_workdir().items():
        is_source = path.endswith(".py") and file in candidates and any(map(Path(path).is_relative_to, roots))
        if is_source and _matches_any(path, included) and not _matches_any(path, excluded):
            dotted = path.removesuffix(".py").replace("/", ".").removeprefix("src.")
            modules[file] = f"{dotted}.".replace(".__init__.", ".")
    return modules


def import_roots(port: Port) -> list[Path]:
    """The folders that the mutated modules are imported from."""
    folder = port.workdir
    roots = []
    for source_path in _source_paths(port):
        path = folder / source_path
        while path != folder and (path.is_file() or (path / "__init__.py").is_file()):
            path = path.parent
        roots.append(path)
    return list(dict.fromkeys(roots))


def mutants_folder_name(folder: Path, mutmut_version: str | None) -> str:
    name = read_settings(folder).get("mutants_dir", "mutants")
    if mutmut_version and mutmut_version.startswith("3.8"):  # it does not know the key
        return "mutants"
    if isinstance(name, list):  # as setup.cfg gives it
        name = "".join(name)
    return str(name)


def _source_paths(port: Port) -> list[str]:
    settings = read_settings(port.workdir)
    if paths := settings.get("source_paths") or settings.get("paths_to_mutate"):
        return list(paths)
    if not uses_own_runner(port.gate):
        return _guessed_roots(port.workdir)
    if port.gate.mutate:
        return [*source_folders(port.workdir), "."]
    return find_sources(port.workdir) or ["."]


def is_set(settings: Mapping[str, Any], key: str) -> bool:
    value = settings.get(key)
    return bool(value) and str(value).lower() not in ("['false']", "['0']")  # setup.cfg gives lists of text


def doctest_files(port: Port) -> list[str]:
    """Globs for the documents that pytest's `--doctest-glob` makes tests of."""
    texts = [" ".join(port.gate.args)]
    for name in ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"):
        if (port.workdir / name).is_file():
            texts.append(decode((port.workdir / name).read_bytes()))
    return [f"**/{pattern}" for pattern in re.findall(r"""--doctest-glob[=\s"',\\]+([^\s"',\\]+)""", "\n".join(texts))]


def read_settings(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    settings = None
    try:
        if path.exists():
            settings = tomllib.loads(files.read_document(path)).get("tool", {}).get("mutmut")
        if settings is None:
            path = folder / "setup.cfg"
            settings = _read_setup_cfg(path)
    except (ValueError, configparser.Error) as error:
        raise MutagateError(Code.INVALID_TOOL_CONFIG, f"{path}: {error}. Fix it; mutmut also refuses a BOM.") from None
    for key, value in settings.items():
        if (key in _LIST_KEYS or key.startswith("pytest_add")) and not isinstance(value, list):
            message = f'{path}: mutmut would read `{key}` letter by letter. Write {key} = ["{value}"].'
            raise MutagateError(Code.INVALID_TOOL_CONFIG, message)
    return dict(settings)


def _read_setup_cfg(path: Path) -> dict[str, list[str]]:
    parser = configparser.ConfigParser()
    parser.read(path)
    if not parser.has_section("mutmut"):
        return {}
    return {key: list(filter(None, value.split("\n"))) for key, value in parser["mutmut"].items()}


def _matches_any(path: str, patterns: list[str]) -> bool:
    return any(fnmatch.fnmatch(path, pattern) for pattern in patterns)


def _guessed_roots(folder: Path) -> list[str]:
    """The guess that mutmut makes when its config names no `source_paths`."""
    name = folder.name
    spellings = (name, name.replace("-", "_"), name.replace(" ", "_"), name.replace("-", ""), name.replace(" ", ""))
    for guess in ("lib", "src", *spellings, f"{name}.py"):
        if (folder / guess).exists():
            return [guess]
    return []
