"""Looking for an input that tells a mutated copy of a port from the unmutated one."""

import re
from itertools import zip_longest
from typing import NamedTuple, Protocol

from mutagate.actions.challenge.targets import ChallengeTarget
from mutagate.core.witness import Witness
from mutagate.engines.by_edit.edits import DoesNotParse
from mutagate.engines.by_edit.suite_output import failed_to_compile
from mutagate.project.port import Port
from mutagate.system.process.runner import Outcome, Runner

_DURATION = re.compile(r"\d[\d.]*\s?(?:[mµun]?s|seconds?)\b|\(cached\)")


class Finding(NamedTuple):
    """What a challenger made of one mutant."""

    effort: str  # what a mutant that is not refuted has withstood
    witness: Witness | None = None


class Challenger(Protocol):
    """A way to look for a witness. It is created on the unmutated copy, and then asked after each edit of it."""

    def notices_a_change(self) -> bool: ...

    def challenge(self, target: ChallengeTarget) -> Finding: ...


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
        self._effort = f"`{self._shown}`"
        if not self._output_is_steady:
            self._effort += ", by its exit code alone"

    def notices_a_change(self) -> bool:
        return self._difference() is not None

    def challenge(self, target: ChallengeTarget) -> Finding:
        # A hang may be the machine's fault, so a witness has to come twice.
        return Finding(self._effort, self._difference() and self._difference())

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
