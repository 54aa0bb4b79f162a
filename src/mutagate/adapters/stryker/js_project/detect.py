"""The gate and the StrykerJS config for a JavaScript package, and the command that installs StrykerJS."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from mutagate.adapters.detection import Detection, InstallStep, Search, is_auxiliary, wanted_node_version
from mutagate.adapters.stryker.js_config import SOURCES, JsConfig, config_names
from mutagate.adapters.stryker.js_project.package import Package
from mutagate.adapters.stryker.js_project.runner_settings import (
    PLUGIN_RUNNERS,
    TestCommand,
    find_test_command,
    runner_settings,
    stryker_script_keys,
)
from mutagate.project.globs import Globs
from mutagate.project.job import Job
from mutagate.source.text import decode
from mutagate.system.errors import MutagateError

CORE = "@stryker-mutator/core"

_EXTENSIONS = "{js,mjs,cjs,jsx,ts,mts,cts,tsx,vue,svelte}"
_NOT_MUTATED = (
    "!**/*.{spec,test,test-d,bench,stories,d}.*",
    "!**/{test,tests,__tests__,__mocks__,__fixtures__}/**",
)
_BUILT_FOLDERS = ("dist", "distribution", "build", "lib", "out", "cjs", "esm")
_IMPORT_OF_BUILT_CODE = re.compile(
    rf"""(from|require\()\s*["']\.\.(/\.\.)*/?(({"|".join(_BUILT_FOLDERS)})\b[^"']*)?["']"""
)


def detect(folder: Path, search: Search) -> list[Detection]:
    package = Package(folder, search.root)
    if not package.manifest or any(find_test_command(member) for member in _product_members(package)):
        return []  # the members of such a workspace get a gate each
    has_config = "config" in stryker_script_keys(package) or any((folder / name).is_file() for name in config_names())
    command = find_test_command(package)
    files = [file.as_posix() for file in search.files(folder) if file.name.endswith(SOURCES.suffixes)]
    tests = list(filter(Globs(SOURCES.tests).match, files))
    sources = _find_sources(package, files)
    if not has_config and not (sources and (command or (tests and "test" in package.scripts))):
        return []

    detection = Detection({"setup": [package.manager.install]})
    _add_workspace_keys(detection, package, search.root)
    detection.keys |= stryker_script_keys(package)
    if problem := node_version_problem(package, search.output_of("node", "--version")):
        detection.notes.append(problem)
    if not has_config:
        detection.keys["mutate"] = sources
        config = _config(package, command, sources, tests)
        detection.files[folder / "stryker.config.json"] = json.dumps(config, indent=2) + "\n"
        detection.notes += _notes_on_runner(config)
        if variables := _variables(command):
            detection.keys["env"] = variables
    yarn_settings = package.workspace.folder / ".yarnrc.yml"
    if package.manager.is_modern_yarn and not (yarn_settings.is_file() and b"nodeLinker" in yarn_settings.read_bytes()):
        detection.notes.append("StrykerJS is started from node_modules. Set `nodeLinker: node-modules` in .yarnrc.yml.")
    return [detection]


def install_steps(job: Job) -> list[InstallStep]:
    package = Package(job.port.workdir, job.port.root)
    declared = package.available_dependencies
    if job.port.gate.command or not package.manifest:
        return []
    node_version = job.probe(["node", "--version"], "Install Node.js 20 or later.")
    version = declared.get(CORE) or ("^10" if int(node_version.lstrip("v").partition(".")[0]) >= 22 else "^9")
    wanted = [CORE]
    if (runner := _configured_runner(job)) in PLUGIN_RUNNERS:
        wanted.append(f"@stryker-mutator/{runner}-runner")
    missing = [f"{name}@{version}" for name in wanted if name not in declared]
    if not missing:
        return []
    is_root = bool(package.members) or (package.folder / "pnpm-workspace.yaml").is_file()
    argv = package.manager.add(missing, to_workspace_root=is_root)
    return [InstallStep(argv, package.folder, (package.manifest_path, package.manager.lock_file))]


def node_version_problem(package: Package, node_version: str) -> str:
    """Empty unless the package asks for a newer Node.js than this."""
    running = re.search(r"\d+", node_version)
    wanted = wanted_node_version(package.folder, package.root)
    if running is None or int(running[0]) >= wanted:
        return ""
    return (
        f"The package asks for Node.js {wanted} or later, and this is {node_version.strip()}. Put a newer one on PATH."
    )


def _configured_runner(job: Job) -> object:
    try:
        return JsConfig(job).settings.get("testRunner")
    except MutagateError:  # a script that imports what is not installed yet; the test run will tell
        return None


def _product_members(package: Package) -> list[Package]:
    members = []
    for member in package.members:
        parts = member.folder.relative_to(package.folder).parts
        if not any(is_auxiliary(part) or part in ("test", "tests") for part in parts):
            members.append(member)
    return members


def _find_sources(package: Package, files: list[str]) -> list[str]:
    """Folders and files, from the package's folder."""
    others = Globs((*SOURCES.tests, *SOURCES.not_sources))
    files = [file for file in files if not others.match(file)]
    sources = []
    for member in (package, *_product_members(package)):
        prefix = "" if member is package else f"{member.folder.relative_to(package.folder).as_posix()}/"
        own_files = [file.removeprefix(prefix) for file in files if file.startswith(prefix)]
        sources += [prefix + name for name in _own_sources(member, own_files)]
    return sources


def _own_sources(package: Package, files: list[str]) -> list[str]:
    top_names = list(dict.fromkeys(file.partition("/")[0] for file in files))
    for name in ("src", "source"):
        if name in top_names:  # then `lib` and the entry files are built from it, or only pass it on
            return [name]
    published = json.dumps([package.manifest.get(key) for key in ("main", "module", "exports", "bin", "files")])
    named = {
        path.removeprefix("./").removeprefix("/").partition("/")[0] for path in re.findall(r'"([^"]+)"', published)
    }
    sources = []
    for name in top_names:
        if name == "lib" or Path(name).stem == "index" or named & {name, Path(name).stem}:
            sources.append(name)
    return [name for name in sources if not re.search(r"\.min\.", name) and not is_auxiliary(name)]


def _config(package: Package, command: TestCommand | None, sources: list[str], tests: list[str]) -> dict[str, Any]:
    config = runner_settings(command, package) if command else {}
    patterns = [name if (package.folder / name).is_file() else f"{name}/**/*.{_EXTENSIONS}" for name in sources]
    config["mutate"] = [*patterns, *_NOT_MUTATED]
    if "build" in package.scripts and _tests_import_built_code(package, sources, tests):
        config["buildCommand"] = shlex.join([*package.manager.command, "run", "build"])
        if config.get("testRunner") == "vitest":
            config.setdefault("vitest", {})["related"] = False
        if config.get("testRunner") == "jest":
            config.setdefault("jest", {})["enableFindRelatedTests"] = False
    return config


def _tests_import_built_code(package: Package, sources: list[str], tests: list[str]) -> bool:
    """Whether the tests never name the sources, and do name what is built from them."""
    if sources not in (["src"], ["source"]) or any(test.startswith(f"{sources[0]}/") for test in tests):
        return False
    text = "\n".join(decode((package.folder / test).read_bytes()) for test in tests)
    if re.search(rf"""/{sources[0]}[/"']""", text):
        return False
    exports = json.dumps(package.manifest.get("exports", ""))  # they let a package import itself by its name
    import_by_name = rf"""(from|require\()\s*["']{re.escape(str(package.manifest.get("name")))}[/"']"""
    exports_built_code = any(f"./{folder}/" in exports for folder in _BUILT_FOLDERS)
    return bool(_IMPORT_OF_BUILT_CODE.search(text) or (exports_built_code and re.search(import_by_name, text)))


def _add_workspace_keys(detection: Detection, package: Package, root: Path) -> None:
    """A package that this one depends on is an input of its tests, and may have to be built first."""
    by_name = {member.manifest.get("name"): member for member in package.workspace.members}
    needed = [package]
    for member in needed:
        for name in member.dependencies:
            if name in by_name and by_name[name].folder not in [item.folder for item in needed]:
                needed.append(by_name[name])
    setup = [package.manager.install]
    for member in reversed(needed[1:]):
        if "build" in member.scripts:
            setup.append(package.manager.run_in(os.path.relpath(member.folder, package.folder), "build"))
    if package.workspace is not package:
        inputs = [member.folder for member in needed[1:]] + [package.manager.lock_file]
        detection.keys["inputs"] = [path.relative_to(root).as_posix() for path in inputs if path.exists()]
    detection.keys["setup"] = setup


def _variables(command: TestCommand | None) -> dict[str, str]:
    """Those that the `test` script sets, such as a time zone."""
    pairs = [variable.split("=", 1) for variable in (command.variables if command else [])]
    return {name: value for name, value in pairs if name != "NODE_OPTIONS"}


def _notes_on_runner(config: dict[str, Any]) -> list[str]:
    if "testRunner" not in config:
        return ["No known test runner is in the `test` script. Set `commandRunner.command` in stryker.config.json."]
    if config["testRunner"] == "command":
        command = config["commandRunner"]["command"]
        return [f"No plugin of StrykerJS fits, so all of `{command}` runs for each mutant, without coverage data."]
    return []
