"""Applying mutants to a throwaway copy, and asking a challenger about each."""

import contextlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mutagate.actions.challenge.challengers import Challenger, CommandChallenger
from mutagate.actions.challenge.copies import throwaway_copy
from mutagate.actions.challenge.corpus import CorpusChallenger, Effect
from mutagate.actions.challenge.proposals import MutantName, Proposal, propose_cases
from mutagate.actions.challenge.shared_inputs import InputPool, SharedInputs
from mutagate.actions.challenge.targets import ChallengeTarget
from mutagate.actions.load import load_gate
from mutagate.actions.suggest import can_search, find_witnesses
from mutagate.adapters import tool_of
from mutagate.core.witness import Witness
from mutagate.engines.by_edit.edits import BROKEN, edited_content
from mutagate.parity.config import ParityGate
from mutagate.parity.driver import Driver
from mutagate.project.copies.private_copy import PrivateCopy
from mutagate.project.port import Port
from mutagate.project.run_context import Exploration
from mutagate.record.behaviour import Behaviour, add_behaviours, as_bits
from mutagate.search.search import SearchOptions
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.progress import no_progress
from mutagate.system.text import pluralize


class ChallengeResult(NamedTuple):
    """What challenging one mutant showed."""

    target: ChallengeTarget
    effort: str
    witness: Witness | None = None
    error: MutagateError | None = None  # why it could not be challenged


class _ParityDriver(NamedTuple):
    """The port of a parity gate that lies in the challenged port's folder."""

    gate_name: str
    gate: ParityGate
    name: str


class Challenge(contextlib.ExitStack):
    """The challenge of one or more ports. Those of one parity gate share their inputs."""

    def __init__(self, options: Exploration, announce: Callable[[Port], None]) -> None:
        super().__init__()
        self._options = options
        self._announce = announce
        self._shared: dict[str, SharedInputs] = {}
        self._effects: dict[SharedInputs, dict[MutantName, dict[InputPool, Effect]]] = {}

    def run(self, targets_by_port: dict[Port, list[ChallengeTarget]]) -> Iterator[ChallengeResult]:
        """A mutant that is not refuted is tried again at the end, with the inputs that were found after its turn."""
        waiting: list[tuple[_PortChallenge, CorpusChallenger, ChallengeResult]] = []
        for port, targets in targets_by_port.items():
            self._announce(port)
            if not port.gate.challenge and not _parity_driver(port):
                yield from self._search(port, targets)
                continue
            shared, port_challenge = self._set_up(port, targets)
            challenger = port_challenge.challenger
            for target in targets:
                result = port_challenge.result_for(target)
                if shared and isinstance(challenger, CorpusChallenger) and not result.error:
                    effects = challenger.effects[target.mutant.edit_key]
                    self._effects.setdefault(shared, {})[MutantName(port.name, target.id, challenger.driver_name)] = (
                        effects
                    )
                    add_behaviours(port.workspace, port.name, {target.id: _behaviour(effects)})
                    if not result.witness:
                        waiting.append((port_challenge, challenger, result))
                        continue
                yield result
        for port_challenge, challenger, result in waiting:
            yield port_challenge.result_for(result.target) if challenger.has_new_inputs_for(result.target) else result

    def proposals(self) -> list[Proposal]:
        proposals = []
        for shared, effects in self._effects.items():
            if any(effect.changed for by_pool in effects.values() for effect in by_pool.values()):
                proposals += propose_cases(shared, effects)
        return proposals

    def _search(self, port: Port, targets: list[ChallengeTarget]) -> Iterator[ChallengeResult]:
        options = SearchOptions(seed=self._options.seed)
        for target, result, witness in find_witnesses(port, targets, options, no_progress):
            effort = pluralize(result.calls, "call")
            yield ChallengeResult(target, f"{effort}: {result.obstacle}" if result.obstacle else effort, witness)

    def _set_up(self, port: Port, targets: list[ChallengeTarget]) -> tuple[SharedInputs | None, "_PortChallenge"]:
        parity = None if port.gate.challenge else _parity_driver(port)
        copy, runner = self.enter_context(throwaway_copy(port, parity.gate if parity else port.gate))
        if parity is None:
            return None, _PortChallenge(port, copy, CommandChallenger(port.in_copy(copy.root), runner), targets)
        if parity.gate_name not in self._shared:
            self._shared[parity.gate_name] = self.enter_context(SharedInputs(port, parity.gate, self._options))
        shared, mutated = self._shared[parity.gate_name], Driver(parity.name, parity.gate, copy.root, runner)
        return shared, _PortChallenge(port, copy, CorpusChallenger(port, shared, mutated, self._options), targets)


class _PortChallenge:
    """A copy of one port, and the challenger that runs it."""

    def __init__(self, port: Port, copy: PrivateCopy, challenger: Challenger, targets: list[ChallengeTarget]) -> None:
        self._port = port
        self._copy = copy
        self.challenger = challenger
        _check_copy_is_used(copy, challenger, sorted({target.mutant.file for target in targets}))

    def result_for(self, target: ChallengeTarget) -> ChallengeResult:
        apply = tool_of(self._port).apply
        assert apply
        try:
            self._copy.undo_writes()
            self._copy.write(target.mutant.file, edited_content(self._port, target.mutant, apply))
            finding = self.challenger.challenge(target)
        except MutagateError as error:
            return ChallengeResult(target, "", error=error)
        target.keep(finding.witness)
        return ChallengeResult(target, *finding)


def require_a_way_to_challenge(port: Port) -> None:
    if tool_of(port).apply is None:
        message = f"{port.gate.tool} gives no replacement code, so its mutants cannot be applied. Review them instead."
        raise MutagateError(Code.CANNOT_CHALLENGE, message)
    if not (port.gate.challenge or _parity_driver(port) or can_search(port)):
        message = f"no parity gate has a driver in {port.path}. Add one, or a `challenge` command to the gate file."
        raise MutagateError(Code.CANNOT_CHALLENGE, message)


def _parity_driver(port: Port) -> _ParityDriver | None:
    workspace = port.workspace
    for gate_name in workspace.gate_names():
        gate = load_gate(workspace, gate_name)
        if isinstance(gate, ParityGate):
            for name, config in gate.ports.items():
                if files.within(workspace.root, workspace.root / config.path) == port.path:
                    return _ParityDriver(gate_name, gate, name)
    return None


def _behaviour(effects: dict[InputPool, Effect]) -> Behaviour:
    """Only by the inputs that every mutant is given."""
    behaviour = {}
    for pool, effect in effects.items():
        changed = [position for position in effect.changed_in_the_compared_part if position < pool.first_count]
        behaviour[f"{pool.corpus.file.name} {pool.digest}"] = as_bits(changed)
    return behaviour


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
