"""Looking for an input that tells a mutated copy of a port from the unmutated one."""

import contextlib
import json
import re
from itertools import zip_longest
from typing import NamedTuple, Protocol

from mutagate.mutation.messages import pluralize
from mutagate.parity import json_checks
from mutagate.parity.config import ParityGate, load_cases, load_scenarios
from mutagate.parity.driver import Driver, DriverError
from mutagate.project.port import Port
from mutagate.system.errors import MutagateError
from mutagate.system.process.runner import Outcome, Runner

_DURATION = re.compile(r"\d[\d.]*\s?(?:[mµun]?s|seconds?)\b|\(cached\)")


class Witness(NamedTuple):
    input: str
    unmutated: str
    mutated: str


class Challenger(Protocol):
    """Made on the unmutated copy, and then asked after each edit of it."""

    effort: str  # what a mutant that is not refuted has withstood

    def witness(self) -> Witness | None: ...


class CorpusChallenger:
    def __init__(self, port: Port, parity: ParityGate, name: str, runner: Runner) -> None:
        corpora = [loaded for loaded in load_scenarios(port.root, parity) if loaded.scenario.kind == "corpus"]
        self._driver = Driver(name, parity, port.root, runner)
        self._driver.prepare()
        self._driver.greet()
        usable = [
            loaded for loaded in corpora if {"corpus", *loaded.scenario.requires} <= set(self._driver.capabilities)
        ]
        self._cases = [
            (case.input, loaded.scenario.volatile) for loaded in usable for case in load_cases(port.root, loaded)
        ]
        if not self._cases:
            raise MutagateError(
                f"no corpus scenario can run in {name}. Add one, or a `challenge` command to the gate file."
            )
        self.effort = pluralize(len(self._cases), "case")
        self._unmutated = list(self._driver.decide([value for value, _ in self._cases]))
        if unsteady := self._first_difference():
            raise MutagateError(
                f"unmutated, the {name} driver gives two answers for {unsteady.input}. "
                "List what varies under `volatile`."
            )

    def witness(self) -> Witness | None:
        self._driver.prepare(setup=False)
        # A hang may be the machine's fault, so a witness has to come twice.
        return self._first_difference() and self._first_difference()

    def _first_difference(self) -> Witness | None:
        decisions = self._driver.decide([value for value, _ in self._cases])
        with contextlib.closing(decisions):
            for (value, volatile), expected in zip(self._cases, self._unmutated, strict=True):
                try:
                    actual = next(decisions)
                except DriverError as error:
                    return Witness(json.dumps(value), json.dumps(expected), str(error))
                if any(json_checks.differences(expected, actual, "", volatile)):
                    return Witness(json.dumps(value), json.dumps(expected), json.dumps(actual))
        return None


class CommandChallenger:
    def __init__(self, port: Port, runner: Runner) -> None:
        self._port = port
        self._runner = runner
        self._argv = port.argv(port.gate.challenge)
        for argv in port.gate.setup:
            runner.check(port.argv(argv), port.folder)
        first, self._unmutated = (runner.check(self._argv, port.folder) for _ in range(2))
        self._output_is_steady = _lines(first) == _lines(self._unmutated)
        self.effort = f"`{' '.join(port.gate.challenge)}`" + (
            "" if self._output_is_steady else ", by its exit code alone"
        )

    def witness(self) -> Witness | None:
        return self._difference() and self._difference()

    def _difference(self) -> Witness | None:
        deadline = min(self._runner.timeout, 30 + 10 * self._unmutated.seconds)
        outcome = self._runner.capture(self._argv, self._port.folder, timeout=deadline)
        command = " ".join(self._port.gate.challenge)
        if outcome.exit_code or outcome.stopped:
            ending = "did not end" if outcome.stopped else f"exit {outcome.exit_code}"
            return Witness(command, "exit 0", f"{ending}\n{self._runner.tail(outcome.output)}".strip())
        pairs = zip_longest(_lines(self._unmutated), _lines(outcome), fillvalue="") if self._output_is_steady else ()
        return next((Witness(command, *pair) for pair in pairs if pair[0] != pair[1]), None)


def _lines(outcome: Outcome) -> list[str]:
    return _DURATION.sub("(time)", outcome.stdout).splitlines()
