"""Choosing the extras, groups and requirements files that a project's tests need. Its installer reads them."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from packaging.utils import canonicalize_name

RUNTIME = "runtime"  # our name for a list that the project always needs
TOX = "tox"

_FOR_TESTS = re.compile(r"(hatch-|unit-?|py)?test(s|ing)?", re.IGNORECASE)
_FOR_DEVELOPMENT = re.compile(r"dev|devel|develop|development|ci|local", re.IGNORECASE)
_NOT_FOR_TESTS = re.compile(r"doc|lint|typ(e|ing)|style|format|release|publish|bench|mypy|min|old|low", re.IGNORECASE)
_PLUGIN = re.compile(r"pytest-(?!flake8|flakes|mypy|black|ruff|pylint|pep8|pycodestyle|checkdocs|enabler|runner|watch)")
_MODULE_NAMES = {"pyyaml": "yaml", "pillow": "pil", "beautifulsoup4": "bs4", "scikit-learn": "sklearn", "attrs": "attr"}
_NAMESPACES = {"azure", "google", "jaraco", "opentelemetry", "zope"}  # many packages share each of these modules
_IMPORT = re.compile(rb"""^[ \t]*(?:from|import)[ \t]+(\w+)|importorskip\(["'](\w+)""", re.MULTILINE)
_NAME = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")


class Group(NamedTuple):
    """A named list of requirements. No installer reads one of the kind `list`, such as tox's `deps`."""

    kind: Literal["extra", "group", "file", "list"]
    name: str
    lines: list[str]
    path: str = ""  # of a file

    @property
    def packages(self) -> set[str]:
        return set(filter(None, map(package_name, self.lines)))


def package_name(line: str) -> str:
    """Empty for a path or an option."""
    match = _NAME.match(line)
    return canonicalize_name(match[1]) if match else ""


def imported_modules(sources: Iterable[bytes]) -> set[str]:
    modules: set[str] = set()
    for source in sources:
        modules.update((match[1] or match[2]).decode().lower() for match in _IMPORT.finditer(source))
    return modules


def groups_for_tests(groups: list[Group], modules: set[str], installed_anyway: set[str]) -> list[Group]:
    """`modules` are those that the tests import. Groups for development hold much else, and are the last choice."""
    for_tests = [group for group in groups if _FOR_TESTS.fullmatch(group.name)]
    for_tox = [group for group in groups if group.name == TOX]
    for_development = [group for group in groups if _FOR_DEVELOPMENT.fullmatch(group.name)]
    chosen = [group for group in groups if group.name == RUNTIME] + (for_tests or for_tox or for_development)
    # Any other, such as the extra for an optional feature, only if the tests use something that it alone brings.
    # All that tox installs is for the tests.
    for group in sorted(groups, key=lambda group: len(group.lines)):
        missing = group.packages.difference(installed_anyway, *(other.packages for other in chosen))
        is_used = any(_PLUGIN.match(package) or is_imported(package, modules) for package in missing)
        if (is_used or (missing and group.name == TOX)) and not _NOT_FOR_TESTS.search(group.name):
            chosen.append(group)
    return chosen


def is_imported(package: str, modules: set[str]) -> bool:
    spellings = {package, package.removeprefix("python-"), package.removeprefix("py"), _MODULE_NAMES.get(package, "")}
    spellings |= {package.partition("-")[0]} & _NAMESPACES
    return any(spelling.replace("-", "_") in modules for spelling in spellings)


def is_for_development(group: Group) -> bool:
    return group.name != RUNTIME and not _FOR_TESTS.fullmatch(group.name)
