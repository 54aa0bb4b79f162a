"""`suggest`."""

from argparse import Namespace
from collections import Counter, defaultdict

from mutagate.actions.challenge.targets import ChallengeTarget, find_targets
from mutagate.actions.suggest import suggest_tests
from mutagate.cli.commands.approve import stored_result
from mutagate.cli.terminal import Terminal
from mutagate.core.excerpt import excerpt_of
from mutagate.record.answers import SearchedMutant, Suggested
from mutagate.render.text import diff, line, quoted
from mutagate.search.search import SearchOptions
from mutagate.system.text import pluralize

_BEST_FIRST = ("test", "input", "wording", "nothing")


def suggest(args: Namespace, terminal: Terminal) -> int:
    stored = stored_result(args)
    stored.require_unchanged()
    targets, _ = find_targets(stored, args.ids, include_survivors=True)
    if not args.ids:
        targets = [target for target in targets if target.claim is None]
    with terminal.progress(stored.port.name) as progress:
        suggested = suggest_tests(
            stored.port, targets, SearchOptions(args.calls, args.seed), progress, write=args.write
        )
    terminal.answer(suggested)
    finding_of = {mutant.id: mutant.finding or mutant.id for mutant in stored.record.mutants}
    findings: dict[str, list[SearchedMutant]] = defaultdict(list)
    for mutant in sorted(suggested.mutants, key=lambda mutant: _BEST_FIRST.index(mutant.found)):
        findings[finding_of.get(mutant.id, mutant.id)].append(mutant)
    by_id = {target.id: target for target in targets}
    for first, *others in findings.values():
        _show_finding(by_id[first.id], first, others, terminal)
    _sum_up(suggested, terminal)
    return 0


def _show_finding(
    target: ChallengeTarget, mutant: SearchedMutant, others: list[SearchedMutant], terminal: Terminal
) -> None:
    title = (mutant.location, "bold"), f"  {mutant.mutator}  ", (mutant.id, "yellow")
    if mutant.found == "nothing":
        terminal.say(*title, f"  {mutant.obstacle or 'no difference in ' + pluralize(mutant.calls, 'call')}")
        return
    terminal.say(*title, "  only a message differs" if mutant.found == "wording" else "")
    terminal.show(diff(*excerpt_of(target.identified.source, target.mutant), indent="  "))
    terminal.show(line(("  │ ", "dim"), text) for text in mutant.input.splitlines())
    terminal.show(quoted(f"original: {mutant.original}"))
    terminal.show(quoted(f"mutant:   {mutant.mutated}"))
    if mutant.found == "input":
        terminal.say("  No test is offered, since one with this call did not pass and fail as it has to.")
    if tests := list(dict.fromkeys(other.test for other in (mutant, *others) if other.test)):
        killed = sum(bool(other.test) for other in (mutant, *others))
        share = f", for {killed} of the finding's {len(others) + 1} mutants" if others else ""
        terminal.show(quoted(f"test:     {', '.join(tests)}{share}"))
    terminal.say()


def _sum_up(suggested: Suggested, terminal: Terminal) -> None:
    for file in suggested.files:
        terminal.say((f"── {file.file} ".ljust(60, "─"), "bold"))
        terminal.show([line("Written.")] if file.written else map(line, file.text.expandtabs(4).splitlines()))
    for note in suggested.notes:
        terminal.say(("note ", "dim"), note)
    counts = Counter(mutant.found for mutant in suggested.mutants)
    tests = pluralize(len({(mutant.test_file, mutant.test) for mutant in suggested.mutants if mutant.test}), "test")
    terminal.say(
        f"Of {pluralize(len(suggested.mutants), 'mutant')}, {counts['test']} are killed by {tests}, and "
        f"{counts['wording']} changed only a message. Finding nothing is no proof."
    )
    if suggested.files:
        next_step = "" if suggested.files[0].written else " --write adds them."
        terminal.say(f"The tests pin what the code does today, so check that each result is right.{next_step}")
