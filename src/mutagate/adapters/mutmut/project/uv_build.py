"""Building, with uv, the environment that a project's own manifests describe."""

import platform
import sys
from pathlib import Path

import uv
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from mutagate.adapters.detection import folders_up_to, is_auxiliary
from mutagate.adapters.mutmut.config import SOURCES
from mutagate.adapters.mutmut.project.declarations import locked_versions
from mutagate.adapters.mutmut.project.manifests import Manifests
from mutagate.adapters.mutmut.project.requirements import (
    imported_modules,
    requirements_for_tests,
    without_unsupported_pytest,
)
from mutagate.project.globs import Globs
from mutagate.project.job import Job
from mutagate.system.errors import Code


class UvBuild:
    """What to install for a port: the project, what its tests need, and the versions that its lock file pins."""

    def __init__(self, job: Job, folder: Path) -> None:
        self._job = job
        self._manifests = Manifests(folder)
        requirements = requirements_for_tests(self._manifests, self._modules_of_tests())
        self.requirements = without_unsupported_pytest(requirements)
        self.pins = without_unsupported_pytest(locked_versions(folders_up_to(job.port.workspace.root, folder)))

    def run(self, target: Path, python: str | None, further_arguments: list[str]) -> None:
        runner, folder = self._job.runner, self._manifests.folder
        program = uv.find_uv_bin()
        runner.check([program, "venv", "--quiet", "--clear", "--python", python or self._python(), str(target)], folder)
        (target / "requirements.txt").write_text("\n".join(self.requirements), "utf-8")
        (target / "pins.txt").write_text("\n".join(self.pins), "utf-8")
        install = [program, "pip", "install", "--quiet", "--python", str(target / "bin/python")]
        lists = ["-r", str(target / "requirements.txt"), "-c", str(target / "pins.txt")]
        outcome = runner.run([*install, *lists, *further_arguments], folder)
        if outcome.exit_code:
            message = (
                f"what the tests need could not be installed ({target / 'requirements.txt'} lists it). Correct the "
                "project's declaration, give another `python` in the gate file, or make a .venv that has pytest"
            )
            raise runner.failure(Code.COMMAND_FAILED, message, outcome)

    def _python(self) -> str:
        """Our own interpreter if the project accepts it, and else a range for uv to search by."""
        wanted = str(self._manifests.table("project").get("requires-python", ""))
        try:
            return sys.executable if platform.python_version() in SpecifierSet(wanted) else wanted
        except InvalidSpecifier:
            return sys.executable

    def _modules_of_tests(self) -> set[str]:
        port = self._job.port
        tests = Globs(SOURCES.tests)
        sources = []
        for path, file in port.below_workdir().items():
            if path.endswith(".py") and tests.match(path) and not is_auxiliary(path.partition("/")[0]):
                sources.append((port.root / file).read_bytes())
        return imported_modules(sources)
