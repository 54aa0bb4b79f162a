"""Looking among generated inputs for those that the ports answer differently."""

import contextlib
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from mutagate.inputs.shrinking import shrunk
from mutagate.inputs.slots import complexity
from mutagate.inputs.unusual import unusual_parts
from mutagate.parity import json_checks
from mutagate.parity.cases.corpus import Corpus
from mutagate.parity.decider import Crash, Decider
from mutagate.parity.driver import Driver
from mutagate.parity.known import ports_known_to_differ

PATIENCE = 10_000
"""Once there is a disagreement, the search ends after so many inputs with no new one."""

_MOST_SHRINKING_SECONDS = 20


class Kind(NamedTuple):
    """What stays the same while a disagreement is shrunk."""

    camps: frozenset[frozenset[str]]  # the ports that differ from the reference, with those that agree together
    fields: frozenset[tuple[str, bool]]


class Disagreement(NamedTuple):
    """An input, with what the reference decides, and what the ports do that differ from it."""

    input: Any
    expected: Any
    others: dict[str, Any]  # a decision, or a `Crash`
    kind: Kind

    @property
    def cause(self) -> object:
        """What two shrunk disagreements share if they are the same one."""
        return self.kind.camps, unusual_parts(self.input) or self.kind.fields


class Search(contextlib.ExitStack):
    """Asks all drivers the same. An input that the reference cannot decide is outside their contract."""

    def __init__(self, reference: Driver, others: list[Driver], corpus: Corpus) -> None:
        super().__init__()
        self._reference = reference.name
        self._deciders = {driver.name: self.enter_context(Decider(driver)) for driver in (reference, *others)}
        self._corpus = corpus
        self._found: dict[object, Disagreement] = {}
        self._already_shrunk: dict[Kind, set[frozenset[str]]] = defaultdict(set)
        self.tried = 0  # the inputs that the reference could decide

    def run(self, inputs: Iterable[Any], seconds: float) -> list[Disagreement]:
        """Each distinct disagreement that comes again in fresh processes, shrunk. The simplest are first."""
        deadline = time.monotonic() + seconds
        inputs_since_a_new_one = 0
        for value in inputs:
            decisions = self._decisions(value)
            self.tried += bool(decisions)
            found = self._disagreement(value, decisions)
            inputs_since_a_new_one += bool(self._found)
            if found and self._may_be_new(found) and self._keep(found):
                inputs_since_a_new_one = 0
            if time.monotonic() > deadline or inputs_since_a_new_one > PATIENCE:
                break
        return sorted(self._found.values(), key=lambda found: complexity(found.input))

    def _may_be_new(self, found: Disagreement) -> bool:
        """Not if an unusual part of its input is already known to cause this kind."""
        parts, seen = unusual_parts(found.input), self._already_shrunk[found.kind]
        if parts in seen or any(earlier and earlier <= parts for earlier in seen):
            return False
        seen.add(parts)
        return True

    def _keep(self, found: Disagreement) -> bool:
        """Returns whether it is a new one."""
        smallest = self._shrunk(found)
        self._already_shrunk[found.kind].add(unusual_parts(smallest.input))
        earlier = self._found.get(smallest.cause)
        if earlier and complexity(earlier.input) <= complexity(smallest.input):
            return False
        for candidate in (smallest, found):
            if self._comes_again(candidate):
                self._found[smallest.cause] = candidate
                return earlier is None
        self._already_shrunk[found.kind].clear()  # a steady one of this kind may still come
        return False

    def _shrunk(self, found: Disagreement) -> Disagreement:
        deadline = time.monotonic() + _MOST_SHRINKING_SECONDS
        smallest = found

        def still_shows_it(value: Any) -> bool:
            nonlocal smallest
            smaller = self._disagreement(value, self._decisions(value)) if time.monotonic() < deadline else None
            if smaller is None or smaller.kind != found.kind:
                return False
            smallest = smaller
            return True

        shrunk(found.input, still_shows_it, self._corpus.examples)
        return smallest

    def _comes_again(self, found: Disagreement) -> bool:
        """A hang may be the machine's fault, and a decision may depend on the inputs before it, or on the clock."""
        for decider in self._deciders.values():
            decider.stop()
        again = self._disagreement(found.input, self._decisions(found.input))
        return again is not None and again.kind == found.kind and self._agree(found.expected, again.expected)

    def _decisions(self, value: Any) -> dict[str, Any]:
        """By port, the reference first. Empty if the input is not for comparing."""
        exempt = ports_known_to_differ(self._corpus.scenario, value, list(self._deciders))
        if self._reference in exempt:
            return {}
        decisions = {}
        for name, decider in self._deciders.items():
            if name not in exempt:
                decisions[name] = self._corpus.compared_part(decider.decide(value))
            if isinstance(decisions[self._reference], Crash):
                return {}
        return decisions

    def _disagreement(self, value: Any, decisions: dict[str, Any]) -> Disagreement | None:
        expected = decisions.get(self._reference)
        others = {name: decision for name, decision in decisions.items() if not self._agree(expected, decision)}
        if not others:
            return None
        camps = set()
        fields: set[tuple[str, bool]] = set()
        for decision in others.values():
            camps.add(frozenset(name for name, other in others.items() if self._agree(decision, other)))
            fields.update(self._differing_fields(expected, decision))
        return Disagreement(value, expected, others, Kind(frozenset(camps), frozenset(fields)))

    def _differing_fields(self, expected: Any, actual: Any) -> Iterable[tuple[str, bool]]:
        """Each with whether one side lacks it. The positions in a list do not count."""
        if isinstance(actual, Crash):
            yield "(crash)", True
            return
        for difference in json_checks.differences(expected, actual, "", self._corpus.scenario.volatile):
            outer_field = re.split(r"(?:^|\.)\d+\b", difference.path)[0]
            is_whole_field = outer_field == difference.path
            yield outer_field, is_whole_field and "absent" in (difference.expected, difference.actual)

    def _agree(self, one: Any, other: Any) -> bool:
        if isinstance(one, Crash) or isinstance(other, Crash):
            return type(one) is type(other)
        return json_checks.equal(one, other, self._corpus.scenario.volatile)
