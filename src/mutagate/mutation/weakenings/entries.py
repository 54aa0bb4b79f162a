"""The entries that a branch adds, or makes excuse more."""

from mutagate.allowlist.history import changes_since
from mutagate.allowlist.reader import read_allowlist
from mutagate.allowlist.versions import is_for_same_mutant
from mutagate.core.entry import Entry
from mutagate.project.port import Port
from mutagate.record.schema import GateRecord, Weakening


def added_entries(port: Port, base: str, gate: GateRecord) -> list[Weakening]:
    allowlist = read_allowlist(port)
    changes = changes_since(port, base, allowlist)
    verbs = dict.fromkeys(changes.added, "adds an entry")
    for old, new in changes.changed:
        if verb := _what_it_gains(old, new):
            verbs[new] = verb

    mutants = {mutant.id: mutant for mutant in gate.mutants}
    excused = {(entry.allowlist_file, entry.allowlist_line): mutants.get(entry.mutant or "") for entry in gate.entries}
    weakenings = []
    for entry, path, line in allowlist.located:
        if entry not in verbs:
            continue
        file = port.workspace.relative(path)
        mutant = excused.get((file, line))
        if mutant and mutant.before:  # the code itself, which an entry cannot misquote
            place = mutant.location
            code = (*(f"- {text}" for text in mutant.before), *(f"+ {text}" for text in mutant.after))
        else:
            place = entry.file
            code = (f"  {entry.line}", f"- {entry.original or '…'}", f"+ {entry.replacement}")
        about = ", ".join(
            filter(None, [entry.kind, place, entry.scope, entry.approved_by and f"by {entry.approved_by}"])
        )
        weakenings.append(Weakening(port.name, "entry", file, line, f"{verbs[entry]} ({about}): {entry.reason}", code))
    return weakenings


def _what_it_gains(old: Entry, new: Entry) -> str | None:
    if not is_for_same_mutant(old, new):
        return "moves an entry to other code"
    if old.kind != new.kind:
        return f"replaces an entry that was {old.kind}"
    if old.expires and (new.expires is None or new.expires > old.expires):
        return f"extends an entry that expired on {old.expires}"
    if (old.reason, old.approved_by, old.approved_on) != (new.reason, new.approved_by, new.approved_on):
        return "approves an entry anew"
    return None
