"""The command that runs a JavaScript project's tests with the runner that StrykerJS is set up for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


def runner_command(settings: Mapping[str, Any], workdir: Path) -> list[str]:
    """Empty if it is not known. Not `npm test`, which often lints or checks coverage as well."""
    runner = settings.get("testRunner", "command")
    if runner == "command":
        return ["sh", "-c", settings.get("commandRunner", {}).get("command", "npm test")]
    executable = find_installed(workdir, f".bin/{runner}")
    if executable is None:
        return []
    if runner == "vitest":
        options = _flags(settings.get("vitest", {}), {"configFile": "--config", "dir": "--dir"})
        return [str(executable), "run", "--bail=1", "--coverage.enabled=false", *options]
    if runner == "jest" and not settings.get("jest", {}).keys() & {"config", "projectType"}:
        options = _flags(settings.get("jest", {}), {"configFile": "--config"})
        node = (
            ["env", f"NODE_OPTIONS={' '.join(settings['testRunnerNodeArgs'])}"]
            if "testRunnerNodeArgs" in settings
            else []
        )
        return [*node, str(executable), "--bail", "--coverage=false", *options]
    if runner == "mocha":
        names = {"config": "--config", "require": "--require", "spec": "--spec", "ignore": "--ignore", "ui": "--ui"}
        return [str(executable), "--bail", *_flags(settings.get("mochaOptions", {}), names)]
    return []


def find_installed(folder: Path, name: str) -> Path | None:
    """A file in the nearest node_modules that has it."""
    for parent in (folder, *folder.parents):
        if (parent / "node_modules" / name).is_file():
            return parent / "node_modules" / name
    return None


def _flags(options: Mapping[str, Any], flag_names: Mapping[str, str]) -> list[str]:
    flags = []
    for key, flag in flag_names.items():
        values = options.get(key) or []
        if not isinstance(values, list):
            values = [values]
        for value in values:
            flags += [flag, str(value)]
    return flags
