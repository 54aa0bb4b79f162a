"""`challenge`."""

from argparse import Namespace

from msgspec import structs

from mutagate.actions.challenge.run import Challenge, ChallengeResult
from mutagate.actions.challenge.targets import find_targets
from mutagate.cli.commands.approve import stored_result
from mutagate.cli.terminal import Terminal
from mutagate.core.excerpt import excerpt_of
from mutagate.project.port import Port
from mutagate.project.run_context import Exploration
from mutagate.record.answers import Challenged, ChallengedMutant
from mutagate.render.text import diff, quoted
from mutagate.source.file import Source
from mutagate.system.errors import explain
from mutagate.system.text import pluralize, truncate


def challenge(args: Namespace, terminal: Terminal) -> int:
    stored = stored_result(args)
    port_challenge = Challenge(stored.port, Exploration(args.explore_time, args.seed, args.add_to_corpus))
    targets, not_challenged = find_targets(stored, args.ids, include_survivors=args.survivors)
    results = []
    if targets:
        terminal.warn(f"{args.gate}: preparing a throwaway copy")
        for result in port_challenge.run(targets):
            mutant = result.target.mutant
            if result.error:
                not_challenged.append(f"{mutant.file} `{truncate(mutant.replacement)}`: {explain(result.error)}")
            else:
                _show(result, stored.port.checkout[mutant.file], terminal)
                results.append(result)
    for problem in not_challenged:
        terminal.show(quoted(f"not challenged: {problem}", "", "yellow"))
    terminal.answer(Challenged([_described(result, stored.port) for result in results], not_challenged))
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


def _show(result: ChallengeResult, source: Source, terminal: Terminal) -> None:
    mutant, claim, _ = result.target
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


def _described(result: ChallengeResult, port: Port) -> ChallengedMutant:
    mutant = result.target.mutant
    location = port.checkout[mutant.file].location(mutant.start)
    witness = structs.asdict(result.witness) if result.witness else None
    return ChallengedMutant(location, mutant.mutator, mutant.replacement, result.effort, witness)
