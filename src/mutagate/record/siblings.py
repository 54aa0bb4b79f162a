"""The same mutation in other ports: evidence for a person, never for a verdict. An uncertain pair is not shown."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec import structs

from mutagate.core.entry import Entry
from mutagate.project.workspace import Workspace
from mutagate.record.behaviour import read_behaviours
from mutagate.record.counterparts import PortMutants, counterparts
from mutagate.record.schema import EntryRecord, GateRecord, MutantRecord, Sibling
from mutagate.source.checkout import Checkout
from mutagate.system.text import truncate

_LONGEST_CODE = 120


class PortResult(NamedTuple):
    """The result of another port, and the entry of each mutant that has one."""

    record: GateRecord
    entries: Mapping[str, Entry | EntryRecord]


def with_siblings(gate: GateRecord, others: Iterable[GateRecord], workspace: Workspace) -> GateRecord:
    """The record with the siblings of its undetected mutants."""
    siblings = find_siblings(gate, [PortResult(other, other.used_entries) for other in others], workspace)
    if not siblings:
        return gate
    mutants = [structs.replace(mutant, siblings=tuple(siblings.get(mutant.id, ()))) for mutant in gate.mutants]
    entries = []
    for entry in gate.entries:
        claims_equivalence = entry.state == "used" and entry.kind != "debt"
        is_killed_elsewhere = any(sibling.status == "killed" for sibling in siblings.get(entry.mutant or "", ()))
        entries.append(structs.replace(entry, sibling_killed=claims_equivalence and is_killed_elsewhere))
    return structs.replace(gate, mutants=mutants, entries=entries)


def find_siblings(gate: GateRecord, others: list[PortResult], workspace: Workspace) -> dict[str, list[Sibling]]:
    """By the id of each undetected mutant that has any."""
    others = [other for other in others if other.record.path != gate.path]
    if not others:
        return {}
    checkout = Checkout(workspace.root)
    own = PortMutants(gate, checkout, read_behaviours(workspace, gate.name))
    siblings: dict[str, list[Sibling]] = defaultdict(list)
    for other in others:
        theirs = PortMutants(other.record, checkout, read_behaviours(workspace, other.record.name))
        for mutant, counterpart in counterparts(own, theirs):
            siblings[mutant.id].append(_sibling(other, counterpart, checkout))
    return siblings


def _sibling(port: PortResult, mutant: MutantRecord, checkout: Checkout) -> Sibling:
    gate, entry = port.record.name, port.entries.get(mutant.id)
    reason = entry.reason if entry and entry.kind != "debt" else ""
    if reason:
        summary = f"approved in {gate}: {reason}"
    elif entry:
        summary = f"debt in {gate}: {entry.reason}"
    elif mutant.status == "killed" and mutant.killed_by:
        summary = f"killed in {gate} by {mutant.killed_by[0].rpartition('::')[2]}"
    elif mutant.status == "killed":
        summary = f"killed in {gate}"
    elif mutant.status == "timeout":
        summary = f"times out in {gate}"
    else:
        summary = f"survives in {gate}"
    lines = checkout[mutant.file].lines
    mutated = lines[mutant.line - 1][: mutant.column - 1] + mutant.replacement
    mutated += lines[mutant.end_line - 1][mutant.end_column - 1 :]
    code = truncate(" ".join(mutated.split()), _LONGEST_CODE)
    return Sibling(gate, mutant.id, mutant.file, mutant.line, mutant.status, summary, code, reason)
