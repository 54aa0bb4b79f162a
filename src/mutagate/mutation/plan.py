"""What a run is to test, and why."""

import bisect
import itertools
from collections.abc import Iterable
from enum import Enum

from msgspec import Struct

from mutagate.core.mutant import Mutant
from mutagate.project.port import Port
from mutagate.project.selection import FileTarget, MutantTarget, PartTarget, Selection, SpanTarget, Target
from mutagate.record.schema import GateRecord, Partial, Parts
from mutagate.source.file import Source
from mutagate.source.parts import REST


class Extent(Enum):
    """How much of a port a run tests."""

    PERIMETER = "perimeter"
    TARGETS = "targets"
    NOTHING = "nothing"


class RunPlan(Struct, frozen=True, kw_only=True):
    """The code that a run is to test, with the reason for that choice."""

    extent: Extent
    why: str
    targets: tuple[Target, ...] = ()  # only for Extent.TARGETS
    is_widened: bool = False  # less than the perimeter was asked for, and `why` says why that was not enough
    changed_files: tuple[str, ...] = ()  # the targets that --since found changed
    first: tuple[Target, ...] = ()  # those of the targets that the branch wrote
    causes: tuple[str, ...] = ()  # for people: which change brought in code that did not change
    left_at_risk: int = 0  # about how many more mutants a change may have taken a kill from
    split: tuple[Target, ...] = ()  # for a shard, the targets of all shards together
    # The flags that narrowed the run.
    since: str | None = None
    only: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None

    def selection(self, port: Port, source_files: Iterable[str]) -> Selection:
        """What the plan tests of these files."""
        source_files = set(source_files)
        if self.extent is Extent.PERIMETER:
            targets = [FileTarget(file) for file in sorted(source_files) if port.covers(file)]
            return Selection(port.checkout, targets, is_everything=len(targets) == len(source_files))
        selection = Selection(port.checkout, (target for target in self.targets if target.file in source_files))
        first = Selection(port.checkout, self.first)
        selection.is_urgent = lambda mutant: first.contains(mutant.file, mutant.start)
        if self.since and port.gate.judges_changes:
            selection.is_provisional = lambda mutant: not selection.is_urgent(mutant)
        return selection

    def partial(self) -> Partial | None:
        """The plan as the run record shows it."""
        if self.extent is Extent.PERIMETER:
            return None
        mutants = [(item.file, item.part, item.id) for item in self.targets if isinstance(item, MutantTarget)]
        parts, split = _as_parts(self.targets), _as_parts(self.split)
        spans = [(item.file, item.part, item.start, item.end) for item in self.targets if isinstance(item, SpanTarget)]
        return Partial(self.since, list(self.only), self.shard, parts, split or None, mutants, spans, self.left_at_risk)

    @property
    def names_single_mutants(self) -> bool:
        return any(isinstance(target, MutantTarget) for target in self.targets)


FULL_RUN = RunPlan(extent=Extent.PERIMETER, why="nothing narrows the run")


def widened(why: str) -> RunPlan:
    return RunPlan(extent=Extent.PERIMETER, why=why, is_widened=True)


def targets_of_scope(source: Source, scope: str) -> list[Target]:
    """The parts that hold a scope; the file, if the scope is not there or is not a function of its own."""
    parts = {source.part_at(region.start) for region in source.scopes.get(scope, [])}
    if not scope or not parts or REST in parts:
        return [FileTarget(source.file)]
    return [PartTarget(source.file, part) for part in sorted(parts)]


def targets_of(parts: Parts | None) -> list[Target]:
    """The targets of a recorded run."""
    targets: list[Target] = []
    for file, names in (parts or {}).items():
        if names is None:
            targets.append(FileTarget(file))
        else:
            targets += [PartTarget(file, name) for name in names]
    return targets


def tested_targets(partial: Partial) -> list[Target]:
    spans, mutants = itertools.starmap(SpanTarget, partial.spans), itertools.starmap(MutantTarget, partial.mutants)
    return [*targets_of(partial.parts), *spans, *mutants]


def plan_of(record: GateRecord) -> RunPlan:
    partial = record.partial
    if partial is None:
        return FULL_RUN
    return RunPlan(
        extent=Extent.TARGETS,
        why="the result is for them",
        targets=tuple(tested_targets(partial)),
        split=tuple(targets_of(partial.split)),
        since=partial.since,
        only=tuple(partial.only),
        shard=partial.shard,
        left_at_risk=partial.left_at_risk,
    )


def mutants_in_scope(port: Port, plan: RunPlan, mutants: list[Mutant]) -> list[Mutant]:
    """The second narrowing: whatever the tool tested, only what the plan names is judged."""
    files = filter(port.covers, {mutant.file for mutant in mutants})
    return plan.selection(port, files).select(mutants)


def _as_parts(targets: Iterable[Target]) -> Parts:
    parts: Parts = {}
    for target in targets:
        names = parts.setdefault(target.file, [])
        if isinstance(target, FileTarget):
            parts[target.file] = None
        elif isinstance(target, PartTarget) and names is not None and target.part not in names:
            bisect.insort(names, target.part)
    return parts
