"""The Go modules and packages of a port, and which import which."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from mutagate.engines.go.settings import GO_IGNORED, enclosing_module
from mutagate.engines.go.toolchain import Go, Package
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError


class Modules:
    """Every module under the workdir, whether or not a go.work joins them."""

    def __init__(self, go: Go) -> None:
        self._go = go
        self._port = go.job.port

    @cached_property
    def packages_by_module(self) -> dict[Path, list[Package]]:
        """A module that is excluded as a whole is not even listed, since that alone may fail."""
        packages = {}
        for module in self._find_modules():
            packages[module] = self._go.packages(module)
            if not packages[module] and self._port.gate.has_edition_2:
                self._go.modules_outside_the_workspace.add(module)
                packages[module] = self._go.packages(module)
        return packages

    @cached_property
    def packages(self) -> list[Package]:
        packages = []
        for in_module in self.packages_by_module.values():
            packages += in_module
        return packages

    def file_of(self, package: Package, name: str) -> str | None:
        """The path from the repository root."""
        return files.within(self._port.root, Path(package.dir, name))

    def is_excluded(self, package: Package) -> bool:
        """Whether `exclude` names all of it, and then its tests do not have to pass."""
        names = [*package.compiled_files, *package.test_go_files, *package.x_test_go_files]
        return all(self._port.excludes(self.file_of(package, name) or "") for name in names)

    def importers_of(self, package: Package) -> list[Package]:
        """The other packages whose test binaries link this one, the nearest first."""
        distances = {package.import_path: 0}
        reached = [package.import_path]
        for path in reached:
            for importer in self._direct_importers[path]:
                if importer not in distances:
                    distances[importer] = distances[path] + 1
                    reached.append(importer)
        ranked = []
        for other in self.packages:
            linked = distances.keys() & {*other.imports, *other.test_imports, *other.x_test_imports}
            if linked and other is not package and other.has_tests:
                ranked.append((min(distances[path] for path in linked), other))
        return [other for _, other in sorted(ranked, key=lambda pair: pair[0])]

    def test_patterns(self) -> list[str]:
        """For one `go test` in the workdir. It cannot reach modules that no go.work joins."""
        workdir = self._port.workdir
        in_workspace = self._go.settings.get("GOWORK") not in ("", "off")
        patterns = []
        for module, packages in self.packages_by_module.items():
            is_reachable = module not in self._go.modules_outside_the_workspace if in_workspace else module == workdir
            kept = [package for package in packages if not self.is_excluded(package)]
            if not (is_reachable and kept):
                continue
            if kept == packages:
                patterns.append(f"{_relative(module, workdir)}/...")
            else:
                patterns += [_relative(Path(package.dir), workdir) for package in kept]
        return patterns

    @cached_property
    def _direct_importers(self) -> dict[str, list[str]]:
        importers = defaultdict(list)
        for package in self.packages:
            for path in package.imports:
                importers[path].append(package.import_path)
        return importers

    def _find_modules(self) -> list[Path]:
        port = self._port
        modules = set()
        for name, file in port.below_workdir().items():
            path = Path(name)
            if path.name == "go.mod" and not GO_IGNORED.match(name) and not port.excludes(file):
                modules.add(port.workdir / path.parent)
        if enclosing_module(port.workdir):
            modules.add(port.workdir)
        if not modules:
            raise MutagateError(Code.NO_PROJECT, f"no go.mod in {port.workdir}. Correct `path`, or run `go mod init`.")
        return sorted(modules)


def _relative(folder: Path, workdir: Path) -> str:
    if folder == workdir:
        return "."
    return f"./{os.path.relpath(folder, workdir)}"
