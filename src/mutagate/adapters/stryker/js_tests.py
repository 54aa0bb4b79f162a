"""The command that runs a JavaScript project's tests with the runner that StrykerJS is set up for."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def runner_command(settings: Mapping[str, Any], workdir: Path) -> list[str]:
    """Empty if it is not known. Not `npm test`, which often lints or checks coverage as well."""
    command = _test_command(settings, workdir)
    if command and (build := settings.get("buildCommand")):
        return ["sh", "-c", f"{build} && {shlex.join(command)}"]
    return command


def _test_command(settings: Mapping[str, Any], workdir: Path) -> list[str]:
    runner = settings.get("testRunner", "command")
    if runner == "command":
        return ["sh", "-c", settings.get("commandRunner", {}).get("command", "npm test")]
    executable = find_installed(workdir, f".bin/{runner}")
    if executable is None:
        return []
    program = [str(executable)]
    if node_options := settings.get("testRunnerNodeArgs"):
        program = ["env", f"NODE_OPTIONS={' '.join(node_options)}", *program]
    if runner == "vitest":
        options = _flags(settings.get("vitest", {}), {"configFile": "--config", "dir": "--dir"})
        return [*program, "run", "--bail=1", "--coverage.enabled=false", *options]
    if runner == "jest" and not settings.get("jest", {}).keys() & {"config", "projectType"}:
        return [*program, "--bail", "--coverage=false", *_flags(settings.get("jest", {}), {"configFile": "--config"})]
    if runner == "mocha":
        names = {key: f"--{key}" for key in ("config", "require", "file", "spec", "ignore", "ui")}
        return [*program, "--bail", "--exit", *_flags(settings.get("mochaOptions", {}), names)]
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
