"""A package.json, its workspace, and the package manager that installs it."""

import re
import shutil
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from wcmatch import glob

from mutagate.adapters.detection import folders_up_to
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import Code

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_PNPM_FOR_LOCK_FORMAT = {"5": "7", "6": "8"}
_NPM_QUIET = ("--no-audit", "--no-fund")


class Package:
    """A folder with a package.json. Without that file it declares nothing."""

    def __init__(self, folder: Path, root: Path) -> None:
        self.folder = folder
        self.manifest_path = folder / "package.json"
        self.root = root

    @cached_property
    def manifest(self) -> dict[str, Any]:
        if not self.manifest_path.is_file():
            return {}
        return files.read_json(self.manifest_path, dict[str, Any], "package.json", Code.INVALID_TOOL_CONFIG)

    @property
    def scripts(self) -> dict[str, str]:
        return dict(self.manifest.get("scripts") or {})

    @property
    def dependencies(self) -> dict[str, str]:
        declared: dict[str, str] = {}
        for key in ("peerDependencies", "dependencies", "devDependencies"):
            declared |= self.manifest.get(key) or {}
        return {name: self.workspace.catalog_version(name, str(version)) for name, version in declared.items()}

    def catalog_version(self, name: str, version: str) -> str:
        """pnpm's `catalog:` and `catalog:NAME` stand for a version that the workspace gives."""
        if not version.startswith("catalog:"):
            return version
        catalogs = {"default": self._pnpm_settings.get("catalog") or {}} | (self._pnpm_settings.get("catalogs") or {})
        return str(catalogs.get(version.removeprefix("catalog:") or "default", {}).get(name, version))

    @cached_property
    def _pnpm_settings(self) -> dict[str, Any]:
        path = self.folder / "pnpm-workspace.yaml"
        return dict(yaml_nodes.parse(files.read_document(path), path).as_text()) if path.is_file() else {}

    @property
    def available_dependencies(self) -> dict[str, str]:
        """With those of the workspace's root, whose programs every member can run."""
        return self.workspace.dependencies | self.dependencies

    @cached_property
    def members(self) -> list["Package"]:
        """The other packages of the workspace, if this is the root of one."""
        patterns = self.manifest.get("workspaces") or []
        if isinstance(patterns, dict):
            patterns = patterns.get("packages", [])
        patterns = self._pnpm_settings.get("packages") or patterns
        manifests = [f"{pattern.rstrip('/')}/package.json" for pattern in patterns] + ["!**/node_modules/**"]
        found = glob.glob(manifests, root_dir=self.folder, flags=glob.GLOBSTAR | glob.NEGATE | glob.BRACE)
        folders = {(self.folder / path).parent for path in found} - {self.folder}
        return [Package(folder, self.root) for folder in sorted(folders)]

    @cached_property
    def workspace(self) -> "Package":
        """The root of the workspace; the package itself if it is in none."""
        for folder in folders_up_to(self.root, self.folder)[1:]:
            parent = Package(folder, self.root)
            if any(member.folder == self.folder for member in parent.members):
                return parent
        return self

    @cached_property
    def manager(self) -> "PackageManager":
        root = self.workspace
        name, _, version = str(root.manifest.get("packageManager", "")).partition("+")[0].partition("@")
        for file, manager in _LOCK_FILES.items():
            lock = root.folder / file
            if lock.is_file() and name in ("", manager):
                return PackageManager(manager, version or _version_for(manager, lock), bool(version), lock)
        if not name and (root.folder / "pnpm-workspace.yaml").is_file():
            name = "pnpm"
        name = name or "npm"
        own_lock = next((file for file, manager in _LOCK_FILES.items() if manager == name), "package-lock.json")
        lock = root.folder / own_lock
        return PackageManager(name, version or _version_for(name, lock), bool(version), lock)


class PackageManager(NamedTuple):
    """npm, pnpm, Yarn or Bun."""

    name: str
    version: str
    is_pinned: bool
    lock_file: Path  # which need not exist

    @property
    def is_modern_yarn(self) -> bool:
        return self.name == "yarn" and self.version.partition(".")[0] != "1"

    @property
    def command(self) -> list[str]:
        """npx starts the version that the project pins, on any machine that has Node.js."""
        if self.name == "npm" or (not self.is_pinned and shutil.which(self.name)):
            return [self.name]
        if self.is_modern_yarn:
            return ["npx", "--yes", "--package", f"@yarnpkg/cli-dist@{self.version}", "yarn"]
        return ["npx", "--yes", f"{self.name}@{self.version}"]

    @property
    def install(self) -> list[str]:
        """Installs what is declared, changes no file of the project, and is quick when there is nothing to do."""
        if self.name == "npm":
            return ["npm", "install", "--no-save", *_NPM_QUIET]
        return [*self.command, "install", "--immutable" if self.is_modern_yarn else "--frozen-lockfile"]

    def add(self, packages: list[str], *, to_workspace_root: bool) -> list[str]:
        if self.name == "npm":
            return ["npm", "install", "--save-dev", *_NPM_QUIET, *packages]
        argv = [*self.command, "add", "-D", *packages]
        if to_workspace_root and self.name == "pnpm":
            argv.append("--workspace-root")
        if to_workspace_root and self.name == "yarn" and not self.is_modern_yarn:
            argv.append("--ignore-workspace-root-check")
        return argv

    def run_in(self, folder: str, script: str) -> list[str]:
        option = {"npm": "--prefix", "pnpm": "--dir"}.get(self.name, "--cwd")
        return [*self.command, option, folder, "run", script]


def _version_for(manager: str, lock: Path) -> str:
    """A major version that keeps the lock file in its format."""
    start = lock.read_bytes()[:1000].decode(errors="replace") if lock.is_file() else ""
    if manager == "pnpm":
        lock_format = re.search(r"lockfileVersion: ['\"]?(\d+)", start)
        return _PNPM_FOR_LOCK_FORMAT.get(lock_format[1], "10") if lock_format else "10"
    if manager == "yarn" and "__metadata" in start:
        return "4"
    return "1"
