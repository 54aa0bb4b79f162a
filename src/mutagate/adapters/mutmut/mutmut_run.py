"""The adapter for `runner: mutmut`."""

import glob
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN
from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.environment import Environment
from mutagate.adapters.mutmut.mutants_folder import empty_mutants_folder
from mutagate.adapters.mutmut.pytest_launcher import pytest_launcher
from mutagate.adapters.mutmut.pytest_notes import PytestNotes
from mutagate.adapters.mutmut.results import read_results
from mutagate.adapters.mutmut.skipped_code import explain_skipped_code
from mutagate.adapters.mutmut.toolchain import mutmut_toolchain
from mutagate.core.mutant import ToolResult
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.engines.python.plugin_env import plugin_env
from mutagate.project.job import Job
from mutagate.project.selection import Selection
from mutagate.source.parts import REST
from mutagate.system.errors import Code, MutagateError, RedBaseline
from mutagate.system.process.runner import Outcome


class MutmutRun:
    """Starts `mutmut run`. It narrows a run to functions."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._python = Environment(job).python() or []
        self._command = job.command() or [*self._python, "-m", "mutmut"]
        self.toolchain = mutmut_toolchain(job, self._python) if self._python else UNKNOWN_TOOLCHAIN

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
            return RedBaseline(notes.failed_unmutated() or "", runner.excerpt(outcome.output))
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
