"""What an adapter provides: the facts about its tool, and a way to run it.

An adapter never judges, prints or reads an allowlist.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from mutagate.adapters.detection import Detection, InstallStep, Search
from mutagate.core.mutant import Mutant, ToolResult, replace_span
from mutagate.core.rules import Verify
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.project.copies.tree import CopyRules
from mutagate.project.gate_file import MutationGate
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.project.source_rules import SourceRules
from mutagate.project.walk import GeneratedFolders
from mutagate.search.caller import Callers


class Toolchain(NamedTuple):
    """The installed tool, and what it depends on."""

    version: str | None
    fingerprint: object  # changes with all that is installed and may change a verdict; None turns the cache off


UNKNOWN_TOOLCHAIN = Toolchain(version=None, fingerprint=None)


class Abilities(NamedTuple):
    """What an adapter can do to save work."""

    narrows_to: Literal["mutants", "ranges", "functions", "files", "nothing"] = "functions"
    """One that narrows to mutants consults `Selection.earlier`, and honours `Selection.only_tests`.

    One that narrows to ranges makes the same mutants of a range as it would in a run of the whole file.
    """
    uses_lab: bool = False
    """The lab gives its verdicts, so each kill and each timeout has had a control."""
    traces_tests: bool = False
    """It runs the whole suite first, and tells `Selection.earlier` all that each test runs."""
    needs_a_copy: bool = False
    """Its build writes into the tree, so its tests are never tried in the user's own."""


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
        """`copy` is the job for a private copy of the port."""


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

    builds_its_mutants: bool = False
    """It gives a verdict only on a mutant that compiles. If our edit of one does not, the fault is the edit's."""
    doubtful_invalid: Callable[[list[Mutant]], list[Mutant]] = lambda _: []
    """Those of some mutants that the tool calls invalid, and that may compile all the same."""
    least_start_seconds: float = 0
    """What a start of the tool costs, however little it is asked for."""
    explain_gaps: Callable[[Port, ToolResult], ToolResult] = lambda _port, _result: ToolResult()
    """What is to be said of the code that a result has no tested mutant for: more `left_out`, and notes."""
    is_proven_timeout: Callable[[Mutant], bool] = lambda _: False
    """For an outside tool's timeout, whether a slow machine cannot have caused it."""
    baseline_hint: str = "Look for a difference in the tool's own config."
    """What to do when the tests pass by themselves, and fail under the tool."""

    how_to_skip: Callable[[MutationGate, str], str] = lambda _gate, _test: ""
    """Given the name of a red test, how to leave it out. It follows the words "To leave a test out"."""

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

    callers: Callable[[Job, list[Mutant], float], Callers] | None = None
    """For `suggest`: given mutants and the seconds for which the tests may be recorded, the means to call the port."""

    def proves(self, gate: MutationGate, timeout: Mutant) -> bool:
        return self.abilities(gate).uses_lab or self.is_proven_timeout(timeout)
