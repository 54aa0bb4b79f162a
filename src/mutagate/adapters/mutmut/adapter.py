"""Running mutmut."""

import glob
import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN, Job, SourceRules, Toolchain, ToolSpec
from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.environment import REQUIREMENT, Environment, MutmutGate
from mutagate.adapters.mutmut.mutants_folder import empty_mutants_folder
from mutagate.adapters.mutmut.pytest_notes import PytestNotes
from mutagate.adapters.mutmut.results import STATS, read_results
from mutagate.adapters.report_checks import require_version
from mutagate.core.mutant import ToolResult
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.project.walk import GeneratedFolders
from mutagate.source.parts import REST
from mutagate.system.errors import Code, MutagateError, NotRun
from mutagate.system.process.runner import Outcome

_PLUGIN = "mutagate_pytest_plugin"
# Even `mutmut --version` crashes in some projects, and importlib.metadata takes longer to import than this to run.
_LIST_INSTALLED = (
    "import os, sys; print(sys.version); [print(name) for folder in sys.path[1:] if os.path.isdir(folder)"
    " for name in sorted(os.listdir(folder)) if name.endswith(('.dist-info', '.egg-info', '.pth'))]"
)


class _KnownFailure(NamedTuple):
    """A way in which mutmut fails. Its exit code is 1 for all of them."""

    output: str  # a regular expression
    code: Code
    message: str


_KNOWN_FAILURES = (
    _KnownFailure(
        r"returned 5\b",
        Code.NO_TESTS,
        "pytest found no tests. Check `pytest_add_cli_args_test_selection` in mutmut's config",
    ),
    _KnownFailure(
        r"returned 2\b",
        Code.RED_BASELINE,
        "pytest could not import the tests. Add the files that they need to mutmut's `also_copy`",
    ),
    _KnownFailure(
        "failed to collect stats|Failed to run clean test",
        Code.RED_BASELINE,
        "{test} fails on unmutated code. Make the tests pass first",
    ),
    _KnownFailure(
        "Stopping early",
        Code.NOTHING_TESTED,
        "no test reaches a mutant. Check `source_paths`, and that the tests import from there",
    ),
)


class Mutmut:
    """The adapter for `mutmut run`. It narrows a run to functions."""

    def __init__(self, job: Job) -> None:
        if job.port.gate.config:
            message = "mutmut reads only pyproject.toml or setup.cfg in `workdir`. Remove `config`."
            raise MutagateError(Code.UNSUPPORTED_OPTION, message)
        self._job = job
        python = Environment(job).python()
        self._command = job.command() or [*(python or ()), "-m", "mutmut"]
        self.toolchain = _toolchain(job, python) if python else UNKNOWN_TOOLCHAIN

    def mutable_files(self) -> Collection[str]:
        return self._modules.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        name_globs = []
        if not selection.is_everything:
            name_globs = self._name_globs(selection)
            if not name_globs:
                return
        argv = list(self._command)
        if argv[-1] != "run":
            argv.append("run")
        argv += ["--max-children", str(job.worker_count), *job.args, *name_globs]
        notes_file = job.scratch / "notes.jsonl"
        job.progress("generating mutants")
        with empty_mutants_folder(job.port) as folder:
            outcome = job.runner.run(argv, job.port.workdir, env=self._env(notes_file), listener=self._report_progress)
            notes = PytestNotes(notes_file)
            selection_has_no_mutants = name_globs and "but nothing matches" in outcome.output
            if outcome.exit_code and not selection_has_no_mutants:
                raise self._failure(outcome, notes)
            result = read_results(job.port, folder, notes.killers())
        if name_globs:  # the mutants that were not asked for are pending
            result.mutants = selection.select(result.mutants)
        result.notes += re.findall(r"Unsupported syntax in \S+", outcome.output)
        yield result

    @cached_property
    def _modules(self) -> dict[str, str]:
        return config.mutated_modules(self._job.port)

    def _name_globs(self, selection: Selection) -> list[str]:
        """Globs for the names of the selected mutants, such as `pkg.mod.xǁClassǁmethod__mutmut_1`."""
        globs = []
        for file in selection.files:
            module = glob.escape(self._modules[file])
            if selection.names_whole_file(file) or not self._job.port.checkout[file].outline.parses:
                globs.append(f"{module}x[_ǁ]*__mutmut_*")
                continue
            for part in selection.part_names(file):
                if "." in part:
                    globs.append(f"{module}xǁ{part.replace('.', 'ǁ')}__mutmut_*")
                elif part != REST:  # mutmut mutates nothing outside functions
                    globs.append(f"{module}x_{part}__mutmut_*")
        return globs

    def _env(self, notes_file: Path) -> dict[str, str]:
        job = self._job
        shutil.copy(Path(__file__).with_name("pytest_plugin.py"), job.scratch / f"{_PLUGIN}.py")

        def prepended(name: str, value: str, separator: str) -> str:
            return separator.join(filter(None, [value, job.runner.env.get(name)]))

        env = {
            "PYTHONPATH": prepended("PYTHONPATH", str(job.scratch), os.pathsep),
            "PYTEST_PLUGINS": prepended("PYTEST_PLUGINS", _PLUGIN, ","),
            "MUTAGATE_PYTEST_NOTES": str(notes_file),
            "PYTHONIOENCODING": "utf-8",
        }
        program = Path(self._command[0])
        if program.is_absolute():
            env["PATH"] = prepended("PATH", str(program.parent), os.pathsep)
        return env

    def _failure(self, outcome: Outcome, notes: PytestNotes) -> MutagateError:
        runner = self._job.runner
        for known in _KNOWN_FAILURES:
            if re.search(known.output, outcome.output):
                message = known.message.format(test=notes.failed_unmutated() or "a test")
                return runner.failure(known.code, message, outcome)
        message = f"mutmut exited with {outcome.exit_code}. Check that `pytest` passes in {self._job.port.path}"
        return runner.failure(Code.COMMAND_FAILED, message, outcome)

    def _report_progress(self, output: str) -> None:
        if counts := re.findall(r"(\d+)/(\d+) +🎉", output):
            done, total = counts[-1]
            self._job.progress("testing mutants", int(done), int(total))


def _toolchain(job: Job, python: list[str]) -> Toolchain:
    install = shlex.join([*python, "-m", "pip", "install", REQUIREMENT])
    remedy = f"Run `{install}`, or give `python` or `requirements` in the gate file."
    installed = job.probe([*python, "-c", _LIST_INSTALLED], "Give `python` or `requirements` in the gate file.")
    mutmut = re.search(r"^mutmut-(.+)\.dist-info", installed, re.MULTILINE)
    if not mutmut:
        raise NotRun(Code.TOOL_MISSING, f"mutmut is not installed in the port's environment. {remedy}")
    version = require_version("mutmut", mutmut[1], (3, 8), (3, 11), remedy)
    return Toolchain(version, [installed, job.runner.env.get("PYTHONPATH"), job.runner.env.get("PYTEST_ADDOPTS")])


def _parse(port: Port, report: Path) -> ToolResult:
    result = read_results(port, report, {})
    result.notes.append("mutmut keeps old verdicts after a test changes, unless `mutants/` was deleted before its run.")
    return result


SPEC = ToolSpec(
    sources=SourceRules(
        suffixes=(".py",),
        tests=("**/@(test|tests)", "**/@(test_*|*_test|conftest).py"),
        not_sources=("**/@(setup|noxfile).py", "@(docs|build)", "**/.*"),
    ),
    generated=GeneratedFolders(
        names=("__pycache__", ".nox", ".tox", ".hypothesis", "*.egg-info"), marker_files=("pyvenv.cfg", STATS)
    ),
    gate_type=MutmutGate,
    open=Mutmut,
    install=lambda job: Environment(job).build(),
    parse=_parse,
    suppression=r"#\s*pragma:.*\bno mutate",
    unmutated_hint="mutmut made no mutant of it; it skips decorated functions and nested classes",
    language="python",
    detect=config.detect,
    starter_files=config.starter_files,
)
