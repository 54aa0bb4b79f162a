"""The command with which a project's own installer fills an environment from the project's own files."""

import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import uv

from mutagate.adapters.mutmut.project import declarations
from mutagate.adapters.mutmut.project.groups import Group, package_name
from mutagate.adapters.mutmut.project.manifests import Manifests


class Installer(NamedTuple):
    """Its command installs into the environment that `VIRTUAL_ENV` names."""

    name: str
    groups: list[Group]
    command: Callable[[list[Group]], list[str]]  # for the chosen groups
    lock_file: Path | None = None  # which need not exist


def find_installer(manifests: Manifests, folders_upwards: list[Path]) -> Installer:
    """The lock file says most, and then the tables in pyproject.toml."""
    folder, tools = manifests.folder, manifests.table("tool")
    uv_lock = next((parent / "uv.lock" for parent in folders_upwards if _locks(parent, manifests)), None)
    if uv_lock:
        return _uv(manifests, uv_lock)
    if (folder / "poetry.lock").is_file() or tools.get("poetry", {}).keys() & {"dependencies", "group", "source"}:
        return _poetry(manifests)
    if (folder / "pdm.lock").is_file() or tools.get("pdm", {}).keys() & {"dev-dependencies", "source"}:
        return _pdm(manifests)
    if (folder / "Pipfile").is_file():
        return _pipenv(folder)
    if "dev-dependencies" in tools.get("uv", {}):
        return _uv(manifests, folder / "uv.lock")
    return _pip(manifests)


def uv_pip_install(*arguments: str) -> list[str]:
    return [uv.find_uv_bin(), "pip", "install", "--quiet", *arguments]


def _locks(folder: Path, manifests: Manifests) -> bool:
    """A workspace has one lock file, at its root."""
    is_own = folder == manifests.folder or "workspace" in Manifests(folder).table("tool", "uv")
    return is_own and (folder / "uv.lock").is_file() and "project" in manifests.pyproject


def _uv(manifests: Manifests, lock_file: Path) -> Installer:
    def command(chosen: list[Group]) -> list[str]:
        argv = [uv.find_uv_bin(), "sync", "--quiet", "--active", "--inexact", "--no-default-groups"]
        return [*argv, *(["--frozen"] if lock_file.is_file() else []), *_flags(chosen, "--extra", "--group")]

    groups = [*declarations.extras(manifests), *declarations.standard_groups(manifests)]
    return Installer("uv", [*groups, *declarations.uv_groups(manifests)], command, lock_file)


def _poetry(manifests: Manifests) -> Installer:
    def command(chosen: list[Group]) -> list[str]:
        wanted = {group.name for group in chosen}
        # `--only=main` fails in a project that has no dependencies.
        unwanted = [f"--without={group.name}" for group in groups if group.kind == "group" and group.name not in wanted]
        argv = [*_program("poetry"), "install", "--no-interaction", *unwanted, *_flags(chosen, "--extras", "--with")]
        return argv if manifests.is_package else [*argv, "--no-root"]

    readers = (declarations.extras, declarations.standard_groups, declarations.poetry_groups)
    groups = [group for read in readers for group in read(manifests)]
    return Installer("Poetry", groups, command, manifests.folder / "poetry.lock")


def _pdm(manifests: Manifests) -> Installer:
    def command(chosen: list[Group]) -> list[str]:
        return [*_program("pdm"), "install", "--frozen-lockfile", *(_flags(chosen, "--group", "--group") or ["--prod"])]

    groups = [*declarations.extras(manifests), *declarations.standard_groups(manifests)]
    return Installer("PDM", [*groups, *declarations.pdm_groups(manifests)], command, manifests.folder / "pdm.lock")


def _pipenv(folder: Path) -> Installer:
    lock_file = folder / "Pipfile.lock"
    arguments = ["sync", "--dev"] if lock_file.is_file() else ["install", "--dev", "--skip-lock"]
    return Installer("Pipenv", [], lambda _: [*_program("pipenv"), *arguments], lock_file)


def _pip(manifests: Manifests) -> Installer:
    """uv's pip interface also follows `[tool.uv.sources]`."""

    def command(chosen: list[Group]) -> list[str]:
        extras = [group.name for group in chosen if group.kind == "extra"]
        arguments = [f"--group={group.name}" for group in chosen if group.kind == "group"]
        if manifests.is_package:
            arguments += ["-e", f".[{','.join(extras)}]" if extras else "."]
        elif "project" in manifests.pyproject:
            arguments += ["-r", "pyproject.toml", *(f"--extra={name}" for name in extras)]
        for group in chosen:
            if group.kind == "file":
                arguments += ["-r", group.path]
            elif group.kind == "list":
                arguments += _as_arguments(group.lines, manifests)
        return uv_pip_install(*arguments) if arguments else []

    readers = (declarations.extras, declarations.standard_groups, declarations.requirements_files)
    groups = [group for read in (*readers, declarations.plain_lists) for group in read(manifests)]
    return Installer("uv", groups, command)


def _as_arguments(lines: list[str], manifests: Manifests) -> Iterator[str]:
    """uv would look for a bare name in the index, even if the project gives it another source."""
    with_a_source = set(map(package_name, manifests.table("tool", "uv", "sources")))
    for line in lines:
        if option := re.fullmatch(r"(-\w|--[\w-]+)[\s=]*(.*)", line):
            yield from filter(None, option.groups())
        elif package_name(line) not in with_a_source:
            yield line


def _flags(chosen: list[Group], for_an_extra: str, for_a_group: str) -> list[str]:
    flags = (f"{for_an_extra if group.kind == 'extra' else for_a_group}={group.name}" for group in chosen)
    return list(dict.fromkeys(flags))


def _program(name: str) -> list[str]:
    """The user's own has their settings and plugins. Else uv fetches one."""
    return [name] if shutil.which(name) else [uv.find_uv_bin(), "tool", "run", "--quiet", name]
