"""`show`: all that the latest result knows of one mutant."""

import shlex
import textwrap

from mutagate.actions.focus import find_mutant
from mutagate.actions.siblings import Siblings
from mutagate.actions.stored_result import StoredResult
from mutagate.core.excerpt import excerpt_of
from mutagate.record.answers import ShownMutant
from mutagate.render import labels


def show_mutant(results: list[StoredResult], id_prefix: str) -> ShownMutant:
    result, mutant = find_mutant(results, id_prefix)
    gate = result.record
    function = None
    if mutant.file not in result.changed_files:
        source = result.port.checkout[mutant.file]
        identified = result.find(mutant.id)
        mutant.before, mutant.after = excerpt_of(source, identified.mutant)
        mutant.witness = result.index.witnesses.get(mutant.id)
        mutant.siblings = Siblings(result).of(mutant.id)
        for region in source.scopes[mutant.scope] if mutant.scope else ():
            if region.start <= identified.mutant.start < region.end:
                function = textwrap.dedent(source.text[source.line_starts[source.line_of(region.start)] : region.end])
    commands = [f"mutagate run {shlex.quote(gate.name)} --mutant {mutant.id}"]
    if mutant.verdict == "unexcused":
        commands.append(labels.approve_command(gate, mutant))
    entry = next((entry for entry in gate.entries if entry.mutant == mutant.id), None)
    cause = next((finding.message for finding in gate.findings if finding.id == mutant.finding), "")
    others = [other for other in result.same_finding(mutant.id) if other.id != mutant.id]
    return ShownMutant(gate.name, mutant, function, entry, commands, cause, others)
