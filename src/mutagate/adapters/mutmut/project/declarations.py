"""The named lists of requirements that a project declares, in each packaging tool's way."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.utils import canonicalize_name

from mutagate.adapters.mutmut.project.manifests import Manifests, read_toml
from mutagate.source.text import decode

RUNTIME = "runtime"  # our name for the list that the project always needs
TOX = "tox"

_REQUIREMENT_FILES = ("*requirements*.txt", "*requirements*.in", "requirements/*.txt", "requirements/*.in")
_TEST_REQUIREMENT_FILES = ("test/requirements*.txt", "tests/requirements*.txt")
_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(\S+)")
_TOX_FACTOR = re.compile(r"[\w,{}!.-]+\s*:\s")


class Group(NamedTuple):
    """An extra, a dependency group, a requirements file or the like."""

    name: str
    requirements: list[str]  # as lines of a requirements file


def declared_groups(manifests: Manifests) -> list[Group]:
    readers = (_standard_groups, _setuptools_groups, _poetry_groups, _tool_groups, _tox_groups, _file_groups)
    groups: list[Group] = []
    for read_groups in readers:
        groups += read_groups(manifests)
    return [group for group in groups if group.requirements]


def locked_versions(folders: Iterable[Path]) -> list[str]:
    """The pins of the nearest lock file. A package that it holds in several versions is left to the resolver."""
    for folder in folders:
        for name in ("uv.lock", "poetry.lock", "pdm.lock"):
            if packages := read_toml(folder / name).get("package"):
                return _pins(packages)
    return []


def _pins(packages: list[dict[str, Any]]) -> list[str]:
    versions: dict[str, set[str]] = {}
    for package in packages:
        is_from_an_index = "registry" in package.get("source", ["registry"]) and not package.keys() & {"git", "path"}
        if is_from_an_index and "version" in package:
            versions.setdefault(canonicalize_name(package["name"]), set()).add(package["version"])
    return [f"{name}=={found.pop()}" for name, found in versions.items() if len(found) == 1]


def _standard_groups(manifests: Manifests) -> Iterator[Group]:
    yield Group(RUNTIME, list(manifests.table("project").get("dependencies", [])))
    for name, requirements in manifests.table("project", "optional-dependencies").items():
        yield Group(name, list(requirements))
    groups = manifests.table("dependency-groups")
    for name in groups:
        yield Group(name, list(_expand_group(groups, name, seen=())))


def _expand_group(groups: dict[str, Any], name: str, seen: tuple[str, ...]) -> Iterator[str]:
    for item in groups.get(name, []):
        if isinstance(item, str):
            yield item
        elif item.get("include-group") not in seen:
            yield from _expand_group(groups, item.get("include-group"), (*seen, name))


def _setuptools_groups(manifests: Manifests) -> Iterator[Group]:
    for name, text in manifests.section("setup.cfg", "options.extras_require").items():
        yield Group(name, _lines(text, manifests.folder))
    yield Group("test", _lines(manifests.section("setup.cfg", "options").get("tests_require", ""), manifests.folder))
    arguments = manifests.setup_arguments
    yield Group("test", _as_list(arguments.get("tests_require", [])))
    for name, requirements in arguments.get("extras_require", {}).items():
        yield Group(name, _as_list(requirements))


def _poetry_groups(manifests: Manifests) -> Iterator[Group]:
    tables = {RUNTIME: ("dependencies",), "dev": ("dev-dependencies",)}
    named = {name: ("group", name, "dependencies") for name in manifests.table("tool", "poetry", "group")}
    for name, keys in (*tables.items(), *named.items()):
        required, optional = [], []
        for package, details in manifests.table("tool", "poetry", *keys).items():
            if package == "python":
                continue
            if isinstance(details, dict) and details.get("optional"):
                optional.append(_poetry_requirement(package, details))
            else:
                required.append(_poetry_requirement(package, details))
        yield Group(name, required)
        yield Group("optional", optional)


def _poetry_requirement(package: str, details: object) -> str:
    if isinstance(details, str):
        return package + _poetry_specifier(details)
    if not isinstance(details, dict):  # a version for each Python, which the lock file or the resolver settles
        return package
    if "path" in details:
        return f"-e {details['path']}"
    if "git" in details:
        revision = details.get("rev") or details.get("tag") or details.get("branch")
        return f"{package} @ git+{details['git']}" + (f"@{revision}" if revision else "")
    extras = f"[{','.join(details['extras'])}]" if details.get("extras") else ""
    markers = [details["markers"]] if "markers" in details else []
    for operator, version in re.findall(r"([<>]=?)\s*([\d.]+)", details.get("python", "")):
        markers.append(f'python_version {operator} "{version}"')
    requirement = package + extras + _poetry_specifier(details.get("version", "*"))
    return f"{requirement}; {' and '.join(markers)}" if markers else requirement


def _poetry_specifier(constraint: str) -> str:
    """`^1.2` is `>=1.2,==1.*`, and `~1.2.3` is `>=1.2.3,==1.2.*`."""
    constraint = constraint.replace(" ", "")
    if shorthand := re.fullmatch(r"([\^~])(\d[\w.]*)", constraint):
        numbers = shorthand[2].split(".")
        fixed = 1 if shorthand[1] == "^" and numbers[0] != "0" else 2
        return f">={shorthand[2]},=={'.'.join(numbers[:fixed])}.*"
    if constraint == "*" or "|" in constraint or "^" in constraint:
        return ""
    return f"=={constraint}" if constraint[:1].isdigit() else constraint


def _tool_groups(manifests: Manifests) -> Iterator[Group]:
    """Those of uv, Rye, PDM, Hatch and Pipenv."""
    for tool in ("uv", "rye"):
        yield Group("dev", list(manifests.table("tool", tool).get("dev-dependencies", [])))
    for name, requirements in manifests.table("tool", "pdm", "dev-dependencies").items():
        yield Group(name, list(requirements))
    environments = manifests.table("tool", "hatch", "envs") | read_toml(manifests.folder / "hatch.toml").get("envs", {})
    for name, settings in environments.items():
        requirements = settings.get("dependencies", []) + settings.get("extra-dependencies", [])
        requirements += [f"-e .[{extra}]" for extra in settings.get("features", [])]
        yield Group("dev" if name == "default" else name, [text for text in requirements if "{" not in text])
    pipfile = read_toml(manifests.folder / "Pipfile")
    for name, key in ((RUNTIME, "packages"), ("dev", "dev-packages")):
        yield Group(name, [_poetry_requirement(*item) for item in pipfile.get(key, {}).items()])


def _tox_groups(manifests: Manifests) -> Iterator[Group]:
    """What every one of tox's environments gets."""
    settings = manifests.section("tox.ini", "testenv") or manifests.section("setup.cfg", "testenv")
    from_toml = manifests.table("tool", "tox", "env_run_base")
    lines = settings.get("deps", "").splitlines() + list(map(str, from_toml.get("deps", [])))
    lines += [f"-e .[{extra}]" for extra in settings.get("extras", "").splitlines() if re.fullmatch(r"[\w, -]+", extra)]
    lines = [re.sub(r"\{(toxinidir|tox_root)\}", ".", line) for line in lines]
    unconditional = [line for line in lines if "{" not in line and not _TOX_FACTOR.match(line)]
    yield Group(TOX, _lines("\n".join(unconditional), manifests.folder))


def _file_groups(manifests: Manifests) -> Iterator[Group]:
    for pattern in (*_REQUIREMENT_FILES, *_TEST_REQUIREMENT_FILES):
        for path in sorted(manifests.folder.glob(pattern)):
            if path.suffix == ".in" and path.with_suffix(".txt").is_file():
                continue  # it is compiled to that file
            name = path.relative_to(manifests.folder).with_suffix("").as_posix()
            name = name.replace("requirements", "").strip("-_./")
            yield Group(RUNTIME if name in ("", "base") else name, _file_lines(path, seen=()))


def _file_lines(path: Path, seen: tuple[Path, ...]) -> list[str]:
    if path.resolve() in seen or not path.is_file():
        return []
    return _lines(decode(path.read_bytes()), path.parent, (*seen, path.resolve()))


def _lines(text: str, folder: Path, seen: tuple[Path, ...] = ()) -> list[str]:
    """The requirements in the text of a requirements file, and of the files that it includes."""
    lines = []
    for raw_line in text.replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)(#.*|--hash[=\s]\S+)", "", raw_line).strip()
        if included := _INCLUDE.fullmatch(line):
            lines += _file_lines(folder / included[1], seen)
        elif line and not line.startswith(("-c", "--constraint", "--require-hashes", "file:")):
            lines.append(line)
    return lines


def _as_list(requirements: Any) -> list[str]:
    return [requirements] if isinstance(requirements, str) else list(requirements)
