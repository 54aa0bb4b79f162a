"""`challenge`."""

import json
from argparse import Namespace
from collections import defaultdict

from msgspec import structs

from mutagate.actions.challenge.proposals import Proposal
from mutagate.actions.challenge.run import Challenge, ChallengeResult, require_a_way_to_challenge
from mutagate.actions.challenge.targets import ChallengeTarget, find_targets
from mutagate.actions.load import load_ports
from mutagate.actions.stored_result import StoredResult
from mutagate.cli.terminal import Terminal
from mutagate.core.excerpt import excerpt_of
from mutagate.parity.cases.appending import add_case
from mutagate.project.port import Port
from mutagate.project.run_context import Exploration
from mutagate.project.workspace import Workspace
from mutagate.record.answers import Challenged, ChallengedMutant, ProposedCase
from mutagate.render.text import diff, quoted
from mutagate.system.errors import MutagateError, explain
from mutagate.system.text import pluralize, truncate


def challenge(args: Namespace, terminal: Terminal) -> int:
    targets_by_port, not_challenged = _find_targets(args)
    options = Exploration(args.explore_time, args.seed, args.add_to_corpus)
    results = []
    with Challenge(options, lambda port: terminal.warn(f"{port.name}: preparing a throwaway copy")) as session:
        for result in session.run(targets_by_port):
            mutant = result.target.mutant
            if result.error:
                not_challenged.append(f"{mutant.file} `{truncate(mutant.replacement)}`: {explain(result.error)}")
            else:
                _show(result, terminal)
                results.append(result)
        proposals = session.proposals() if args.survivors or args.add_to_corpus else []
    for problem in not_challenged:
        terminal.show(quoted(f"not challenged: {problem}", "", "yellow"))
    proposed = _propose(proposals, terminal, add=args.add_to_corpus)
    terminal.answer(Challenged(list(map(_described, results)), not_challenged, proposed))
    refuted = sum(result.witness is not None for result in results)
    terminal.say(
        f"{pluralize(len(results), 'mutant')} challenged: {refuted} refuted, "
        f"{len(results) - refuted} not refuted, which is not a proof."
    )
    if refuted:
        return 1
    if not_challenged:
        return 2
    return 0


def _find_targets(args: Namespace) -> tuple[dict[Port, list[ChallengeTarget]], list[str]]:
    targets_by_port, not_challenged = {}, []
    for port in load_ports(Workspace.find(args.output_dir), [args.gate] if args.gate else []):
        try:
            require_a_way_to_challenge(port)
            targets, unknown = find_targets(StoredResult(port, args.record), args.ids, include_survivors=args.survivors)
        except MutagateError as error:
            if args.gate:
                raise
            targets, unknown = [], [f"{port.name}: {explain(error)}"]
        not_challenged += unknown
        if targets:
            targets_by_port[port] = targets
    return targets_by_port, not_challenged


def _propose(proposals: list[Proposal], terminal: Terminal, *, add: bool) -> list[ProposedCase]:
    if not proposals:
        return []
    killed = pluralize(sum(len(proposal.kills) for proposal in proposals), "mutant")
    terminal.say((f"{pluralize(len(proposals), 'new case')}, on which the ports agree, would kill {killed}:", "bold"))
    proposed = []
    for proposal in proposals:
        place = add_case(proposal.corpus, proposal.input, proposal.decision) if add else proposal.file
        kills: dict[str, list[str]] = defaultdict(list)
        for mutant in proposal.kills:
            kills[mutant.gate].append(mutant.id)
        counts = ", ".join(f"{len(ids)} in {gate}" for gate, ids in kills.items())
        terminal.show(quoted(f"{place}: {json.dumps(proposal.fields)}  ({counts})"))
        proposed.append(ProposedCase(proposal.file, proposal.fields, kills, added=add))
    terminal.say("They are added. Check that each result is right." if add else "--add-to-corpus appends them.")
    return proposed


def _show(result: ChallengeResult, terminal: Terminal) -> None:
    mutant, claim, source = result.target.mutant, result.target.claim, result.target.identified.source
    if result.witness is None:
        verdict = (f"not refuted by {result.effort}", "dim")
    elif claim:
        verdict = ("refuted: the entry is wrong, and no longer excuses it", "bold red")
    else:
        verdict = ("a test can kill this survivor", "bold red")
    terminal.say((source.location(mutant.start), "bold"), f"  {mutant.mutator}  ", verdict)
    terminal.show(diff(*excerpt_of(source, mutant), indent="  "))
    if result.witness is None:
        return
    if claim:
        terminal.show(quoted(f"reason:    {claim}"))
    for label, text in structs.asdict(result.witness).items():
        terminal.show(quoted(f"{label + ':':<11}{text}"))


def _described(result: ChallengeResult) -> ChallengedMutant:
    target, mutant = result.target, result.target.mutant
    location = target.identified.source.location(mutant.start)
    witness = structs.asdict(result.witness) if result.witness else None
    return ChallengedMutant(
        location, mutant.mutator, mutant.replacement, result.effort, witness, target.port.name, target.id
    )
