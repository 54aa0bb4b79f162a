"""Grouping survivors by their cause, so that a person meets each missing test once."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from mutagate.core.grouping import Grouper
from mutagate.core.identity import IdentifiedMutant
from mutagate.source.branches import Branch, branches_of
from mutagate.source.file import Source
from mutagate.source.outline import Region, Span

# The causes that most surely mean a missing test come first.
Cause = Literal[
    "no-mutant",
    "function-not-entered",
    "function-not-checked",
    "branch-not-taken",
    "branch-not-checked",
    "call-not-checked",
    "statement-not-reached",
    "statement",
    "repeated",
    "detail",
]
_SENTENCES: dict[Cause, str] = {
    "no-mutant": "The tool made no mutant of {scope}, so nothing shows that it is tested.",
    "function-not-entered": "No test enters {scope}.",
    "function-not-checked": "Tests run {scope}, but none notices a change to it.",
    "branch-not-taken": "No test takes this branch of {scope}.",
    "branch-not-checked": "Tests take this branch of {scope}, but none notices what it does.",
    "call-not-checked": "No test notices when this call in {scope} is removed.",
    "statement-not-reached": "No test reaches this statement in {scope}.",
    "statement": "Tests run this code in {scope}, but none notices the change.",
    "repeated": "The same change survives in several places, first in {scope}.",
    "detail": "No test pins this limit or value in {scope}.",
}
# The mutators whose survival says most about the tests come first. Any other ranks after the second pattern.
_TELLING_MUTATORS = ("removal|block|statement|errortonil", "condition(?!alboundary)|negat|logical|boolean|return")
_DETAIL = re.compile("boundary|number|integer|float|string|regex")
_GUARD = re.compile(r"(if|for|foreach|while)\b[^{}]*[{:)]\s*")  # from its keyword to its body
_ASSIGNED = re.compile(r"(?:const |let |var )?([\w., ]+?)(?:: [^=]+)? ?[-+*/|&:]?=[^=]")
_NAME = re.compile(r"[^\W\d][\w.]*?(?=\.\w+\(|[^\w.]|$)")
_FEWEST_REPEATS = 2


class Finding(NamedTuple):
    """Survivors that one test would probably kill. The most telling comes first, and gives the finding its id."""

    cause: Cause
    mutants: list[IdentifiedMutant]

    @property
    def id(self) -> str:
        return self.mutants[0].id

    @property
    def sentence(self) -> str:
        first = self.mutants[0]
        scope = first.place.scope.name
        return _SENTENCES[self.cause].format(scope=scope or f"the top level of {first.mutant.file}")


def group_into_findings(
    survivors: Iterable[IdentifiedMutant],
    detected: Iterable[IdentifiedMutant],
    is_in_tested_function: Callable[[IdentifiedMutant], bool],
) -> list[Finding]:
    """The likeliest gaps come first. Nothing is said of a whole function of which only some mutants were tested."""
    by_source: dict[Source, list[IdentifiedMutant]] = defaultdict(list)
    for survivor in survivors:
        by_source[survivor.source].append(survivor)
    detected_spans: dict[str, list[Span]] = defaultdict(list)
    for mutant in detected if by_source else ():
        detected_spans[mutant.mutant.file].append(mutant.span)
    findings: list[Finding] = []
    for source, in_file in by_source.items():
        places = _Places(source, detected_spans[source.file], in_file)
        by_place: dict[_Place, list[IdentifiedMutant]] = defaultdict(list)
        for survivor in in_file:
            by_place[places.of(survivor, may_be_function=is_in_tested_function(survivor))].append(survivor)
        findings += _with_neighbours_joined(by_place, source)
    return sorted(_with_repeats_joined(findings), key=lambda finding: _CAUSE_RANKS[finding.cause])


_CAUSE_RANKS = {cause: rank for rank, cause in enumerate(get_args(Cause))}


class _Place(NamedTuple):
    """The piece of code that a finding is about. For a branch, the span is that of its body."""

    kind: Literal["function", "branch", "statement"]
    span: Span


class _Places:
    """Finds the largest piece of code around a survivor in which the tests notice nothing."""

    def __init__(self, source: Source, detected: list[Span], survivors: list[IdentifiedMutant]) -> None:
        self._source = source
        self._detected = sorted(detected)
        self._survivor_starts = sorted(survivor.mutant.start for survivor in survivors)
        self._unnoticed_branches = list(self._outermost_unnoticed(branches_of(source)))
        self._branch_starts = [branch.start for branch in self._unnoticed_branches]

    def of(self, survivor: IdentifiedMutant, *, may_be_function: bool) -> _Place:
        offset = survivor.mutant.start
        if survivor.mutant.status == "unmutated":
            return _Place("function", survivor.span)
        if may_be_function and (function := self._unnoticed_function(survivor)):
            return _Place("function", (function.start, function.end))
        index = bisect_right(self._branch_starts, offset) - 1
        if index >= 0 and offset < self._unnoticed_branches[index].body[1]:
            return _Place("branch", self._unnoticed_branches[index].body)
        starts = self._source.outline.statements
        index = bisect_right(starts, offset) - 1
        scope_start = self._definition_of(survivor).start  # a declaration is no statement, but has mutants
        return _Place("statement", (max(starts[index] if index >= 0 else 0, scope_start), 0))

    def _definition_of(self, survivor: IdentifiedMutant) -> Region:
        regions = self._source.scopes[survivor.place.scope.name]
        return regions[max(bisect_right(regions, survivor.mutant.start, key=lambda region: region.start) - 1, 0)]

    def _unnoticed_function(self, survivor: IdentifiedMutant) -> Region | None:
        region = self._definition_of(survivor)
        return region if region.kind == "function" and not self._notices_within(region.start, region.end) else None

    def _outermost_unnoticed(self, branches: list[Branch]) -> Iterator[Branch]:
        done = 0
        for branch in branches:
            start, end = branch.body
            has_survivors = bisect_left(self._survivor_starts, start) < bisect_left(self._survivor_starts, end)
            if branch.start >= done and has_survivors and not self._notices_within(start, end):
                done = end
                yield branch

    def _notices_within(self, start: int, end: int) -> bool:
        index = bisect_left(self._detected, (start, 0))
        return index < len(self._detected) and self._detected[index][0] < end


def _with_neighbours_joined(by_place: dict[_Place, list[IdentifiedMutant]], source: Source) -> Iterator[Finding]:
    """A statement goes with the one before it, if that one guards it or computes a value for it."""
    runs: list[list[Finding]] = []
    last_statement = None
    for place, mutants in by_place.items():
        finding = _finding(place, mutants)
        statement = bisect_right(source.outline.statements, mutants[0].mutant.start) - 1
        is_next = (
            runs and last_statement == statement - 1 and runs[-1][-1].mutants[0].place.scope is mutants[0].place.scope
        )
        if is_next and place.kind != "function" and _leads_to_the_next(source, statement - 1):
            runs[-1].append(finding)
        else:
            runs.append([finding])
        last_statement = statement if place.kind == "statement" else None
    for run in runs:
        run.sort(key=lambda finding: _CAUSE_RANKS[finding.cause])
        yield Finding(run[0].cause, [mutant for finding in run for mutant in finding.mutants])


def _leads_to_the_next(source: Source, statement: int) -> bool:
    start, middle, end = [*source.outline.statements[statement : statement + 3], len(source.code)][:3]
    first, second = source.code[start:middle], source.code[middle:end]
    if _GUARD.fullmatch(first):
        return True
    assigned = _ASSIGNED.match(first)
    return assigned is not None and not set(_NAME.findall(assigned[1])).isdisjoint(_NAME.findall(second))


def _finding(place: _Place, mutants: list[IdentifiedMutant]) -> Finding:
    mutants = sorted(mutants, key=_how_telling)
    first = mutants[0].mutant
    inside = [item.mutant for item in mutants if place.kind != "branch" or item.mutant.start >= place.span[0]]
    is_reached = any(mutant.status != "no_coverage" for mutant in inside or [first])
    cause: Cause
    if first.status == "unmutated":
        cause = "no-mutant"
    elif place.kind == "function":
        cause = "function-not-checked" if is_reached else "function-not-entered"
    elif place.kind == "branch":
        cause = "branch-not-checked" if is_reached else "branch-not-taken"
    elif not is_reached:
        cause = "statement-not-reached"
    elif first.mutator in ("CallRemoval", "CallExpression"):
        cause = "call-not-checked"
    else:
        cause = "detail" if _DETAIL.search(first.mutator.lower()) else "statement"
    return Finding(cause, mutants)


def _how_telling(identified: IdentifiedMutant) -> tuple[int, int]:
    mutator = identified.mutant.mutator.lower()
    if _DETAIL.search(mutator) or mutator == "argumentremoval":
        return len(_TELLING_MUTATORS) + (mutator != "argumentremoval"), identified.mutant.start
    ranks = (rank for rank, pattern in enumerate(_TELLING_MUTATORS) if re.search(pattern, mutator))
    return next(ranks, len(_TELLING_MUTATORS)), identified.mutant.start


def _with_repeats_joined(findings: list[Finding]) -> Iterator[Finding]:
    """The same survivors in copies of one statement, or in every call of one function, have one cause."""
    grouper = Grouper()
    alike: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        key: object = finding.id
        if finding.cause in ("call-not-checked", "statement", "detail"):
            key = frozenset(grouper.literal_key(mutant) or _edit_in_its_line(mutant) for mutant in finding.mutants)
        alike[key].append(finding)
    for same in alike.values():
        if len(same) < _FEWEST_REPEATS:
            yield from same
        else:
            yield Finding("repeated", [mutant for finding in same for mutant in finding.mutants])


def _edit_in_its_line(identified: IdentifiedMutant) -> object:
    scope, line = identified.place
    return identified.mutant.file, scope.texts[line], identified.edit
