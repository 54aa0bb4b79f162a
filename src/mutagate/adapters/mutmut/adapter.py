"""Running mutmut."""

import contextlib
import glob
import json
import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from mutagate.adapters.base import Adapter, Job, Toolchain, default_workers, require_version
from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.environment import REQUIREMENT, Environment, MutmutGate
from mutagate.adapters.mutmut.results import STATS, read_results
from mutagate.core.mutant import ToolResult
from mutagate.project.port import Port
from mutagate.project.selection import REST, Selection
from mutagate.system import files
from mutagate.system.errors import MutagateError, NotRun
from mutagate.system.process.runner import Outcome

_OURS = ".mutagate"
_PLUGIN = "mutagate_pytest_plugin"
# Even `mutmut --version` crashes in some projects, and importlib.metadata takes longer to import than this to run.
_LIST_INSTALLED = (
    "import os, sys; print(sys.version); [print(name) for folder in sys.path[1:] if os.path.isdir(folder)"
    " for name in sorted(os.listdir(folder)) if name.endswith(('.dist-info', '.egg-info', '.pth'))]"
)
_CAUSES = {
    r"returned 5\b": "pytest found no tests. Check `pytest_add_cli_args_test_selection` in mutmut's config",
    r"returned 2\b": "pytest could not import the tests. Add the files that they need to mutmut's `also_copy`",
    "failed to collect stats|Failed to run clean test": "a test fails with no mutant on. Make the tests pass first",
    "Stopping early": "no test reaches a mutant. Check `source_paths`, and that the tests import from there",
}


class Mutmut(Adapter[MutmutGate]):
    gate_type = MutmutGate
    language = "python"
    suffixes = (".py",)
    tests = ("**/@(test|tests)", "**/@(test_*|*_test|conftest).py")
    not_sources = ("**/@(setup|noxfile).py", "@(docs|build)", "**/.*")
    suppression = r"#\s*pragma:.*\bno mutate"
    unmutated_hint = "mutmut made no mutant of it; it passes over decorated functions and nested classes"

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._environment = Environment(job, self.gate)

    def install(self) -> None:
        self._environment.build()

    def prepare(self) -> Toolchain:
        if self.gate.config:
            raise MutagateError("mutmut reads only pyproject.toml or setup.cfg in `workdir`. Remove `config`.")
        python = self._environment.python()
        if python is None:
            return Toolchain(None, None)
        install = shlex.join([*python, "-m", "pip", "install", REQUIREMENT])
        remedy = f"Run `{install}`, or give `python` or `requirements` in the gate file."
        installed = self.probe([*python, "-c", _LIST_INSTALLED], "Give `python` or `requirements` in the gate file.")
        found = re.search(r"^mutmut-(.+)\.dist-info", installed, re.MULTILINE)
        if not found:
            raise NotRun(f"mutmut is not installed in the port's environment. {remedy}")
        settings = {name: value for name, value in self.runner.env.items() if name in ("PYTHONPATH", "PYTEST_ADDOPTS")}
        return Toolchain(require_version("mutmut", found[1], (3, 8), (3, 11), remedy), [installed, settings])

    def mutable(self) -> Collection[str]:
        return self._modules.keys()

    def run(self, selection: Selection | None) -> ToolResult:
        names = [] if selection is None else [name for file in selection.parts for name in self._globs(file, selection)]
        if selection is not None and not names:
            return ToolResult()
        command = self.command() or [*(self._environment.python() or ()), "-m", "mutmut"]
        workers = ["--max-children", str(self.job.workers or default_workers())]
        argv = [*command, *([] if command[-1] == "run" else ["run"]), *workers, *self.args, *names]
        self.job.progress("generating mutants")
        with self._empty_mutants_folder() as folder:
            outcome = self.runner.run(argv, self.port.workdir, env=self._env(command[0]), listener=self._follow)
            if outcome.exit_code and not (names and "but nothing matches" in outcome.output):
                raise self._failure(outcome)
            findings = read_results(self.port, folder, self._killers())
        if names and selection:  # the mutants that were not asked for are pending
            findings.mutants = [mutant for mutant in findings.mutants if selection.contains(mutant.file, mutant.start)]
        findings.notes += re.findall(r"Unsupported syntax in \S+", outcome.output)
        return findings

    @classmethod
    def parse(cls, port: Port, report: Path) -> ToolResult:
        findings = read_results(port, report, {})
        findings.notes.append(
            "mutmut keeps old verdicts after a test changes, unless `mutants/` was deleted before its run."
        )
        return findings

    @classmethod
    def detect(cls, folder: Path) -> dict[str, object] | None:
        return config.detect(folder)

    @classmethod
    def starter_files(cls, folder: Path) -> dict[str, str]:
        return config.starter_files(folder)

    @cached_property
    def _modules(self) -> dict[str, str]:
        return config.mutated_modules(self.port)

    def _globs(self, file: str, selection: Selection) -> list[str]:
        module, parts = glob.escape(self._modules[file]), selection.parts[file]
        if parts is None or not self.port.checkout[file].outline.parses:
            return [f"{module}x[_ǁ]*__mutmut_*"]
        # mutmut mutates nothing outside functions.
        mangled = (f"xǁ{name.replace('.', 'ǁ')}" if "." in name else f"x_{name}" for name in parts if name != REST)
        return [f"{module}{name}__mutmut_*" for name in mangled]

    def _env(self, executable: str) -> dict[str, str]:
        shutil.copy(Path(__file__).with_name("pytest_plugin.py"), self.job.scratch / f"{_PLUGIN}.py")

        def extended(name: str, value: str, separator: str) -> str:
            return separator.join(filter(None, [value, self.runner.env.get(name)]))

        return {
            "PATH": extended("PATH", str(Path(executable).parent) if executable.startswith("/") else "", os.pathsep),
            "PYTHONPATH": extended("PYTHONPATH", str(self.job.scratch), os.pathsep),
            "PYTEST_PLUGINS": extended("PYTEST_PLUGINS", _PLUGIN, ","),
            "MUTAGATE_PYTEST_NOTES": str(self.job.scratch / "notes.jsonl"),
            "PYTHONIOENCODING": "utf-8",
        }

    def _pytest_notes(self) -> list[tuple[str, str | None]]:
        notes = self.job.scratch / "notes.jsonl"
        lines = notes.read_text().splitlines() if notes.exists() else []
        return [tuple(json.loads(line)) for line in lines if line.endswith("]")]

    def _killers(self) -> dict[str, str]:
        notes = [(mutant, test) for mutant, test in self._pytest_notes() if "__mutmut_" in mutant]
        lost = {mutant.rpartition("__mutmut_")[0] for mutant, test in notes if test is None}
        # One mutant can change the ids of tests whose parameters it computes, and that is a fair kill.
        if unexplained := lost - {mutant.rpartition("__mutmut_")[0] for mutant, test in notes if test}:
            raise MutagateError(
                f"pytest could not find the tests that mutmut chose for {min(unexplained)}, "
                "and mutmut would count that as a kill. "
                "Give parametrized tests ids that are the same in every run."
            )
        return {mutant: test for mutant, test in reversed(notes) if test}

    def _failure(self, outcome: Outcome) -> MutagateError:
        causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, outcome.output))
        cause = next(causes, f"mutmut exited with {outcome.exit_code}. Check that `pytest` passes in {self.port.path}")
        red = [test for mutant, test in self._pytest_notes() if test and mutant in ("", "stats")]
        return self.runner.failure(cause.replace("a test fails", f"{red[0]} fails") if red else cause, outcome)

    @contextlib.contextmanager
    def _empty_mutants_folder(self) -> Iterator[Path]:
        """mutmut keeps stale verdicts in a folder of a fixed name, so each run gets a new one and leaves none."""
        folder, aside = self.port.workdir / "mutants", self.port.workdir / ".mutants-set-aside"
        if (folder / _OURS).exists() or (self.gate.sandbox and folder.is_dir() and not folder.is_symlink()):
            shutil.rmtree(folder)
        if os.path.lexists(folder):
            prefix = f"{files.within(self.port.root, folder)}/"
            tracked = any(file.startswith(prefix) for file in self.port.workspace.git.tracked)
            if tracked or aside.exists() or not ((folder / STATS).exists() or any(folder.rglob("*.py.meta"))):
                raise MutagateError(
                    f"{folder} is yours, and mutmut would write into it. Rename it, "
                    "or set `sandbox: true` in the gate file."
                )
            folder.rename(aside)  # the user's own mutmut results
        try:
            folder.mkdir()
            (folder / _OURS).touch()
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            if aside.exists():
                aside.rename(folder)

    def _follow(self, output: str) -> None:
        if counts := re.findall(r"(\d+)/(\d+) +🎉", output):
            self.job.progress("testing mutants", *map(int, counts[-1]))
