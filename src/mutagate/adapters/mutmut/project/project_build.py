"""Building the environment that a project's own files describe."""

import ast
import contextlib
import platform
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import uv
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from mutagate.adapters.detection import folders_up_to, is_auxiliary
from mutagate.adapters.mutmut.config import SOURCES
from mutagate.adapters.mutmut.project import declarations, groups
from mutagate.adapters.mutmut.project.installers import find_installer, uv_pip_install
from mutagate.adapters.mutmut.project.layout import django_settings
from mutagate.adapters.mutmut.project.manifests import Manifests
from mutagate.project.globs import Globs
from mutagate.project.job import Job
from mutagate.system.errors import Code
from mutagate.system.process.runner import Outcome

_READS_METADATA = re.compile(rb"importlib[._]metadata|from importlib import metadata|pkg_resources")
_PIP_SETTINGS = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
}
_UV_HAS_AN_INDEX = ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL")
# Each installer is to use the environment that it is given, and to remember nothing of it in the project.
_USE_THE_ENVIRONMENT = {"PDM_IGNORE_SAVED_PYTHON": "1", "PDM_CHECK_UPDATE": "0", "PIPENV_VERBOSITY": "-1"}


class ProjectBuild:
    """What to install for a port: the project, and what its tests need."""

    def __init__(self, job: Job, folder: Path) -> None:
        self._job = job
        self._manifests = manifests = Manifests(folder)
        self._installer = find_installer(manifests, folders_up_to(job.port.workspace.root, folder))
        self._always = set(map(groups.package_name, declarations.runtime_packages(manifests)))
        self._chosen = groups.groups_for_tests(self._installer.groups, self._modules_of_tests(), self._always)

    @property
    def inputs(self) -> tuple[object, list[Path]]:
        """What decides the result besides the manifests: the groups, and some files."""
        folder = self._manifests.folder
        files = [self._installer.lock_file, folder / "Pipfile"]
        files += [folder / group.path for group in self._installer.groups if group.path]
        return self._chosen, [path for path in files if path and path.is_file()]

    @property
    def local_packages(self) -> list[str]:
        lines = [line for group in self._chosen for line in group.lines]
        return [*lines, *declarations.local_folders(self._manifests.folder)]

    def declares(self, module: str) -> bool:
        packages = self._always.union(*(group.packages for group in self._chosen))
        return any(groups.is_imported(package, {module.lower()}) for package in packages)

    def create(self, target: Path, python: str | None) -> None:
        argv = [uv.find_uv_bin(), "venv", "--quiet", "--clear", "--python", python or self._python(), str(target)]
        self._job.runner.check(argv, self._manifests.folder)

    def install(self, target: Path, further_arguments: list[str]) -> None:
        job, folder = self._job, self._manifests.folder
        env = {"VIRTUAL_ENV": str(target), **_USE_THE_ENVIRONMENT, **self._index_of_pip()}
        env["PATH"] = f"{target / 'bin'}:{job.runner.env.get('PATH', '')}"
        if self._manifests.is_package:  # a requirements file may pin a release of the project itself
            (target / "overrides.txt").write_text(f"-e {folder.as_uri()}\n", "utf-8")
        with self._without_a_new_lock_file():
            outcome = self._run_installer(self._chosen, target, env)
            needed = [group for group in self._chosen if not groups.is_for_development(group)]
            if outcome and outcome.exit_code and needed != self._chosen:  # an old linter must not stop the tests
                outcome = self._run_installer(needed, target, env)
        if outcome and outcome.exit_code:
            message = (
                f"{self._installer.name} could not install what the tests need. Correct the project's declaration or "
                "its lock file, give another `python` in the gate file, or make a .venv that has pytest"
            )
            raise job.runner.failure(Code.COMMAND_FAILED, message, outcome)
        if (folder / "manage.py").is_file() or django_settings(self._manifests):
            further_arguments = [*further_arguments, "pytest-django"]
        job.runner.check(uv_pip_install(*further_arguments), folder, env=env)
        if self._manifests.is_package or self._reads_its_own_metadata():
            self._install_the_project(env)

    def _install_the_project(self, env: dict[str, str]) -> None:
        """Built anew, since a cached build would not write files such as _version.py into this checkout."""
        name = self._manifests.name
        has_a_backend = "build-system" in self._manifests.pyproject or "poetry" not in self._manifests.table("tool")
        if has_a_backend:
            reinstall = f"--reinstall-package={name}" if name else "--reinstall"
            self._job.runner.check(uv_pip_install("--no-deps", reinstall, "-e", "."), self._manifests.folder, env=env)

    def _run_installer(self, chosen: list[groups.Group], target: Path, env: dict[str, str]) -> Outcome | None:
        argv = self._installer.command(chosen)
        own_name = groups.package_name(self._manifests.name)
        is_pinned = any(group.kind == "file" and own_name in group.packages for group in chosen)
        if is_pinned and self._manifests.is_package:
            argv += ["--overrides", str(target / "overrides.txt")]
        return self._job.runner.run(argv, self._manifests.folder, env=env) if argv else None

    @contextlib.contextmanager
    def _without_a_new_lock_file(self) -> Iterator[None]:
        lock_file = self._installer.lock_file
        is_new = lock_file is not None and not lock_file.exists()
        try:
            yield
        finally:
            if lock_file and is_new:
                lock_file.unlink(missing_ok=True)

    def _index_of_pip(self) -> dict[str, str]:
        """uv reads neither pip.conf nor pip's variables. Its own settings come first."""
        runner, settings = self._job.runner, self._manifests.table("tool", "uv")
        if any(map(runner.env.get, _UV_HAS_AN_INDEX)) or settings.keys() & {"index", "index-url"}:
            return {}
        listing = runner.capture([sys.executable, "-m", "pip", "config", "list"], self._manifests.folder).stdout
        variables = {}
        for section in ("global", "install", ":env:"):
            for key, value in re.findall(rf"^{section}\.([\w-]+)=(.*)$", listing, re.MULTILINE):
                if key in _PIP_SETTINGS:
                    separator = "," if key == "find-links" else " "
                    variables[_PIP_SETTINGS[key]] = separator.join(ast.literal_eval(value).split())
        return variables

    def _python(self) -> str:
        """Our own interpreter if the project accepts it, and else a range for uv to search by."""
        wanted = str(self._manifests.table("project").get("requires-python", ""))
        try:
            return sys.executable if platform.python_version() in SpecifierSet(wanted) else wanted
        except InvalidSpecifier:
            return sys.executable

    def _reads_its_own_metadata(self) -> bool:
        port = self._job.port
        sources = (port.root / file for file in SOURCES.files(port) if port.covers(file))
        return bool(self._manifests.name) and any(_READS_METADATA.search(path.read_bytes()) for path in sources)

    def _modules_of_tests(self) -> set[str]:
        port = self._job.port
        tests = Globs(SOURCES.tests)
        sources = []
        for path, file in port.below_workdir().items():
            if path.endswith(".py") and tests.match(path) and not is_auxiliary(path.partition("/")[0]):
                sources.append((port.root / file).read_bytes())
        return groups.imported_modules(sources)
