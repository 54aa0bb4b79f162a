"""The fewest new shared cases that tell the most mutants from their originals."""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from mutagate.actions.challenge.corpus import Effect
from mutagate.actions.challenge.shared_inputs import InputPool, SharedInputs, UnmutatedPort
from mutagate.inputs.unusual import unusual_parts
from mutagate.parity import json_checks
from mutagate.parity.cases.appending import case_fields
from mutagate.parity.cases.corpus import Corpus
from mutagate.parity.decider import Crash
from mutagate.parity.known import ports_known_to_differ
from mutagate.system.errors import NotRun


class MutantName(NamedTuple):
    """A mutant of any port."""

    gate: str
    id: str
    driver: str  # its port's name in the parity gate


class Proposal(NamedTuple):
    """A case that every port passes as it is."""

    corpus: Corpus
    input: Any
    decision: Any
    kills: list[MutantName]  # those that no earlier proposal kills

    @property
    def file(self) -> str:
        return self.corpus.cases[-1].file

    @property
    def fields(self) -> dict[str, Any]:
        return case_fields(self.corpus.scenario, self.input, self.decision) or {}


def propose_cases(shared: SharedInputs, effects: dict[MutantName, dict[InputPool, Effect]]) -> list[Proposal]:
    """Greedily, which is close to the fewest. Of two that kill as many, the plainer is taken."""
    ports = _available_ports(shared)
    readers = {pool: [name for name, port in ports.items() if _passes_all(port, pool)] for pool in shared.pools}
    kills: dict[tuple[InputPool, str], set[MutantName]] = defaultdict(set)
    for mutant, by_pool in effects.items():
        for pool, effect in by_pool.items():
            for position in effect.changed_in_the_compared_part if mutant.driver in readers[pool] else ():
                if pool.inputs[position] not in pool.cases:
                    kills[pool, pool.inputs[position]].add(mutant)
    candidates = sorted(kills, key=lambda key: (len(unusual_parts(json.loads(key[1]))), len(key[1])))
    remaining = set(effects)
    proposals = []
    while candidates := [key for key in candidates if kills[key] & remaining]:
        pool, value = best = max(candidates, key=lambda key: len(kills[key] & remaining))
        candidates.remove(best)
        reference = ports.get(pool.corpus.scenario.reference or shared.gate.reference)
        if reference and _all_agree({name: ports[name] for name in readers[pool]}, reference, pool.corpus, value):
            decision = pool.corpus.compared_part(reference.decision(value))
            proposals.append(Proposal(pool.corpus, json.loads(value), decision, sorted(kills[best] & remaining)))
            remaining -= kills[best]
    return proposals


def _available_ports(shared: SharedInputs) -> dict[str, UnmutatedPort]:
    ports = {}
    for name, config in shared.gate.ports.items():
        try:
            ports[name] = shared.unmutated(name)
        except NotRun:
            if not config.optional:
                raise
    return ports


def _passes_all(port: UnmutatedPort, pool: InputPool) -> bool:
    """If not, the port's own tests cannot be reading these cases, so a new one neither kills nor fails there."""
    if not port.can_run(pool.corpus):
        return False
    for input_json, case in pool.cases.items():
        decision = port.decision(input_json)
        if isinstance(decision, Crash) or (case.expected_json and pool.corpus.differences(case, decision)):
            return False
    return True


def _all_agree(ports: dict[str, UnmutatedPort], reference: UnmutatedPort, corpus: Corpus, input_json: str) -> bool:
    """Otherwise the case would turn some port's tests red."""
    value, expected = json.loads(input_json), corpus.compared_part(reference.decision(input_json))
    if isinstance(expected, Crash) or ports_known_to_differ(corpus.scenario, value, list(ports)):
        return False
    for port in ports.values():
        decision = corpus.compared_part(port.decision(input_json))
        if isinstance(decision, Crash) or not json_checks.equal(expected, decision, corpus.scenario.volatile):
            return False
    return case_fields(corpus.scenario, value, expected) is not None
