"""Applying mutants to a throwaway copy, and asking a challenger about each."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from mutagate.actions.challenge.challengers import Challenger, CommandChallenger, CorpusChallenger, Witness
from mutagate.actions.challenge.targets import ChallengeTarget
from mutagate.actions.load import load_gate
from mutagate.adapters import tool_of
from mutagate.mutation.verification.edited_copy import EditedCopy
from mutagate.parity.config import ParityGate
from mutagate.project.gate_file import expand_env
from mutagate.project.port import Port
from mutagate.project.sandbox import copy_of
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.log import CommandLog
from mutagate.system.process.runner import Runner
from mutagate.system.tempdir import scratch_folder

# A change within one second, to a file of the same size, would leave Python with the old bytecode.


class ChallengeResult(NamedTuple):
    """What challenging one mutant showed."""

    target: ChallengeTarget
    effort: str
    witness: Witness | None = None
    error: MutagateError | None = None  # why it could not be challenged


class _ParityDriver(NamedTuple):
    """The port of a parity gate that lies in the challenged port's folder."""

    gate: ParityGate
    name: str


class Challenge:
    """The challenge of one port. Creating it checks that the port can be challenged."""

    def __init__(self, port: Port) -> None:
        if tool_of(port).apply is None:
            message = (
                f"{port.gate.tool} gives no replacement code, so its mutants cannot be applied. Review them instead."
            )
            raise MutagateError(Code.CANNOT_CHALLENGE, message)
        self._port = port
        self._parity = None if port.gate.challenge else _find_parity_driver(port)

    def run(self, targets: list[ChallengeTarget]) -> Iterator[ChallengeResult]:
        with self._throwaway_copy() as (copy, challenger):
            _check_copy_is_used(copy, challenger, sorted({target.mutant.file for target in targets}))
            for target in targets:
                try:
                    with copy.with_mutant(target.mutant):
                        witness = challenger.witness()
                except MutagateError as error:
                    yield ChallengeResult(target, challenger.effort, error=error)
                else:
                    yield ChallengeResult(target, challenger.effort, witness)

    @contextlib.contextmanager
    def _throwaway_copy(self) -> Iterator[tuple[EditedCopy, Challenger]]:
        with copy_of(self._port) as copy, scratch_folder() as logs:
            gate = self._parity.gate if self._parity else copy.gate
            env = expand_env(gate.env, copy.root) | {"PYTHONDONTWRITEBYTECODE": "1"}
            with Runner(CommandLog(logs), env, copy.gate.timeout) as runner, runner.removed_if_killed(copy.root.parent):
                challenger: Challenger
                if self._parity:
                    challenger = CorpusChallenger(copy, self._parity.gate, self._parity.name, runner)
                else:
                    challenger = CommandChallenger(copy, runner)
                yield EditedCopy(copy, self._port), challenger


def _find_parity_driver(port: Port) -> _ParityDriver:
    workspace = port.workspace
    for gate_name in workspace.gate_names():
        gate = load_gate(workspace, gate_name)
        if isinstance(gate, ParityGate):
            for name, config in gate.ports.items():
                if files.within(workspace.root, workspace.root / config.path) == port.path:
                    return _ParityDriver(gate, name)
    message = f"no parity gate has a driver in {port.path}. Add one, or a `challenge` command to the gate file."
    raise MutagateError(Code.CANNOT_CHALLENGE, message)


def _check_copy_is_used(copy: EditedCopy, challenger: Challenger, mutated_files: list[str]) -> None:
    """With an editable install, or an absolute path, the original would run and nothing could ever be refuted."""
    with copy.with_broken(mutated_files):
        try:
            noticed = challenger.witness() is not None
        except MutagateError:  # the build failed, as it should
            noticed = True
    if not noticed:
        raise MutagateError(
            Code.CANNOT_CHALLENGE,
            f"breaking {mutated_files[0]} in the copy changes nothing, so the challenge does not run that code. "
            "Use relative paths or {root}, and give the driver a `build` command if it needs one.",
        )
