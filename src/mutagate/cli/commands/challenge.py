"""`challenge`: trying to refute entries, by running their mutants against more than the tests."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from typing import NamedTuple

from mutagate.actions.approvals import Approver
from mutagate.actions.challenge.challengers import Challenger, CommandChallenger, CorpusChallenger, Witness
from mutagate.actions.load import load_gate, load_port
from mutagate.adapters import ADAPTERS
from mutagate.cli.terminal import Terminal
from mutagate.core.identity import Anchor, IdentifiedMutant, Place, distance, span_hash
from mutagate.core.matching import Match
from mutagate.core.mutant import Mutant
from mutagate.mutation.gate_result import excerpt
from mutagate.mutation.messages import pluralize
from mutagate.parity.config import ParityGate
from mutagate.project import sandbox
from mutagate.project.gate_file import expand
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.render import labels
from mutagate.render.text import diff, quoted
from mutagate.source.text import squeeze
from mutagate.system import files
from mutagate.system.errors import MutagateError
from mutagate.system.process.runner import Runner

# A change within one second, to a file of the same size, would leave Python with the old bytecode.
_ENV = {"PYTHONDONTWRITEBYTECODE": "1"}


class _Target(NamedTuple):
    mutant: Mutant
    claim: str | None  # the entry's reason; None for a survivor


def challenge(args: Namespace, terminal: Terminal) -> int:
    approver = Approver(load_port(Workspace.find(args.output_dir), args.gate), args.record)
    port = approver.port
    if not ADAPTERS[port.gate.tool].applies_as_text:
        raise MutagateError(
            f"{port.gate.tool} gives no replacement code, so its mutants cannot be applied. Review them instead."
        )
    parity = None if port.gate.challenge else _parity_port(port)
    targets, unplaced = _targets(approver, survivors=args.survivors)
    refuted, withstood = 0, 0
    if targets:
        terminal.warn(f"{port.name}: preparing a throwaway copy")
        with _copy(port, parity) as (copy, challenger):
            _check_copy_is_used(copy, challenger, targets)
            for target in targets:
                try:
                    witness = _witness(copy, challenger, target.mutant)
                except MutagateError as error:
                    unplaced.append(f"{target.mutant.file} `{labels.truncate(target.mutant.replacement)}`: {error}")
                    continue
                _show(port, target, witness, challenger.effort, terminal)
                refuted, withstood = refuted + bool(witness), withstood + (not witness)
    for problem in unplaced:
        terminal.show(quoted(f"not challenged: {problem}", "", "yellow"))
    terminal.say(
        f"{pluralize(refuted + withstood, 'mutant')} challenged: {refuted} refuted, {withstood} not refuted, "
        "which is no proof."
    )
    return 1 if refuted else 2 if unplaced else 0


def _targets(approver: Approver, *, survivors: bool) -> tuple[list[_Target], list[str]]:
    """Debt makes no claim that could be refuted, so it goes with the survivors."""
    assessment = approver.assess()
    targets, unplaced = [], []
    for result in assessment.entry_results:
        entry = result.match.entry
        if entry.kind == "debt" and not survivors:
            continue
        if mutant := _mutant(result.match):
            targets.append(_Target(mutant, None if entry.kind == "debt" else entry.reason))
        elif result.state != "stale":
            unplaced.append(
                f"{entry.file} `{labels.truncate(entry.line)}`: its mutant is not known. Run the gate, "
                "or approve it again."
            )
    if survivors and approver.record:
        approver.require_unchanged()
        targets += [_Target(found.mutant, None) for found in assessment.survivors if not assessment.entries_for(found)]
    return targets, unplaced


def _mutant(match: Match) -> Mutant | None:
    """From the latest result or else, for an anchored entry, from the source alone."""
    entry = match.entry
    if isinstance(match.found, IdentifiedMutant):
        return match.found.mutant if match.found.mutant.rank is None else None
    if match.place is None or entry.anchor is None or not entry.original:
        return None
    span = _span(match.place, entry.anchor, squeeze(entry.original))
    return span and Mutant(match.place.scope.source.file, *span, entry.mutator, entry.replacement, "survived")


def _span(place: Place, anchor: Anchor, original: str) -> tuple[int, int] | None:
    """An anchor says where the span starts. Its end is the first that gives the entry's text and hash."""
    scope, line = place
    source = scope.source
    limit = max(region.end for region in source.scopes[scope.name])
    offsets = (at for at in range(source.line_starts[line], limit) if not source.code[at].isspace())
    start = next((at for at in offsets if distance(source, line, at) == anchor.at), limit)
    for end in range(start + 1, limit + 1):
        first_line = source.text[start:end].partition("\n")[0]
        if squeeze(first_line) == original and span_hash(source, start, end) == anchor.span:
            return start, end
    return None


def _parity_port(port: Port) -> tuple[ParityGate, str]:
    workspace = port.workspace
    for gate_name in workspace.gate_names():
        if isinstance(gate := load_gate(workspace, gate_name), ParityGate):
            for name, config in gate.ports.items():
                if files.within(workspace.root, workspace.root / config.path) == port.path:
                    return gate, name
    raise MutagateError(
        f"no parity gate has a driver in {port.path}. Add one, or a `challenge` command to the gate file."
    )


@contextlib.contextmanager
def _copy(port: Port, parity: tuple[ParityGate, str] | None) -> Iterator[tuple[Port, Challenger]]:
    with sandbox.copy_of(port.workspace) as root, sandbox.scratch_folder() as logs:
        copy = Port(port.workspace, port.name, port.gate, root)
        env = {name: expand(value, root) for name, value in parity[0].env.items()} if parity else copy.env
        with Runner(logs, env | _ENV, port.gate.timeout) as runner:
            yield copy, CorpusChallenger(copy, *parity, runner) if parity else CommandChallenger(copy, runner)


def _check_copy_is_used(copy: Port, challenger: Challenger, targets: list[_Target]) -> None:
    """With an editable install, or an absolute path, the original would run and nothing could ever be refuted."""
    with contextlib.ExitStack() as stack:
        for file in {target.mutant.file for target in targets}:
            stack.enter_context(_replaced(copy, file, "this is not ) code"))
        try:
            noticed = challenger.witness() is not None
        except MutagateError:  # the build failed, as it should
            noticed = True
    if not noticed:
        raise MutagateError(
            f"breaking {targets[0].mutant.file} in the copy changes nothing, so the challenge does not run that code. "
            "Use relative paths or {root}, and give the driver a `build` command if it needs one."
        )


def _witness(copy: Port, challenger: Challenger, mutant: Mutant) -> Witness | None:
    text = copy.checkout[mutant.file].text
    replacement = ADAPTERS[copy.gate.tool].spliced(mutant.mutator, mutant.replacement)
    with _replaced(copy, mutant.file, text[: mutant.start] + replacement + text[mutant.end :]):
        return challenger.witness()


@contextlib.contextmanager
def _replaced(copy: Port, file: str, text: str) -> Iterator[None]:
    path = copy.root / file
    original = path.read_bytes()
    path.write_bytes(text.encode())
    try:
        yield
    finally:
        path.write_bytes(original)


def _show(port: Port, target: _Target, witness: Witness | None, effort: str, terminal: Terminal) -> None:
    source = port.checkout[target.mutant.file]
    if witness is None:
        verdict = (f"not refuted by {effort}", "dim")
    else:
        verdict = (
            ("refuted: the entry is wrong", "bold red")
            if target.claim
            else ("a test can kill this survivor", "bold red")
        )
    terminal.say((source.location(target.mutant.start), "bold"), f"  {target.mutant.mutator}  ", verdict)
    terminal.show(diff(*excerpt(source, target.mutant), indent="  "))
    if witness:
        for label, text in (({"reason": target.claim} if target.claim else {}) | witness._asdict()).items():
            terminal.show(quoted(f"{label + ':':<11}{text}"))
