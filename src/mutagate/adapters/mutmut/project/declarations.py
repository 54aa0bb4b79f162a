"""The groups that a project declares, in each packaging tool's way. They are read only to choose among them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mutagate.adapters.mutmut.project.groups import RUNTIME, TOX, Group
from mutagate.adapters.mutmut.project.manifests import Manifests, read_toml
from mutagate.source.text import decode

_REQUIREMENT_FILES = (
    *("*requirements*.txt", "*requirements*.in", "requirements/*.txt", "requirements/*.in"),
    *("test/requirements*.txt", "tests/requirements*.txt"),
)
_TOX_FACTOR = re.compile(r"[\w,{}!.-]+\s*:\s")


def extras(manifests: Manifests) -> Iterator[Group]:
    tables = (
        manifests.table("project", "optional-dependencies"),
        manifests.table("tool", "poetry", "extras"),
        manifests.section("setup.cfg", "options.extras_require"),
        manifests.setup_arguments.get("extras_require", {}),
    )
    for table in tables:
        yield from (Group("extra", name, _lines(value)) for name, value in table.items())
    if "extras_require" in manifests.text("setup.py") and "extras_require" not in manifests.setup_arguments:
        # They are computed. uv only warns of one that does not exist.
        yield from (Group("extra", name, []) for name in ("test", "tests", "testing"))


def standard_groups(manifests: Manifests) -> Iterator[Group]:
    for name, items in manifests.table("dependency-groups").items():
        yield Group("group", name, _lines(items))


def uv_groups(manifests: Manifests) -> Iterator[Group]:
    if listed := manifests.table("tool", "uv").get("dev-dependencies"):
        yield Group("group", "dev", _lines(listed))


def poetry_groups(manifests: Manifests) -> Iterator[Group]:
    if table := manifests.table("tool", "poetry", "dev-dependencies"):
        yield Group("group", "dev", list(table))
    for name in manifests.table("tool", "poetry", "group"):
        yield Group("group", name, list(manifests.table("tool", "poetry", "group", name, "dependencies")))


def pdm_groups(manifests: Manifests) -> Iterator[Group]:
    for name, listed in manifests.table("tool", "pdm", "dev-dependencies").items():
        yield Group("group", name, _lines(listed))


def requirements_files(manifests: Manifests) -> Iterator[Group]:
    for pattern in _REQUIREMENT_FILES:
        for path in sorted(manifests.folder.glob(pattern)):
            if path.suffix == ".in" and path.with_suffix(".txt").is_file():
                continue  # it is compiled to that file
            relative = path.relative_to(manifests.folder)
            name = relative.with_suffix("").as_posix().replace("requirements", "").strip("-_./")
            name = RUNTIME if name in ("", "base") else name
            yield Group("file", name, _lines(decode(path.read_bytes())), relative.as_posix())


def plain_lists(manifests: Manifests) -> Iterator[Group]:
    """Those of setuptools' `tests_require`, Rye, Hatch and tox, which are requirements as pip takes them."""
    for_tests = manifests.section("setup.cfg", "options").get("tests_require", "")
    groups = [
        Group("list", "test", _lines(for_tests) + _lines(manifests.setup_arguments.get("tests_require", []))),
        Group("list", "dev", _lines(manifests.table("tool", "rye").get("dev-dependencies", []))),
        Group("list", TOX, _tox_lines(manifests)),
    ]
    environments = manifests.table("tool", "hatch", "envs") | read_toml(manifests.folder / "hatch.toml").get("envs", {})
    for name, settings in environments.items():
        lines = _lines(settings.get("dependencies", []) + settings.get("extra-dependencies", []))
        lines += [f"-e .[{extra}]" for extra in settings.get("features", [])]
        groups.append(Group("list", "dev" if name == "default" else name, [line for line in lines if "{" not in line]))
    return (group for group in groups if group.lines)


def runtime_packages(manifests: Manifests) -> list[str]:
    poetry = manifests.table("tool", "poetry", "dependencies")
    required = [name for name, details in poetry.items() if not (isinstance(details, dict) and details.get("optional"))]
    return [manifests.name, *_lines(manifests.table("project").get("dependencies", [])), *required]


def local_folders(folder: Path) -> list[str]:
    """What the manifests install from a path, such as `{ path = "../shared" }`."""
    text = "\n".join(map(Manifests(folder).text, ("pyproject.toml", "Pipfile")))
    inline_tables = [table for table in re.findall(r"\{[^{}\n]*\}", text) if not re.search("editable|develop", table)]
    return [f"./{path}" for path in re.findall(r"""\bpath\s*=\s*["']([^"']+)""", "\n".join(inline_tables))]


def _tox_lines(manifests: Manifests) -> list[str]:
    """What every one of tox's environments gets."""
    settings = manifests.section("tox.ini", "testenv") or manifests.section("setup.cfg", "testenv")
    lines = _lines(settings.get("deps", "")) + _lines(manifests.table("tool", "tox", "env_run_base").get("deps", []))
    lines += [f"-e .[{extra}]" for extra in _lines(settings.get("extras", "")) if re.fullmatch(r"[\w, -]+", extra)]
    lines = [re.sub(r"\{(toxinidir|tox_root)\}", ".", line) for line in lines]
    return [line for line in lines if "{" not in line and not _TOX_FACTOR.match(line)]


def _lines(value: str | Iterable[object]) -> list[str]:
    items = value.splitlines() if isinstance(value, str) else value
    lines = (re.sub(r"(^|\s)#.*", "", item).strip() for item in items if isinstance(item, str))
    return list(filter(None, lines))
