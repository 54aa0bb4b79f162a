"""Applying mutants to a throwaway copy, and asking a challenger about each."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from mutagate.actions.challenge.challengers import Challenger, CommandChallenger
from mutagate.actions.challenge.corpus import CorpusChallenger
from mutagate.actions.challenge.targets import ChallengeTarget
from mutagate.actions.load import load_gate
from mutagate.adapters import tool_of
from mutagate.allowlist.refutations import replace_refutations
from mutagate.core.entry import entry_for
from mutagate.core.identity import Scopes, identify_one
from mutagate.core.witness import Refutation, Witness
from mutagate.engines.by_edit.edits import BROKEN, edited_content
from mutagate.parity.config import ParityGate
from mutagate.parity.driver import Driver
from mutagate.project.copies.private_copy import PrivateCopy
from mutagate.project.copies.workplaces import copy_of
from mutagate.project.gate_file import expand_env
from mutagate.project.port import Port
from mutagate.project.run_context import Exploration
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.log import CommandLog
from mutagate.system.process.runner import Runner
from mutagate.system.tempdir import scratch_folder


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

    def __init__(self, port: Port, options: Exploration) -> None:
        apply = tool_of(port).apply
        if apply is None:
            message = (
                f"{port.gate.tool} gives no replacement code, so its mutants cannot be applied. Review them instead."
            )
            raise MutagateError(Code.CANNOT_CHALLENGE, message)
        self._apply = apply
        self._port = port
        self._options = options
        self._parity = None if port.gate.challenge else _find_parity_driver(port)

    def run(self, targets: list[ChallengeTarget]) -> Iterator[ChallengeResult]:
        """Each finding is kept at once: a witness for the gate to see, and the end of one that no longer stands."""
        with contextlib.ExitStack() as resources:
            copy, challenger = self._set_up(resources)
            _check_copy_is_used(copy, challenger, sorted({target.mutant.file for target in targets}))
            for target in targets:
                try:
                    copy.undo_writes()
                    copy.write(target.mutant.file, edited_content(self._port, target.mutant, self._apply))
                    finding = challenger.challenge(target)
                except MutagateError as error:
                    yield ChallengeResult(target, "", error=error)
                else:
                    self._keep(target, finding.witness)
                    yield ChallengeResult(target, *finding)

    def _keep(self, target: ChallengeTarget, witness: Witness | None) -> None:
        port, mutant = self._port, target.mutant
        refutations = []
        if witness:
            identified = identify_one(mutant, port.checkout[mutant.file], Scopes())
            refutations.append(Refutation(entry_for(identified, port.entry_path(mutant.file), "debt", ""), witness))
        if refutations or target.refutations:
            replace_refutations(port, target.refutations, refutations)

    def _set_up(self, resources: contextlib.ExitStack) -> tuple[PrivateCopy, Challenger]:
        copy, runner = resources.enter_context(self._throwaway_copy())
        if self._parity is None:
            return copy, CommandChallenger(self._port.in_copy(copy.root), runner)
        gate, name = self._parity
        second_copy, second_runner = resources.enter_context(self._throwaway_copy())
        unmutated, mutated = Driver(name, gate, second_copy.root, second_runner), Driver(name, gate, copy.root, runner)
        return copy, CorpusChallenger(self._port, gate, unmutated, mutated, self._options)

    @contextlib.contextmanager
    def _throwaway_copy(self) -> Iterator[tuple[PrivateCopy, Runner]]:
        with copy_of(self._port) as copy, scratch_folder() as logs:
            gate = self._parity.gate if self._parity else self._port.gate
            # A change within one second, to a file of the same size, would leave Python with the old bytecode.
            env = copy.env(os.environ) | expand_env(gate.env, copy.root) | {"PYTHONDONTWRITEBYTECODE": "1"}
            with (
                Runner(CommandLog(logs), env, self._port.gate.timeout) as runner,
                runner.removed_if_killed(copy.folder),
            ):
                yield copy, runner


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


def _check_copy_is_used(copy: PrivateCopy, challenger: Challenger, mutated_files: list[str]) -> None:
    """With an editable install, or an absolute path, the original would run and nothing could ever be refuted."""
    for file in mutated_files:
        copy.write(file, BROKEN)
    try:
        noticed = challenger.notices_a_change()
    except MutagateError:  # the build failed, as it should
        noticed = True
    if not noticed:
        raise MutagateError(
            Code.CANNOT_CHALLENGE,
            f"breaking {mutated_files[0]} in the copy changes nothing, so the challenge does not run that code. "
            "Use relative paths or {root}, and give the driver a `build` command if it needs one.",
        )
