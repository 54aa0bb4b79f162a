"""The code that a run tests: whole files, functions, or single mutants."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple, Protocol

from msgspec import Struct

from mutagate.core.identity import Scopes, identify_one
from mutagate.core.mutant import Mutant, TestId
from mutagate.core.observation import Observed
from mutagate.source.checkout import Checkout
from mutagate.source.outline import Span


class FileTarget(Struct, frozen=True, tag=True):
    """All mutants of a file."""

    file: str


class PartTarget(Struct, frozen=True, tag=True):
    """All mutants of one part of a file: a function, or the rest."""

    file: str
    part: str


class MutantTarget(Struct, frozen=True, tag=True):
    """One mutant. A tool that cannot test a single mutant is asked for the part that holds it."""

    file: str
    part: str
    id: str


class SpanTarget(Struct, frozen=True, tag=True):
    """The mutants that start in one statement. A tool that cannot narrow so far is asked for more."""

    file: str
    part: str
    start: int
    end: int


Target = FileTarget | PartTarget | SpanTarget | MutantTarget


class NamedTest(NamedTuple):
    """A test function."""

    file: str
    name: str


class EarlierRuns(Protocol):
    """What an adapter that can test single mutants may ask of the stored verdicts."""

    def verdict_on(self, mutant: Mutant) -> Mutant | None:
        """The mutant with a verdict that still holds. The adapter yields that very object, and tests nothing."""

    def likely_killers(self, mutant: Mutant) -> list[TestId]:
        """The tests that last killed it, or other mutants of its function."""

    def learn(self, observed: Observed) -> None:
        """To be told what the tests run before any verdict is asked for."""


class _NoEarlierRuns:
    """For a run that is to test everything."""

    def verdict_on(self, mutant: Mutant) -> Mutant | None:
        return None

    def likely_killers(self, mutant: Mutant) -> list[TestId]:
        return []

    def learn(self, observed: Observed) -> None:
        """There is nothing to compare them with."""


class Selection:
    """A list of targets, in the forms that tools are asked in and their mutants are filtered by."""

    def __init__(self, checkout: Checkout, targets: Iterable[Target], *, is_everything: bool = False) -> None:
        """`is_everything`: the targets are all that the tool's own configuration mutates, so it needs no narrowing."""
        self.is_everything = is_everything
        self.targets = tuple(targets)
        self.earlier: EarlierRuns = _NoEarlierRuns()
        self.is_urgent: Callable[[Mutant], bool] = lambda _: False  # an engine tests such mutants first
        # If such a mutant survives, it blocks only after a second look, so an engine may skip its costliest checks.
        self.is_provisional: Callable[[Mutant], bool] = lambda _: False
        self.only_tests: list[NamedTest] = []  # if there are any, no other test is to run
        self._checkout = checkout
        self._part_names: dict[str, set[str]] = {}
        self._spans: dict[str, list[Span]] = {}
        self._target_set = set(self.targets)
        self._whole_files = {target.file for target in self.targets if isinstance(target, FileTarget)}
        for target in self.targets:
            names = self._part_names.setdefault(target.file, set())
            if isinstance(target, PartTarget | MutantTarget):
                names.add(target.part)
        self.span_targets = [target for target in self.targets if isinstance(target, SpanTarget)]
        self._statements: dict[str, list[SpanTarget]] = defaultdict(list)
        for span in self.span_targets:
            self._statements[span.file].append(span)

    @property
    def files(self) -> Collection[str]:
        return self._part_names.keys()

    def names_whole_file(self, file: str) -> bool:
        return file in self._whole_files

    def has_whole_file(self, file: str) -> bool:
        """Whether all of a file is selected, by its name or part by part."""
        return self.names_whole_file(file) or self._checkout[file].parts.keys() <= self._part_names[file]

    def has_whole_part(self, file: str, part: str) -> bool:
        return self.names_whole_file(file) or PartTarget(file, part) in self._target_set

    def has_whole_part_at(self, file: str, offset: int) -> bool:
        return self.names_whole_file(file) or self.has_whole_part(file, self._checkout[file].part_at(offset))

    def part_names(self, file: str) -> list[str]:
        """The selected parts of a selected file."""
        if self.names_whole_file(file):
            return sorted(self._checkout[file].parts)
        return sorted(self._part_names[file].union(span.part for span in self._statements[file]))

    def statements_alone_in(self, file: str, part: str) -> list[SpanTarget]:
        """The statements by which a part is selected. Empty if anything else selects it too."""
        if self.names_whole_file(file) or part in self._part_names[file]:
            return []
        return [span for span in self._statements[file] if span.part == part]

    def code_spans(self, file: str) -> list[Span]:
        """The selected spans of a file that hold any code, in order. Leaving out the others keeps commands short."""
        code = self._checkout[file].code
        return [(start, end) for start, end in self._spans_of(file) if code[start:end].strip()]

    def contains(self, file: str, offset: int) -> bool:
        """Whether the tool is asked for the mutants that start here."""
        if file in self._whole_files:
            return True
        if file not in self.files:
            return False
        if self.has_whole_file(file):
            return True
        spans = self._spans_of(file)
        index = bisect_right(spans, offset, key=lambda span: span[0]) - 1
        return index >= 0 and offset < spans[index][1]

    def select(self, mutants: Iterable[Mutant]) -> list[Mutant]:
        """The mutants that the targets name. A tool may have tested more."""
        selected = [mutant for mutant in mutants if self.contains(mutant.file, mutant.start)]
        if not any(isinstance(target, MutantTarget) for target in self.targets):
            return selected
        scopes = Scopes()
        return [mutant for mutant in selected if self._is_named(mutant, scopes)]

    def _is_named(self, mutant: Mutant, scopes: Scopes) -> bool:
        if any(span.start <= mutant.start < span.end for span in self._statements[mutant.file]):
            return True
        source = self._checkout[mutant.file]
        part = source.part_at(mutant.start)
        ways_to_name_it = (
            FileTarget(mutant.file),
            PartTarget(mutant.file, part),
            MutantTarget(mutant.file, part, identify_one(mutant, source, scopes).id),
        )
        return not self._target_set.isdisjoint(ways_to_name_it)

    def _spans_of(self, file: str) -> list[Span]:
        if file not in self._spans:
            parts = self._checkout[file].parts
            asked = parts.keys() if self.names_whole_file(file) else self._part_names[file]
            spans = [(span.start, span.end) for span in self._statements[file] if span.part not in asked]
            for name in asked:
                spans += parts.get(name, [])
            self._spans[file] = _without_overlaps(spans)
        return self._spans[file]


def _without_overlaps(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def mutant_targets(mutants: Iterable[Mutant], checkout: Checkout) -> list[MutantTarget]:
    scopes = Scopes()
    targets = []
    for mutant in mutants:
        source = checkout[mutant.file]
        targets.append(MutantTarget(mutant.file, source.part_at(mutant.start), identify_one(mutant, source, scopes).id))
    return targets
