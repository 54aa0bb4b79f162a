"""Where a Python project keeps its sources and its tests. The name of the checkout's folder plays no part."""

import re
from pathlib import Path

from mutagate.adapters.detection import Detection, Search, is_auxiliary
from mutagate.adapters.mutmut.project.groups import imported_modules
from mutagate.adapters.mutmut.project.manifests import PROJECT_FILES, Manifests

_TEST_FILE = re.compile(r"(test.*|.*_tests?)\.py")
_COLLECTED_BY_DEFAULT = re.compile(r"(test_.*|.*_test)\.py")
_HOLDS_TESTS = re.compile(rb"^\s*(async )?def test", re.MULTILINE)
_NOT_SOURCES = re.compile(r"test(s|ing|_.*)?|.*_tests?|setup|noxfile|conftest|manage|tasks|build|dist|tools|\..*")
_DJANGO_SETTINGS = re.compile(r"""(?:DJANGO_SETTINGS_MODULE["'](?:,|\] *=)\s*["']|\btest\b.* --settings[= ])([\w.]+)""")
_PYTEST_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")


def source_folders(folder: Path) -> list[str]:
    """`src` and `lib`, where they hold Python."""
    return [name for name in ("src", "lib") if any((folder / name).rglob("*.py"))]


def find_sources(folder: Path) -> list[str]:
    """The folders or files that hold the product's code."""
    if roots := source_folders(folder):
        return roots[:1]
    name = re.sub(r"[-.]", "_", Manifests(folder).name).lower()
    packages = _product_names([path.parent for path in folder.glob("*/__init__.py")], name)
    modules = _product_names(list(folder.glob("*.py")), name)
    other_folders = _product_names([path for path in folder.iterdir() if any(path.rglob("*.py"))], name)
    if not name:  # an application, whose modules lie beside its packages
        return packages + modules or other_folders
    named_as_the_project = [item for item in modules + other_folders if Path(item).stem.lower() == name]
    return sorted({*packages, *named_as_the_project}) or modules or other_folders


def detect(folder: Path, search: Search) -> list[Detection]:
    if not any(any(folder.glob(name)) for name in (*PROJECT_FILES, "*requirements*", "Pipfile")):
        return []
    tests = _test_files(folder, search)
    own_tests = [file for file in tests if not _is_outside_the_product(folder, file)]
    manifests = Manifests(folder)
    sources = [name for name in find_sources(folder) if not _is_another_project(folder / name)]
    sources += _imported_folders(folder, own_tests, sources)
    if not own_tests or not sources:
        return []

    keys: dict[str, object] = {"environment": "project"}
    if not manifests.table("tool", "mutmut") and not manifests.section("setup.cfg", "mutmut"):
        keys["mutate"] = sources
    if args := _pytest_arguments(manifests, own_tests, has_other_tests=tests != own_tests):
        keys["args"] = args
    if (settings := django_settings(manifests)) and "DJANGO_SETTINGS_MODULE" not in _pytest_config(manifests):
        keys["env"] = {"DJANGO_SETTINGS_MODULE": settings}
    return [Detection(keys)]


def django_settings(manifests: Manifests) -> str | None:
    """The module that a site's manage.py names, or that a library gives to Django's own test runner."""
    text = "\n".join(map(manifests.text, ("manage.py", "runtests.py", "tox.ini", "Makefile")))
    named = _DJANGO_SETTINGS.search(text)
    return named[1] if named else None


def _imported_folders(folder: Path, tests: list[Path], sources: list[str]) -> list[str]:
    """A namespace package has no __init__.py to know it by."""
    imported = imported_modules((folder / test).read_bytes() for test in tests)
    paths = [path for path in folder.iterdir() if path.name.lower() in imported and any(path.rglob("*.py"))]
    names = _product_names([path for path in paths if not _is_another_project(path)], "")
    return [name for name in names if name not in sources]


def _product_names(paths: list[Path], project_name: str) -> list[str]:
    names = []
    for path in sorted(paths):
        is_other = _NOT_SOURCES.fullmatch(path.stem) or is_auxiliary(path.stem) or (path / "pyvenv.cfg").exists()
        if path.stem.lower() == project_name or not is_other:
            names.append(path.name)
    return names


def _test_files(folder: Path, search: Search) -> list[Path]:
    named_as_tests = [file for file in search.files(folder) if _TEST_FILE.fullmatch(file.name)]
    return [file for file in named_as_tests if _HOLDS_TESTS.search((folder / file).read_bytes())]


def _is_outside_the_product(folder: Path, file: Path) -> bool:
    if len(file.parts) > 1 and (is_auxiliary(file.parts[0]) or file.parts[0] == "build"):
        return True
    return any(_is_another_project(folder / parent) for parent in file.parents[:-1])


def _is_another_project(folder: Path) -> bool:
    return not (folder / "__init__.py").exists() and bool(Manifests(folder).name)


def _pytest_arguments(manifests: Manifests, tests: list[Path], *, has_other_tests: bool) -> list[str]:
    """None where a plain `pytest` finds just the project's tests."""
    config = _pytest_config(manifests)
    arguments = []
    if "python_files" not in config and not all(_COLLECTED_BY_DEFAULT.fullmatch(file.name) for file in tests):
        arguments += ["-o", "python_files=test*.py *_test.py *_tests.py"]
    if "testpaths" not in config and has_other_tests:
        arguments += sorted({file.parts[0] for file in tests})
    return arguments


def _pytest_config(manifests: Manifests) -> str:
    return "\n".join(map(manifests.text, _PYTEST_CONFIGS))
