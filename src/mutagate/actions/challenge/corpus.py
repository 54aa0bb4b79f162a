"""Looking for a witness among the inputs of the parity corpus, and among inputs derived from them."""

import contextlib
import json
import math
from typing import Any, NamedTuple

from mutagate.actions.challenge.challengers import Finding
from mutagate.actions.challenge.targets import ChallengeTarget
from mutagate.core.witness import Witness
from mutagate.parity import json_checks
from mutagate.parity.config import ParityGate, ScenarioFile, load_cases, load_scenarios
from mutagate.parity.driver import Driver, DriverError
from mutagate.parity.exploration import Comparison, Disagreement, add_to_corpus
from mutagate.parity.generation import Corpus, InputGenerator
from mutagate.parity.literals import Literals, literals_in, literals_of_port
from mutagate.project.port import Port
from mutagate.project.run_context import Exploration
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import pluralize


class _Replay(NamedTuple):
    """A corpus, with what the unmutated port decides for each of its inputs."""

    file: ScenarioFile
    corpus: Corpus
    decisions: list[Any]


class CorpusChallenger:
    """Compares the port's driver in a mutated copy with the same driver in an unmutated one."""

    def __init__(
        self, port: Port, parity: ParityGate, unmutated: Driver, mutated: Driver, options: Exploration
    ) -> None:
        self._port = port
        self._unmutated = unmutated
        self._mutated = mutated
        self._options = options
        self._literals = literals_of_port(port.workspace, port.path)
        for driver in (unmutated, mutated):
            driver.set_up()
            driver.build()

        capabilities = set(unmutated.ask_capabilities())
        self._replays = []
        for file in load_scenarios(port.root, parity):
            if file.scenario.kind == "corpus" and {"corpus", *file.scenario.requires} <= capabilities:
                inputs = [case.input for case in load_cases(port.root, file)]
                self._replays.append(_Replay(file, Corpus(inputs), list(unmutated.decide(inputs))))
        if not self._replays:
            message = (
                f"no corpus scenario can run in {mutated.name}. Add one, or a `challenge` command to the gate file."
            )
            raise MutagateError(Code.CANNOT_CHALLENGE, message)
        for replay in self._replays:
            for unsteady in self._first_difference(replay):
                message = f"on unmutated code, the {mutated.name} driver gives two answers for {json.dumps(unsteady)}."
                raise MutagateError(Code.CANNOT_CHALLENGE, f"{message} List what varies under `volatile`.")

    def notices_a_change(self) -> bool:
        self._mutated.build()
        return any(map(self._first_difference, self._replays))

    def challenge(self, target: ChallengeTarget) -> Finding:
        self._mutated.build()
        cases = generated = 0
        found = None
        for replay in self._replays:
            generator = InputGenerator(replay.corpus, [self._literals, self._literals_near(target)], self._options.seed)
            with Comparison(self._unmutated, self._mutated, replay.corpus, replay.file.scenario.volatile) as comparison:
                cases += len(replay.decisions)
                found, _ = comparison.search(_earlier_input(target) + self._first_difference(replay), math.inf)
                if found is None:
                    found, tried = comparison.search(generator, self._options.seconds / len(self._replays))
                    generated += tried
            if found:
                if self._options.add_to_corpus:
                    add_to_corpus(self._port.root, replay.file, found)
                break
        effort = f"{pluralize(cases, 'case')} and {pluralize(generated, 'generated input')}"
        return Finding(effort, _witness(found) if found else None)

    def _literals_near(self, target: ChallengeTarget) -> Literals:
        mutant = target.mutant
        source = self._port.checkout[mutant.file]
        lines = source.lines[source.line_of(mutant.start) : source.line_of(mutant.end) + 1]
        return literals_in("\n".join([*lines, mutant.replacement]))

    def _first_difference(self, replay: _Replay) -> list[Any]:
        """A list of that one input, since an input may itself be null."""
        decisions = self._mutated.decide(replay.corpus.inputs)
        with contextlib.closing(decisions):
            for value, expected in zip(replay.corpus.inputs, replay.decisions, strict=True):
                try:
                    actual = next(decisions)
                except DriverError:
                    return [value]
                if any(json_checks.differences(expected, actual, "", replay.file.scenario.volatile)):
                    return [value]
        return []


def _earlier_input(target: ChallengeTarget) -> list[Any]:
    """That of the witness that stands. One that a `challenge` command gave is not JSON."""
    with contextlib.suppress(ValueError):
        return [json.loads(refutation.witness.input) for refutation in target.refutations]
    return []


def _witness(found: Disagreement) -> Witness:
    return Witness(json.dumps(found.input), json.dumps(found.expected), found.crash or json.dumps(found.actual))
