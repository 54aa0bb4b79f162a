"""Choosing, from all that a project declares, what its tests need."""

import re
from collections.abc import Iterable

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from mutagate.adapters.mutmut.project.declarations import RUNTIME, TOX, Group, declared_groups
from mutagate.adapters.mutmut.project.manifests import Manifests

PYTEST = "pytest>=7,<10"

_FOR_TESTS = re.compile(r"(hatch-|unit-?|py)?test(s|ing)?", re.IGNORECASE)
_FOR_DEVELOPMENT = re.compile(r"dev|devel|develop|development|ci|local", re.IGNORECASE)
_NOT_FOR_TESTS = re.compile(r"doc|lint|typ(e|ing)|style|format|release|publish|bench|mypy|min|old|low", re.IGNORECASE)
_OTHER_TOOLS = re.compile(
    r"(sphinx|mkdocs|flake8|pylint|types-|tox|pre-commit|bump|myst|jupyter).*|.*-stubs"
    r"|black|blacken-docs|isort|ruff|mypy|(based)?pyright|pyre-check|pytype|ty|pycodestyle|pydocstyle|pyflakes|pep8.*"
    r"|autopep8|yapf|bandit|codespell|furo|pdoc3?|twine|nox|prek|towncrier|check-manifest|coveralls|codecov|typed-ast"
    r"|pytest-(flake8|flakes|mypy|black|ruff|pylint|pep8|pycodestyle|checkdocs|enabler|runner|watch|sugar)"
)
_MODULE_NAMES = {"pyyaml": "yaml", "pillow": "pil", "beautifulsoup4": "bs4", "scikit-learn": "sklearn", "attrs": "attr"}
_IMPORT = re.compile(rb"""^[ \t]*(?:from|import)[ \t]+(\w+)|importorskip\(["'](\w+)""", re.MULTILINE)


def imported_modules(sources: Iterable[bytes]) -> set[str]:
    modules: set[str] = set()
    for source in sources:
        modules.update((match[1] or match[2]).decode().lower() for match in _IMPORT.finditer(source))
    return modules


def requirements_for_tests(manifests: Manifests, modules: set[str]) -> list[str]:
    """The lines of a requirements file. `modules` are those that the tests import."""
    groups = declared_groups(manifests)
    whole_groups = _groups_for_tests(groups)
    lines = [_project_itself(manifests)] if manifests.is_package else []
    for group in whole_groups:
        for line in group.requirements:
            if not _OTHER_TOOLS.fullmatch(_name(line)) or _is_imported(line, modules):
                lines.append(line)

    # From any other group, such as the extra for an optional feature, only what the tests are seen to use.
    for group in groups:
        if group.name != TOX and _NOT_FOR_TESTS.search(group.name):
            continue
        chosen = set(map(_name, lines))
        for line in group.requirements:
            is_plugin = _name(line).startswith("pytest-") and not _OTHER_TOOLS.fullmatch(_name(line))
            if _name(line) not in chosen and (is_plugin or _is_imported(line, modules)):
                lines.append(line)
    if (manifests.folder / "manage.py").is_file():
        lines.append("pytest-django")
    return list(dict.fromkeys(lines))


def without_unsupported_pytest(lines: list[str]) -> list[str]:
    """A project that pins a pytest from before our runner's oldest gets a newer one."""
    too_old = re.compile(r"pytest\s*(([=~]=|<=)\s*[1-6]\b|.*<\s*[1-7](\.0)*\s*($|[,;])|.*==[1-6]\.\*)", re.IGNORECASE)
    return [line for line in lines if _name(line) != "pytest" or not too_old.match(line)]


def _groups_for_tests(groups: list[Group]) -> list[Group]:
    """Those for development are the last choice, since they hold much else."""
    runtime = [group for group in groups if group.name == RUNTIME]
    for_tests = [group for group in groups if _FOR_TESTS.fullmatch(group.name)]
    for_development = [group for group in groups if _FOR_DEVELOPMENT.fullmatch(group.name)]
    for_tox = [group for group in groups if group.name == TOX]
    return runtime + (for_tests or for_tox or for_development)


def _project_itself(manifests: Manifests) -> str:
    """Extras that setup.py computes cannot be read. uv only warns of one that does not exist."""
    if "extras_require" in manifests.text("setup.py") and "extras_require" not in manifests.setup_arguments:
        return "-e .[test,tests,testing]"
    return "-e ."


def _is_imported(line: str, modules: set[str]) -> bool:
    name = _name(line)
    spellings = {name, name.removeprefix("python-"), name.removeprefix("py"), _MODULE_NAMES.get(name, name)}
    return any(spelling.replace("-", "_") in modules for spelling in spellings)


def _name(line: str) -> str:
    """Empty for a path or an option."""
    try:
        return canonicalize_name(Requirement(line).name)
    except InvalidRequirement:
        return ""
