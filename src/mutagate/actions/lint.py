"""`lint`: what can be said of an allowlist from the source alone."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mutagate.actions.load import load_gate, port_of
from mutagate.allowlist.reader import LocatedEntry, read_allowlist
from mutagate.core.assessment import Assessment
from mutagate.core.entry import Entry
from mutagate.core.matching import Match
from mutagate.core.policy import entry_problem, reason_problem
from mutagate.mutation.messages import explain_entry
from mutagate.mutation.port_sources import index_mutants
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.source.text import squeeze
from mutagate.system.errors import MutagateError, explain


class LintResult(NamedTuple):
    """The problems that were found, each as `file:line: message`."""

    problems: list[str]
    has_unreadable_file: bool


def lint_gates(workspace: Workspace, names: list[str]) -> LintResult:
    problems: list[str] = []
    has_unreadable_file = False
    for name in workspace.gate_names(names):
        try:
            gate = load_gate(workspace, name)
            if isinstance(gate, MutationGate):
                problems += _entry_problems(port_of(workspace, name, gate))
        except MutagateError as error:
            problems.append(explain(error).replace(f"{workspace.root}/", ""))
            has_unreadable_file = True
    if not names:
        problems += _allowlists_without_gate(workspace)
    return LintResult(problems, has_unreadable_file)


def _allowlists_without_gate(workspace: Workspace) -> Iterator[str]:
    gate_names = workspace.gate_names()
    in_use = set()
    for name in gate_names:
        with contextlib.suppress(MutagateError):  # which the gate's own check reports
            in_use.update(workspace.allowlist_files(name))
    gates = {name.lower() for name in gate_names}
    for name, path in workspace.allowlist_names().items():
        is_main_file = path.parent == workspace.root / "allowlists"
        if path not in in_use and not (is_main_file and (name.lower() in gates or name.startswith("."))):
            yield f"{workspace.relative(path)}:1: no gate is named `{name}`. Rename the file, or remove it."


def _entry_problems(port: Port) -> Iterator[str]:
    allowlist = read_allowlist(port)
    if not port.gate.setup:  # with one, the files may not be there yet
        port.check_patterns()
    assessment = Assessment(index_mutants(port, []), allowlist.entries, port.gate.judge_rules())
    earlier_entries: dict[object, list[LocatedEntry]] = defaultdict(list)
    for located, result in zip(allowlist.located, assessment.entry_results, strict=True):
        entry = located.entry
        where = f"{port.workspace.relative(located.path)}:{located.line}"
        if result.state in ("stale", "ambiguous", "expired"):
            yield f"{where}: {result.state}: {entry.file}: {explain_entry(assessment, result, port.name)}"
        if problem := reason_problem(entry.reason) or entry_problem(entry, port.gate.policy):
            yield f"{where}: {problem}."
        similar = earlier_entries[_line_and_edit(result.match)]
        for other in similar:
            if _may_have_same_span(other.entry, entry):
                elsewhere = "" if other.path == located.path else f" of {port.workspace.relative(other.path)}"
                yield f"{where}: a duplicate of the entry on line {other.line}{elsewhere}. Keep one of the two."
                break
        similar.append(located)


def _line_and_edit(match: Match) -> object:
    entry = match.entry
    line = match.place or (entry.file, entry.scope, squeeze(entry.line), entry.anchor and entry.anchor.twin)
    return line, entry.mutator.casefold(), squeeze(entry.replacement)


def _may_have_same_span(one: Entry, other: Entry) -> bool:
    if one.token_anchor and other.token_anchor and one.token_anchor.statement == other.token_anchor.statement:
        return (one.token_anchor.at, one.token_anchor.span) == (other.token_anchor.at, other.token_anchor.span)
    if one.original is not None and other.original is not None and squeeze(one.original) != squeeze(other.original):
        return False
    if one.anchor and other.anchor:
        return (one.anchor.at, one.anchor.span) == (other.anchor.at, other.anchor.span)
    return True
