"""Running mutmut."""

import glob
import re
import shlex
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN, Job, SourceRules, SuiteLauncher, Toolchain, ToolSpec
from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.environment import REQUIREMENT, Environment, MutmutGate
from mutagate.adapters.mutmut.mutants_folder import empty_mutants_folder
from mutagate.adapters.mutmut.pytest_launcher import plugin_env, pytest_launcher
from mutagate.adapters.mutmut.pytest_notes import PytestNotes
from mutagate.adapters.mutmut.results import STATS, read_results
from mutagate.adapters.mutmut.skipped_code import explain_skipped_code
from mutagate.adapters.report_checks import require_version
from mutagate.core.mutant import ToolResult
from mutagate.project.port import Port
from mutagate.project.sandbox import CopyRules
from mutagate.project.selection import Selection
from mutagate.project.walk import GeneratedFolders
from mutagate.source.parts import REST
from mutagate.system.errors import Code, MutagateError, NotRun, RedBaseline
from mutagate.system.process.runner import Outcome

# Even `mutmut --version` crashes in some projects, and importlib.metadata takes longer to import than this to run.
_LIST_INSTALLED = (
    "import os, sys; print(sys.version); [print(name) for folder in sys.path[1:] if os.path.isdir(folder)"
    " for name in sorted(os.listdir(folder)) if name.endswith(('.dist-info', '.egg-info', '.pth'))]"
)


class Mutmut:
    """The adapter for `mutmut run`. It narrows a run to functions."""

    def __init__(self, job: Job) -> None:
        if job.port.gate.config:
            message = "mutmut reads only pyproject.toml or setup.cfg in `workdir`. Remove `config`."
            raise MutagateError(Code.UNSUPPORTED_OPTION, message)
        self._job = job
        self._python = Environment(job).python() or []
        self._command = job.command() or [*self._python, "-m", "mutmut"]
        self.toolchain = _toolchain(job, self._python) if self._python else UNKNOWN_TOOLCHAIN

    def mutable_files(self) -> Collection[str]:
        return self._modules.keys()

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        yield explain_skipped_code(job.port, selection.files, config.read_settings(job.port.workdir))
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
        env = plugin_env(job, self._command, ["note_failures"]) | {"MUTAGATE_PYTEST_NOTES": str(notes_file)}
        with empty_mutants_folder(job, config.mutants_folder_name(job.port.workdir, self.toolchain.version)) as folder:
            outcome = job.runner.run(argv, job.port.workdir, env=env, listener=self._report_progress)
            notes = PytestNotes(notes_file)
            selection_has_no_mutants = name_globs and "but nothing matches" in outcome.output
            if outcome.exit_code and not selection_has_no_mutants:
                raise self._failure(outcome, notes)
            result = read_results(job.port, folder, notes.killers())
        if name_globs:  # the mutants that were not asked for are pending
            result.mutants = selection.select(result.mutants)
        result.notes += re.findall(r"Unsupported syntax in \S+", outcome.output)
        yield result

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        return pytest_launcher(copy, self._python)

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

    def _failure(self, outcome: Outcome, notes: PytestNotes) -> MutagateError:
        runner = self._job.runner
        if re.search(r"returned 5\b", outcome.output):
            message = "pytest found no tests. Check `pytest_add_cli_args_test_selection` in mutmut's config"
            return runner.failure(Code.NO_TESTS, message, outcome)
        if re.search("failed to collect stats|Failed to run clean test", outcome.output):
            return RedBaseline(notes.failed_unmutated() or "", runner.tail(outcome.output))
        if "Stopping early" in outcome.output:
            message = (
                "mutmut saw no test reach a mutant. Check `source_paths`, and that the tests import from there. "
                "It does not see code that runs in a child process"
            )
            return runner.failure(Code.NOTHING_TESTED, message, outcome)
        return runner.failure(
            Code.COMMAND_FAILED, f"mutmut exited with {outcome.exit_code}. Fix the errors below", outcome
        )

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
    copy_rules=CopyRules(leftovers=GeneratedFolders(marker_files=(STATS,))),
    baseline_hint=(
        "mutmut runs them in a partial copy, several times in one process. Add the files that they need to its "
        '`also_copy`, or set `process_isolation = "forkserver"`. A child process that starts in another folder cannot '
        "run mutmut's copy."
    ),
    language="python",
    detect=config.detect,
    starter_files=config.starter_files,
)
