"""What the commands that make no run record print with `--format json`. A field is only ever added."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from mutagate.core.entry import Entry
from mutagate.record.compare import Comparison
from mutagate.record.schema import EntryRecord, GateStatus, MutantRecord, RunStatus, Weakening


class GateSurvivors(Struct):
    """A gate's status, with only its unexcused mutants."""

    name: str
    status: GateStatus
    reason: str | None
    survivors: list[MutantRecord]


class Survivors(Struct):
    """For `--format survivors`."""

    status: RunStatus
    gates: list[GateSurvivors]
    weakenings: list[Weakening] = []


class Compared(Struct):
    """For `compare`."""

    gates: list[Comparison]


class ShownMutant(Struct):
    """For `show`."""

    gate: str
    mutant: MutantRecord
    function: str | None  # its text, unless the file has changed since the result
    entry: EntryRecord | None
    next_commands: list[str]
    cause: str  # of its finding, in a sentence
    same_cause: list[MutantRecord]  # the other survivors of its finding


class Approved(Struct):
    """For `approve`."""

    allowlist: str
    mutants: list[str]
    written: bool
    siblings: dict[str, list[str]] = {}  # the mutants of other gates


class Baselined(Struct):
    """For `baseline`, in numbers of survivors."""

    allowlist: str
    recorded: int
    paid_off: int
    still_failing: int


class PrunedEntry(Struct):
    """An entry, and what `prune` did with it."""

    gate: str
    entry: Entry
    action: str


class Pruned(Struct):
    """For `prune`."""

    entries: list[PrunedEntry]
    resolved_conflicts: list[str]  # the gates
    written: bool


class Linted(Struct):
    """For `lint`. Each problem is `file:line: message`."""

    problems: list[str]


class Imported(Struct):
    """For `import`."""

    mutants: list[str]
    already_approved: int
    not_placed: dict[int, str]  # why, by the item's number
    written: bool


class ChallengedMutant(Struct):
    """What challenging one mutant showed."""

    location: str
    mutator: str
    replacement: str
    effort: str
    witness: dict[str, str] | None
    gate: str
    id: str


class ProposedCase(Struct):
    """A new shared case, with the ids of the mutants that it kills in each gate and no earlier proposal does."""

    file: str
    fields: dict[str, Any]
    kills: dict[str, list[str]]
    added: bool


class Challenged(Struct):
    """For `challenge`."""

    mutants: list[ChallengedMutant]
    not_challenged: list[str]
    proposed_cases: list[ProposedCase] = []


class SearchedMutant(Struct):
    """What the search found for one mutant: a test, only an input, only a change of wording, or nothing."""

    id: str
    location: str
    mutator: str
    replacement: str
    found: Literal["test", "input", "wording", "nothing"]
    calls: int  # that were made with the mutant
    obstacle: str = ""  # why none came near it
    input: str = ""  # as source code
    original: str = ""
    mutated: str = ""
    test_file: str = ""
    test: str = ""


class SuggestedFile(Struct):
    """A new file of tests."""

    file: str
    text: str
    written: bool


class Suggested(Struct):
    """For `suggest`."""

    gate: str
    mutants: list[SearchedMutant]
    files: list[SuggestedFile]
    notes: list[str]


class EntryChanges(Struct):
    """How one gate's allowlist differs from the merge base."""

    gate: str
    added: list[Entry]
    changed: Sequence[tuple[Entry, Entry]]  # the old and the new
    removed: list[Entry]


class ToReview(Struct):
    """For `review`: the changes with --since, and else the mutants that it would show, by gate."""

    changes: list[EntryChanges] = []
    mutants: dict[str, list[MutantRecord]] = {}


class Initialized(Struct):
    """For `init`."""

    written: list[str]
    kept: list[str]
    commands_to_run: list[str] = []
    problems: list[str] = []
    notes: list[str] = []


class Diagnosis(Struct):
    """Whether one gate could run."""

    gate: str
    ok: bool
    message: str


class Examined(Struct):
    """For `doctor`."""

    gates: list[Diagnosis]
