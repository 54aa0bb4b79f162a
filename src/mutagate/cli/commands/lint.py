"""`lint`: what can be said of an allowlist from the source alone."""

from argparse import Namespace
from collections.abc import Iterator

from mutagate.actions.load import load_gate
from mutagate.allowlist.reader import read_allowlist
from mutagate.cli.terminal import Terminal
from mutagate.core import policy
from mutagate.core.assessment import Assessment, MutantIndex
from mutagate.core.matching import Match
from mutagate.mutation import messages
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.source.text import squeeze
from mutagate.system.errors import MutagateError


def lint(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find()
    problems: list[str] = []
    unreadable = False
    for name in workspace.gate_names(args.gates):
        try:
            if isinstance(gate := load_gate(workspace, name), MutationGate):
                problems += _problems(Port(workspace, name, gate))
        except MutagateError as error:
            problems.append(str(error).replace(f"{workspace.root}/", ""))
            unreadable = True
    gates = {name.lower() for name in workspace.gate_names()}
    for name in workspace.allowlist_names() if not args.gates else ():
        if name.lower() not in gates:
            problems.append(
                f"{workspace.relative(workspace.allowlist_path(name))}:1: no gate has this name. Rename the file, "
                "or remove it."
            )
    for problem in problems:
        terminal.say(problem)
    terminal.say(f"{messages.pluralize(len(problems), 'problem')}." if problems else "No problems.")
    return 2 if unreadable else int(bool(problems))


def _problems(port: Port) -> Iterator[str]:
    allowlist = read_allowlist(port)
    assessment = Assessment(MutantIndex(port, []), allowlist.entries)
    earlier: dict[object, list[tuple[Match, int]]] = {}
    for result, move, line in zip(assessment.entry_results, assessment.moves, allowlist.lines, strict=True):
        entry, where = result.match.entry, f"{port.workspace.relative(allowlist.path)}:{line}"
        if result.state in ("stale", "ambiguous", "expired"):
            yield f"{where}: {result.state}: {entry.file}: {messages.explain_entry(result, move, port.name, [])}"
        if problem := policy.reason_problem(entry.reason) or policy.entry_problem(entry, port.gate.policy):
            yield f"{where}: {problem}."
        place = result.match.place or (entry.file, entry.scope, squeeze(entry.line), entry.anchor and entry.anchor.twin)
        alike = earlier.setdefault((place, entry.mutator.casefold(), squeeze(entry.replacement)), [])
        if first := next((number for other, number in alike if _same_span(other, result.match)), None):
            yield f"{where}: a duplicate of the entry on line {first}. Keep one of the two."
        alike.append((result.match, line))


def _same_span(first: Match, second: Match) -> bool:
    one, other = first.entry, second.entry
    if one.original is not None and other.original is not None and squeeze(one.original) != squeeze(other.original):
        return False
    return not (one.anchor and other.anchor) or (one.anchor.at, one.anchor.span) == (other.anchor.at, other.anchor.span)
