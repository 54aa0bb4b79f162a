"""What an adapter provides: the facts about its tool, and a way to run it.

An adapter never judges, prints or reads an allowlist.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from mutagate.adapters.detection import Detection, InstallStep, Search
from mutagate.core.mutant import Mutant, ToolResult
from mutagate.core.rules import Verify
from mutagate.project.gate_file import MutationGate
from mutagate.project.globs import Globs
from mutagate.project.port import Port
from mutagate.project.sandbox import CopyRules
from mutagate.project.selection import Selection
from mutagate.project.walk import GeneratedFolders
from mutagate.system.errors import Code, MutagateError, NotRun, Unsupported
from mutagate.system.process.posix import available_cpus
from mutagate.system.process.runner import Runner
from mutagate.system.progress import Progress
from mutagate.system.text import well_formed


@dataclass(frozen=True)
class Job:
    """All that an adapter is given for one run."""

    port: Port
    runner: Runner
    scratch: Path  # an empty folder outside the repository, removed afterwards
    workers: int | None  # None leaves it to the tool
    progress: Progress

    @property
    def worker_count(self) -> int:
        return self.workers or available_cpus()

    @property
    def args(self) -> list[str]:
        return self.port.argv(self.port.gate.args)

    def command(self, *default: str) -> list[str]:
        return self.port.argv(self.port.gate.command or default)

    def config_path(self) -> Path | None:
        if not self.port.gate.config:
            return None
        path = self.port.workdir / self.port.gate.config
        if not path.is_file():
            raise MutagateError(Code.FILE_NOT_FOUND, f"{path}: no such file. Give `config` relative to `workdir`.")
        return path

    def probe(self, argv: Sequence[str], remedy: str) -> str:
        """The output of a quick command that fails only where something is not installed."""
        try:
            outcome = self.runner.capture(argv, self.port.workdir)
        except NotRun:
            raise NotRun(Code.TOOL_MISSING, f"`{argv[0]}` was not found. {remedy}") from None
        shown = " ".join(argv[:3])
        if outcome.stopped:
            message = f"`{shown}` was stopped after {self.runner.timeout:g} s. Raise `timeout`."
            raise MutagateError(Code.COMMAND_TIMEOUT, message)
        if outcome.exit_code:
            message = f"`{shown}` exited with {outcome.exit_code}. {remedy}\n{self.runner.excerpt(outcome.output)}"
            raise NotRun(Code.TOOL_MISSING, message.strip())
        return outcome.stdout or outcome.stderr

    def refuse_args(self, flags: Collection[str], why: str) -> None:
        gate = self.port.gate
        for word in (*gate.command[1:], *gate.args):
            flag = re.split("[=:]", word)[0]
            if flag in flags:
                raise Unsupported(Code.UNSUPPORTED_OPTION, f"`{flag}` {why}. Remove it from the gate file.")


class Toolchain(NamedTuple):
    """The installed tool, and what it depends on."""

    version: str | None
    fingerprint: object  # changes with all that is installed and may change a verdict; None turns the cache off


UNKNOWN_TOOLCHAIN = Toolchain(version=None, fingerprint=None)


@dataclass(frozen=True)
class SuiteLauncher:
    """How to run the project's own tests in a copy of the port. They run in its `workdir`."""

    default_command: list[str]  # empty if there is none. The gate's `test` replaces it
    env: Mapping[str, str] = field(default_factory=dict)
    find_order_dependent: Callable[[list[str], float], list[str]] | None = None
    """Given names of tests and a number of seconds, those tests that are found to fail when run alone."""
    hint_for_output: Callable[[str], str] = lambda _: ""
    """Given the output of a run that failed on unmutated code, a sentence on what to add to the gate file."""


class Abilities(NamedTuple):
    """What an adapter can do to save work."""

    narrows_to: Literal["mutants", "functions", "files", "nothing"] = "functions"
    """One that narrows to mutants consults `Selection.earlier`, and honours `Selection.only_tests`."""
    traces_tests: bool = False
    """It runs the whole suite first, and tells `Selection.earlier` all that each test runs."""


class Adapter(Protocol):
    """A tool that is installed and ready to run on one port."""

    toolchain: Toolchain

    def mutable_files(self) -> Collection[str]:
        """The files that the tool's own configuration would mutate, whatever the perimeter."""

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        """Tests at least the selection, which holds only mutable files. Yields results as soon as it has them.

        A mutant in a later result replaces the same mutant in an earlier one.
        """

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        """`copy` is the job for a throwaway copy of the port."""


@dataclass(frozen=True, kw_only=True)
class SourceRules:
    """How to tell a tool's source files from other files by their names."""

    suffixes: tuple[str, ...]  # empty if the tool's language is not known
    tests: tuple[str, ...] = ()  # globs for the files that hold tests and their helpers
    not_sources: tuple[str, ...] = ()  # globs for other files that nobody expects to be mutated

    def files(self, port: Port) -> list[str]:
        if not self.suffixes:  # then only `mutate` can tell sources from tests
            return list(filter(port.covers, port.files)) if port.patterns else []
        others = Globs((*self.tests, *self.not_sources))
        sources = []
        for file, aliases in port.files.items():
            if file.endswith(self.suffixes) and not all(map(others.match, aliases)) and file == well_formed(file):
                sources.append(file)
        return sources


def replace_span(text: str, mutant: Mutant, replacement: str | None = None) -> str:
    if replacement is None:
        replacement = mutant.replacement
    return text[: mutant.start] + replacement + text[mutant.end :]


@dataclass(frozen=True, kw_only=True)
class ToolSpec:
    """The facts about a tool, which hold whether or not it is installed."""

    sources: SourceRules
    generated: GeneratedFolders = field(default_factory=GeneratedFolders)
    gate_type: type[MutationGate] = MutationGate

    open: Callable[[Job], Adapter]
    """Checks the prerequisites, cheaply. Raises NotRun with the command that installs what is missing."""
    install: Callable[[Job], None] | None = None
    """Builds what the adapter itself provides. It runs after the gate's `setup`, and not when results are reused."""
    parse: Callable[[Port, Path], ToolResult]
    """All mutants in a report that the tool wrote."""
    apply: Callable[[str, Mutant], str] | None = replace_span
    """The text of a file with a mutant in it. None if the tool gives no replacement code."""
    copy_rules: CopyRules = field(default_factory=CopyRules)
    """For the copy in which the project's own tests run."""
    default_verify: Callable[[MutationGate], Verify | None] = lambda _: Verify()
    """How much of its verdicts is checked, where the gate does not say."""
    abilities: Callable[[MutationGate], Abilities] = lambda _: Abilities()

    doctest_files: Callable[[Port], list[str]] = lambda _: []
    """Globs for the documents that the test runner runs as tests."""

    proven_timeout: str | None = None
    """A regular expression for the detail of a timeout that a slow machine cannot have caused."""
    baseline_hint: str = "Look for a difference in the tool's own config."
    """What to do when the tests pass by themselves, and fail under the tool."""

    configs: Mapping[str, str] = field(default_factory=dict)
    """Globs for the names of the tool's config files, each with the dotted section that is the tool's, if not all."""
    suppression: str | None = None
    """A regular expression for the way in which source code turns mutants off."""
    suppression_end: str | None = None
    """A regular expression for the way in which it turns them on again."""
    ignored_in_source: Callable[[str], bool] | None = None
    """Whether the detail of an ignored mutant says that the source code turned it off."""
    mutator_aliases: Mapping[str, str] = field(default_factory=dict)
    """For each of the tool's own mutator names, the name that the adapter reports in its place."""
    no_kill_hint: str = "Check that the tests run the mutated code."

    edition_2_adds: str = "a function with no mutant then fails"
    """What a gate without that edition is missing."""

    language: str = ""
    """What `init` names the gate."""
    detect: Callable[[Path, Search], list[Detection]] = lambda _folder, _search: []
    """For `init`: the gates for a folder, if it is the root of a project for this tool."""

    install_steps: Callable[[Job], list[InstallStep]] = lambda _: []
    """For `init`: what is still to be added to the project or the machine."""

    dry_run: Callable[[Job], None] = lambda _: None
    """For `doctor`: starts the tool, tests no mutant, and raises what would stop a run."""

    def is_proven_timeout(self, mutant: Mutant) -> bool:
        if mutant.status != "timeout" or self.proven_timeout is None:
            return False
        return bool(re.match(self.proven_timeout, mutant.detail))
