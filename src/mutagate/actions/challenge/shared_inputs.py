"""The inputs that are tried on the mutants of all ports, and what the unmutated ports decide for them."""

import contextlib
import itertools
import json
import time
from typing import Any

from mutagate.actions.challenge.copies import throwaway_copy
from mutagate.inputs.generation import generated_inputs
from mutagate.parity.cases.corpus import Corpus
from mutagate.parity.config import ParityGate, load_scenarios
from mutagate.parity.decider import Crash, Decider
from mutagate.parity.driver import Driver
from mutagate.parity.literals import literals_of_port
from mutagate.project.port import Port
from mutagate.project.run_context import Exploration
from mutagate.system.hashing import value_digest

_INPUTS_FOR_A_SECOND = 1000  # a count, so that every port is given the same ones
_LEAST_WAIT_SECONDS = 2


class InputPool:
    """The inputs of one corpus, as JSON: its cases, then generated ones, then those that were found for a mutant."""

    def __init__(self, corpus: Corpus, generated: list[Any]) -> None:
        self.corpus = corpus
        self.cases = {json.dumps(case.input): case for case in corpus.cases}
        self.inputs = list(dict.fromkeys([*self.cases, *map(json.dumps, generated)]))
        self.first_count = len(self.inputs)
        self.digest = value_digest(self.inputs)[:16]

    def add(self, value: Any) -> None:
        if json.dumps(value) not in self.inputs:
            self.inputs.append(json.dumps(value))


class UnmutatedPort(contextlib.ExitStack):
    """The driver of one port as it is, which remembers its decisions for the shared inputs."""

    def __init__(self, driver: Driver) -> None:
        super().__init__()
        driver.set_up()
        driver.build()
        self.capabilities = set(driver.ask_capabilities())
        self.decider = self.enter_context(Decider(driver))
        self._decisions: dict[str, str | Crash] = {}
        self._slowest_seconds = 0.0

    @property
    def patience(self) -> float:
        """The seconds after which a mutant of this port is taken to hang."""
        return _LEAST_WAIT_SECONDS + 10 * self._slowest_seconds

    def can_run(self, corpus: Corpus) -> bool:
        return {"corpus", *corpus.scenario.requires} <= self.capabilities

    def decision(self, input_json: str) -> Any:
        """A decision, or a `Crash`."""
        if input_json not in self._decisions:
            started = time.monotonic()
            decision = self.decider.decide(json.loads(input_json))
            if isinstance(decision, Crash):
                self._decisions[input_json] = decision
            else:
                self._decisions[input_json] = json.dumps(decision)
                self._slowest_seconds = max(self._slowest_seconds, time.monotonic() - started)
        known = self._decisions[input_json]
        return known if isinstance(known, Crash) else json.loads(known)


class SharedInputs(contextlib.ExitStack):
    """Those of one parity gate, whose unmutated ports are built in one throwaway copy when they are first needed."""

    def __init__(self, port: Port, gate: ParityGate, options: Exploration) -> None:
        """`port` is any of the gate's ports."""
        super().__init__()
        self.gate = gate
        literals = [literals_of_port(port.workspace, config.path) for config in gate.ports.values()]
        count = int(_INPUTS_FOR_A_SECOND * options.seconds)
        self.pools = []
        for file in load_scenarios(port.root, gate):
            if file.scenario.kind == "corpus":
                corpus = Corpus(port.root, file)
                generated = itertools.islice(generated_inputs(corpus.examples, literals, options.seed), count)
                self.pools.append(InputPool(corpus, list(generated)))
        self._copy, self._runner = self.enter_context(throwaway_copy(port, gate))
        self._unmutated: dict[str, UnmutatedPort] = {}

    def unmutated(self, name: str) -> UnmutatedPort:
        if name not in self._unmutated:
            driver = Driver(name, self.gate, self._copy.root, self._runner)
            self._unmutated[name] = self.enter_context(UnmutatedPort(driver))
        return self._unmutated[name]
