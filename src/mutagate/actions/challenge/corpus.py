"""Looking for a witness among the inputs of the parity corpus, and among inputs derived from them."""

import contextlib
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from mutagate.actions.challenge.challengers import Finding
from mutagate.actions.challenge.shared_inputs import InputPool, SharedInputs
from mutagate.actions.challenge.targets import ChallengeTarget
from mutagate.core.witness import Witness
from mutagate.inputs.generation import RandomEdits
from mutagate.inputs.literals import literals_near
from mutagate.inputs.shrinking import MOST_TRIES, shrunk
from mutagate.parity import json_checks
from mutagate.parity.decider import Crash, Decider
from mutagate.parity.driver import Driver
from mutagate.parity.literals import literals_of_port
from mutagate.project.port import Port
from mutagate.project.run_context import Exploration
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import pluralize

_MOST_CRASHES = 3  # each costs a start of the driver, or the wait for one that hangs


@dataclass
class Effect:
    """What one mutant does to the inputs of one pool, which are given by their positions."""

    tried: int = 0
    changed: list[int] = field(default_factory=list)
    changed_in_the_compared_part: list[int] = field(default_factory=list)
    crashes: int = 0


class CorpusChallenger:
    """Compares the port's driver in a mutated copy with the same driver in an unmutated one."""

    def __init__(self, port: Port, shared: SharedInputs, mutated: Driver, options: Exploration) -> None:
        self._port = port
        self._mutated = mutated
        self.driver_name = mutated.name
        self._unmutated = shared.unmutated(mutated.name)
        self._options = options
        self._literals = literals_of_port(port.workspace, port.path)
        self._pools = [pool for pool in shared.pools if self._unmutated.can_run(pool.corpus)]
        self.effects: dict[object, dict[InputPool, Effect]] = {}  # by the mutant's edit
        if not self._pools:
            message = (
                f"no corpus scenario can run in {mutated.name}. Add one, or a `challenge` command to the gate file."
            )
            raise MutagateError(Code.CANNOT_CHALLENGE, message)
        mutated.set_up()
        mutated.build()
        if unsteady := self._first_changed_case():
            message = f"on unmutated code, the {mutated.name} driver gives two answers for {unsteady}."
            raise MutagateError(Code.CANNOT_CHALLENGE, f"{message} List what varies under `volatile`.")

    def notices_a_change(self) -> bool:
        self._mutated.build()
        return bool(self._first_changed_case())

    def has_new_inputs_for(self, target: ChallengeTarget) -> bool:
        effects = self.effects.get(target.mutant.edit_key, {})
        return any(effect.tried < len(pool.inputs) for pool, effect in effects.items())

    def challenge(self, target: ChallengeTarget) -> Finding:
        """When it is asked again, it tries only the inputs that have been found for other mutants since."""
        self._mutated.build()
        is_first_time = target.mutant.edit_key not in self.effects
        effects = self.effects.setdefault(target.mutant.edit_key, {pool: Effect() for pool in self._pools})
        witness = None
        with Decider(self._mutated, self._unmutated.patience) as mutated:
            for pool, effect in effects.items():
                self._try_shared_inputs(mutated, pool, effect)
            for pool, effect in effects.items():
                changed = sorted((pool.inputs[position] for position in effect.changed), key=len)
                witness = witness or self._first_witness(mutated, pool, map(json.loads, changed[:_MOST_CRASHES]))
            for pool, effect in effects.items():
                if is_first_time and not witness:
                    witness = self._first_witness(mutated, pool, self._own_inputs(target, pool))
                self._try_shared_inputs(mutated, pool, effect)
        cases = sum(len(pool.cases) for pool in effects)
        generated = sum(effect.tried for effect in effects.values()) - cases
        effort = f"{pluralize(cases, 'case')} and over {pluralize(generated, 'generated input')}"
        return Finding(effort, witness)

    def _first_changed_case(self) -> str | None:
        with Decider(self._mutated) as mutated:
            for pool in self._pools:
                for value in pool.cases:
                    if _differ(pool, self._unmutated.decision(value), mutated.decide(json.loads(value))):
                        return value
        return None

    def _try_shared_inputs(self, mutated: Decider, pool: InputPool, effect: Effect) -> None:
        for position in range(effect.tried, len(pool.inputs)):
            expected = self._unmutated.decision(pool.inputs[position])
            if effect.crashes >= _MOST_CRASHES or isinstance(expected, Crash):
                continue
            actual = mutated.decide(json.loads(pool.inputs[position]))
            effect.crashes += isinstance(actual, Crash)
            if _differ(pool, expected, actual):
                effect.changed.append(position)
                if _differ(pool, pool.corpus.compared_part(expected), pool.corpus.compared_part(actual)):
                    effect.changed_in_the_compared_part.append(position)
        effect.tried = len(pool.inputs)

    def _own_inputs(self, target: ChallengeTarget, pool: InputPool) -> Iterable[Any]:
        """That of the witness that stands, and then some that use the mutant's own literals."""
        with contextlib.suppress(ValueError):  # a witness that was found in another way is not JSON
            yield from [json.loads(refutation.witness.input) for refutation in target.refutations]
        near = literals_near(self._port.checkout[target.mutant.file], target.mutant)
        deadline = time.monotonic() + self._options.seconds / len(self._pools)
        for value in RandomEdits(pool.corpus.examples, [self._literals, near], self._options.seed):
            if time.monotonic() > deadline:
                return
            yield value

    def _first_witness(self, mutated: Decider, pool: InputPool, inputs: Iterable[Any]) -> Witness | None:
        """Its input is shrunk, and joins the pool."""
        original = self._unmutated.decider

        def differs(value: Any) -> bool:
            return _differ(pool, original.decide(value), mutated.decide(value))

        for value in filter(differs, inputs):
            most_tries = _MOST_CRASHES if isinstance(mutated.decide(value), Crash) else MOST_TRIES
            smallest = shrunk(value, differs, pool.corpus.examples, most_tries)
            before = original.decide(smallest)
            # A hang may be the machine's fault, and a decision may depend on the inputs before it, or on the clock.
            original.stop()
            mutated.stop()
            expected, actual = original.decide(smallest), mutated.decide(smallest)
            if _differ(pool, expected, actual) and not _differ(pool, expected, before):
                pool.add(smallest)
                outcome = actual.message if isinstance(actual, Crash) else json.dumps(actual)
                return Witness(json.dumps(smallest), json.dumps(expected), outcome)
        return None


def _differ(pool: InputPool, expected: Any, actual: Any) -> bool:
    """An input that the unmutated port cannot decide is outside its contract."""
    if isinstance(expected, Crash):
        return False
    return isinstance(actual, Crash) or not json_checks.equal(expected, actual, pool.corpus.scenario.volatile)
