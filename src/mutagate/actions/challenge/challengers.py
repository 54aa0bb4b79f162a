"""Looking for an input that tells a mutated copy of a port from the unmutated one."""

import contextlib
import json
import re
from itertools import zip_longest
from typing import Any, NamedTuple, Protocol

from mutagate.mutation.verification.edited_copy import DoesNotParse
from mutagate.mutation.verification.suite_output import failed_to_compile
from mutagate.parity import json_checks
from mutagate.parity.config import ParityGate, load_cases, load_scenarios
from mutagate.parity.driver import Driver, DriverError
from mutagate.project.port import Port
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.runner import Outcome, Runner
from mutagate.system.text import pluralize

_DURATION = re.compile(r"\d[\d.]*\s?(?:[mµun]?s|seconds?)\b|\(cached\)")


class Witness(NamedTuple):
    """An input for which a mutant behaves differently from the unmutated code."""

    input: str
    unmutated: str
    mutated: str


class Challenger(Protocol):
    """A way to look for a witness. It is created on the unmutated copy, and then asked after each edit of it."""

    effort: str  # what a mutant that is not refuted has withstood

    def witness(self) -> Witness | None: ...


class _Expectation(NamedTuple):
    """An input of the corpus, with what the unmutated port decides for it."""

    input: Any
    decision: Any
    volatile: list[str]


class CorpusChallenger:
    """Runs the parity corpus through the port's driver."""

    def __init__(self, port: Port, parity: ParityGate, name: str, runner: Runner) -> None:
        self._driver = Driver(name, parity, port.root, runner)
        self._driver.set_up()
        self._driver.build()
        capabilities = set(self._driver.ask_capabilities())
        self._expectations = []
        for file in load_scenarios(port.root, parity):
            if file.scenario.kind == "corpus" and {"corpus", *file.scenario.requires} <= capabilities:
                inputs = [case.input for case in load_cases(port.root, file)]
                for value, decision in zip(inputs, self._driver.decide(inputs), strict=True):
                    self._expectations.append(_Expectation(value, decision, file.scenario.volatile))
        if not self._expectations:
            message = f"no corpus scenario can run in {name}. Add one, or a `challenge` command to the gate file."
            raise MutagateError(Code.CANNOT_CHALLENGE, message)
        self.effort = pluralize(len(self._expectations), "case")
        if unsteady := self._first_difference():
            remedy = "List what varies under `volatile`."
            message = f"on unmutated code, the {name} driver gives two answers for {unsteady.input}. {remedy}"
            raise MutagateError(Code.CANNOT_CHALLENGE, message)

    def witness(self) -> Witness | None:
        self._driver.build()
        # A hang may be the machine's fault, so a witness has to come twice.
        return self._first_difference() and self._first_difference()

    def _first_difference(self) -> Witness | None:
        decisions = self._driver.decide([expectation.input for expectation in self._expectations])
        with contextlib.closing(decisions):
            for value, expected, volatile in self._expectations:
                try:
                    actual = next(decisions)
                except DriverError as error:
                    return Witness(json.dumps(value), json.dumps(expected), str(error))
                if any(json_checks.differences(expected, actual, "", volatile)):
                    return Witness(json.dumps(value), json.dumps(expected), json.dumps(actual))
        return None


class CommandChallenger:
    """Runs the gate's `challenge` command, and compares its exit code and its output."""

    def __init__(self, port: Port, runner: Runner) -> None:
        self._port = port
        self._runner = runner
        self._argv = port.argv(port.gate.challenge)
        self._shown = " ".join(port.gate.challenge)
        for argv in port.gate.setup:
            runner.check(port.argv(argv), port.folder)
        first = runner.check(self._argv, port.folder)
        self._unmutated = runner.check(self._argv, port.folder)
        self._output_is_steady = _lines(first) == _lines(self._unmutated)
        self.effort = f"`{self._shown}`"
        if not self._output_is_steady:
            self.effort += ", by its exit code alone"

    def witness(self) -> Witness | None:
        return self._difference() and self._difference()

    def _difference(self) -> Witness | None:
        deadline = min(self._runner.timeout, 30 + 10 * self._unmutated.seconds)
        outcome = self._runner.capture(self._argv, self._port.folder, timeout=deadline)
        if failed_to_compile(outcome):
            raise DoesNotParse
        if outcome.exit_code or outcome.stopped:
            ending = "did not end" if outcome.stopped else f"exit {outcome.exit_code}"
            return Witness(self._shown, "exit 0", f"{ending}\n{self._runner.excerpt(outcome.output)}".strip())
        if self._output_is_steady:
            for expected, actual in zip_longest(_lines(self._unmutated), _lines(outcome), fillvalue=""):
                if expected != actual:
                    return Witness(self._shown, expected, actual)
        return None


def _lines(outcome: Outcome) -> list[str]:
    return _DURATION.sub("(time)", outcome.stdout).splitlines()
