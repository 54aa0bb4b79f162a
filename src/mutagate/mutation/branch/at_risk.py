"""The selection for `judge: changes`: the statements that a branch wrote, and then the kills that it puts at risk.

It goes by the two versions of the code alone, so that a commit gets the same selection on every machine.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from mutagate.adapters import tool_of
from mutagate.mutation.branch.port_diff import PortDiff
from mutagate.mutation.reuse.snapshot import UnitIndex, describe_unit, file_of_unit
from mutagate.mutation.shards import code_of_bodies, estimated_mutants_in
from mutagate.mutation.widening import with_whole_nodes
from mutagate.project.selection import FileTarget, PartTarget, SpanTarget, Target
from mutagate.source.parts import REST
from mutagate.source.statement_spans import StatementSpan, statement_spans
from mutagate.system.hashing import value_digest


class Candidate(NamedTuple):
    """A statement or, for a tool that cannot narrow so far, a function."""

    target: Target
    unit: str
    mutants: int  # an estimate
    why: str


class AtRisk:
    """Ranks the code whose kills a branch may have taken away."""

    def __init__(self, diff: PortDiff, why_all: str | None) -> None:
        """`why_all` says why any kill may be at risk, if that is so."""
        self._diff = diff
        self._why_all = why_all
        self._index = UnitIndex(diff.new)
        self._narrows_to = tool_of(diff.port).abilities(diff.port.gate).narrows_to
        self._narrows_to_statements = self._narrows_to in ("mutants", "ranges")
        self._statements = cache(lambda file: statement_spans(diff.port.checkout[file]))
        self._bodies = cache(lambda file: code_of_bodies(diff.port.checkout[file]))
        self._statements_by_unit = cache(self._group_statements)

    @cached_property
    def written(self) -> list[Target]:
        """The new and changed statements. A function that has no others is named as a whole."""
        diff = self._diff
        targets: list[Target] = []
        for file in sorted(diff.sources.intersection(diff.changes.files)):
            if not self._statements(file):
                targets.append(FileTarget(file))
        new = [item for item in diff.branch.pairs.new_statements() if item.source.file in diff.sources]
        new_counts = Counter(self._function_of(item.source.file, item.span) for item in new)
        sizes = Counter(
            self._function_of(file, span)
            for file in {part.file for part in new_counts}
            for span in self._statements(file)
        )
        for item in new:
            file = item.source.file
            function = self._function_of(file, item.span)
            is_whole = not self._narrows_to_statements or sizes[function] == new_counts[function]
            if is_whole and function.part != REST:
                targets.append(function)
            elif self._unit_of(file, item.span):
                targets.append(self._span_target(file, item.span))
        return list(dict.fromkeys(targets))

    @cached_property
    def units(self) -> list[dict[str, str]]:
        """Groups of units, the most at risk first, each unit with the reason."""
        diff = self._diff
        old, new = diff.weakenings.graphs
        changed = sorted(unit for unit in diff.changes.units if file_of_unit(unit) in diff.sources)
        no_longer_called: dict[str, str] = {}
        users: dict[str, str] = {}
        for unit in changed:
            why = f"{describe_unit(unit)} changed"
            if unit in old.units and old.units[unit].role == "function":
                no_longer_called |= dict.fromkeys(old.reached_from([unit]) - new.reached_from([unit]), why)
            elif unit in old.units and old.units[unit].role != "header":
                names = set(old.units[unit].names)
                users |= {other: why for other, code in new.units.items() if not names.isdisjoint(code.words)}
        named_by_tests: dict[str, str] = {}
        run_by_tests: dict[str, str] = {}
        for test, units in diff.weakened_tests.items():
            why = f"{describe_unit(test)} changed"
            named_by_tests |= dict.fromkeys(old.named_by(test) & units, why)
            run_by_tests |= dict.fromkeys(units, why)
        with_reason = run_by_tests | no_longer_called
        groups = [
            {unit: with_reason.get(unit, "no test names it any longer") for unit in old.tested - new.tested},
            {unit: f"{describe_unit(unit)} changed" for unit in changed},
            named_by_tests,
            no_longer_called | users,
            run_by_tests,
            dict.fromkeys(new.units, self._why_all) if self._why_all else {},
        ]
        return list(self._without_repeats(groups))

    def choose(self, budget: int) -> tuple[list[Candidate], list[Candidate]]:
        """Those that fit in a number of mutants, and the rest. At first each group gets half of what is left."""
        groups = [list(self._candidates(units)) for units in self.units]
        groups = [group for group in groups if group]
        chosen: list[Candidate] = []
        for is_last_pass in (False, True):
            for group in groups:
                allowed = budget if is_last_pass else budget / 2
                while group and allowed > 0 and (group[0].mutants <= budget or not chosen):
                    candidate = group.pop(0)
                    chosen.append(candidate)
                    allowed -= candidate.mutants
                    budget -= candidate.mutants
        return chosen, [candidate for group in groups for candidate in group]

    def _without_repeats(self, groups: list[dict[str, str]]) -> Iterator[dict[str, str]]:
        seen: set[str] = set()
        for group in groups:
            # An order by hash spreads a large group over the port. Top-level code comes last: a mutant there
            # survives only a whole run of the tests.
            units = sorted(
                group.keys() - seen, key=lambda unit: (not self._index.is_function(unit), value_digest(unit))
            )
            seen.update(units)
            yield {
                unit: group[unit]
                for unit in units
                if unit in self._index.units and file_of_unit(unit) in self._diff.sources
            }

    def _candidates(self, units: dict[str, str]) -> Iterable[Candidate]:
        """One of each unit before a second of any.

        Last come statements that would bring in a large block, and then signatures and types, which have few mutants.
        """
        written = set(self.written)
        by_unit = []
        with_large_blocks = []
        outside_bodies = []
        for unit, why in units.items():
            file = file_of_unit(unit)
            source, code = self._diff.port.checkout[file], self._index.unit(unit)
            if not code.spans or code.role == "header" or FileTarget(file) in written:
                continue
            whole = PartTarget(file, source.part_at(code.spans[0][0]))
            if whole in written:
                continue
            if not self._narrows_to_statements:
                declaration = SpanTarget(file, REST, *code.spans[0])
                mutants = estimated_mutants_in(source, code.spans)
                if whole.part != REST or len(code.spans) == 1:
                    by_unit.append([Candidate(declaration if whole.part == REST else whole, unit, mutants, why)])
                    continue
            candidates = []
            for span in self._statements_by_unit(file)[unit]:
                target = self._span_target(file, span)
                if target in written:
                    continue
                tested = with_whole_nodes(source, target) if self._narrows_to == "ranges" else target
                candidate = Candidate(target, unit, estimated_mutants_in(source, [(tested.start, tested.end)]), why)
                if not re.search(r"\w", self._bodies(file)[span.start : span.end]):
                    outside_bodies.append(candidate)
                elif tested != target and candidate.mutants > self._diff.port.gate.at_risk / 2:
                    with_large_blocks.append(candidate)
                else:
                    candidates.append(candidate)
            by_unit.append(sorted(candidates, key=self._distance_from_the_change))
        in_turns = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_unit)))
        return [*in_turns, *with_large_blocks, *outside_bodies]

    def _group_statements(self, file: str) -> dict[str | None, list[StatementSpan]]:
        by_unit: dict[str | None, list[StatementSpan]] = defaultdict(list)
        for span in self._statements(file):
            by_unit[self._unit_of(file, span)].append(span)
        return by_unit

    def _distance_from_the_change(self, candidate: Candidate) -> int:
        target = candidate.target
        assert isinstance(target, SpanTarget)
        nearby = [other for other in self.written if isinstance(other, SpanTarget) and other.file == target.file]
        return min((abs(other.start - target.start) for other in nearby), default=0)

    def _unit_of(self, file: str, span: StatementSpan) -> str | None:
        """None for an import, which has no mutant."""
        unit = self._index.unit_at(file, span.end - 1)
        return unit if self._index.unit(unit).offset_of(span.end - 1) is not None else None

    def _function_of(self, file: str, span: StatementSpan) -> PartTarget:
        return PartTarget(file, self._diff.port.checkout[file].part_at(span.end - 1))

    def _span_target(self, file: str, span: StatementSpan) -> SpanTarget:
        return SpanTarget(file, self._function_of(file, span).part, span.start, span.end)
