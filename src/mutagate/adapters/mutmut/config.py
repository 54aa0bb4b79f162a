"""mutmut's own configuration: which files it will mutate, and what a new project needs."""

import configparser
import contextlib
import fnmatch
import tomllib
from pathlib import Path
from typing import Any

from mutagate.project.port import Port
from mutagate.system import files
from mutagate.system.errors import MutagateError

_LIST_KEYS = ("source_paths", "paths_to_mutate", "only_mutate", "do_not_mutate", "also_copy", "tests_dir")
_PYTEST_FILES = ("conftest.py", "pytest.ini", ".pytest.ini", "tox.ini")


def mutated_modules(port: Port) -> dict[str, str]:
    """For each file that mutmut would mutate, what the names of its mutants start with."""
    config = _read(port.workdir)
    roots = config.get("source_paths") or config.get("paths_to_mutate") or _guessed_roots(port.workdir)
    if not roots:
        raise MutagateError(
            'mutmut cannot guess where the code is. Add [tool.mutmut] source_paths = ["..."] to '
            f"{port.path}/pyproject.toml."
        )
    only, never = config.get("only_mutate") or ["*"], config.get("do_not_mutate", [])
    return {
        file: f"{path.removesuffix('.py').replace('/', '.').removeprefix('src.')}.".replace(".__init__.", ".")
        for path, file in port.below_workdir().items()
        if path.endswith(".py")
        and any(Path(path).is_relative_to(root) for root in roots)
        and any(fnmatch.fnmatch(path, pattern) for pattern in only)
        and not any(fnmatch.fnmatch(path, pattern) for pattern in never)
    }


def detect(folder: Path) -> dict[str, object] | None:
    has_tests = any(any(folder.glob(pattern)) for pattern in ("test*.py", "tests/**/*.py", "test/**/*.py"))
    if not has_tests or not any((folder / name).is_file() for name in ("pyproject.toml", "setup.cfg", "setup.py")):
        return None
    requirements = ["pytest", *sorted(path.name for path in folder.glob("requirements*.txt"))]
    with contextlib.suppress(OSError, ValueError):
        data = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))
        project = data.get("project", {})
        groups = (project.get("optional-dependencies", {}), data.get("dependency-groups", {}))
        for_tests = [item for group in groups for name in ("test", "tests") for item in group.get(name, ())]
        requirements += [item for item in (*project.get("dependencies", ()), *for_tests) if isinstance(item, str)]
    return {"requirements": list(dict.fromkeys(requirements))}


def starter_files(folder: Path) -> dict[str, str]:
    if _read(folder):
        return {}
    packages = [path.parent.name for path in folder.glob("*/__init__.py")] or [
        path.name for path in folder.glob("*.py")
    ]
    own = sorted(
        name
        for name in packages
        if not name.startswith("test") and name not in ("setup.py", "noxfile.py", "conftest.py")
    )
    settings = {
        "source_paths": [] if _guessed_roots(folder) else own,
        "also_copy": [name for name in _PYTEST_FILES if (folder / name).is_file()],
    }
    lines = [f"{key} =" + "".join(f"\n    {value}" for value in values) for key, values in settings.items() if values]
    return {"setup.cfg": "\n".join(["[mutmut]", *lines, ""])} if lines else {}


def _guessed_roots(folder: Path) -> list[str]:
    name = folder.name
    guesses = ("lib", "src", name, *(name.replace(gap, joint) for joint in ("_", "") for gap in "- "), f"{name}.py")
    return [guess for guess in guesses if (folder / guess).exists()][:1]


def _read(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    try:
        config = tomllib.loads(files.read_document(path)).get("tool", {}).get("mutmut") if path.exists() else None
        if config is None:
            parser, path = configparser.ConfigParser(), path.with_name("setup.cfg")
            parser.read(path)
            section = parser["mutmut"] if parser.has_section("mutmut") else {}
            config = {key: [item for item in value.split("\n") if item] for key, value in section.items()}
    except (ValueError, configparser.Error) as error:
        raise MutagateError(f"{path}: {error}. Mend it; mutmut also refuses a BOM.") from None
    for key, value in config.items():
        if (key in _LIST_KEYS or key.startswith("pytest_add")) and not isinstance(value, list):
            raise MutagateError(f'{path}: mutmut would read `{key}` letter by letter. Write {key} = ["{value}"].')
    return dict(config)
