"""`--since`: what the changes since a merge base call for. A change that is not understood calls for everything."""

from mutagate.allowlist.history import changes_since
from mutagate.allowlist.reader import Allowlist
from mutagate.allowlist.refutations import read_refutations
from mutagate.core.entry import Entry
from mutagate.core.matching import Matcher
from mutagate.mutation.plan import Extent, RunPlan, targets_of_scope, widened
from mutagate.mutation.port_diff import Knowledge, PortDiff
from mutagate.mutation.port_sources import index_mutants
from mutagate.project.port import Port
from mutagate.project.selection import Selection, Target
from mutagate.source.text import decode
from mutagate.system import yaml_nodes
from mutagate.system.clock import today
from mutagate.system.errors import MutagateError

_KEYS_THAT_TEST_NOTHING = ("limits", "policy")


def plan_since(port: Port, base: str, allowlist: Allowlist, known: Knowledge) -> RunPlan:
    if _gate_settings_changed(port, base):
        return widened(f"{port.workspace.relative(port.workspace.gate_path(port.name))} changed")
    diff = PortDiff(port, base, known)
    if why := diff.why_everything_is_affected():
        return widened(why)
    targets = diff.changed_code()
    changed_files = tuple(dict.fromkeys(target.file for target in targets))
    matcher = index_mutants(port, []).matcher
    targets += diff.code_reached_by_edited_tests(_targets_of_entries(port, matcher, allowlist.entries))
    expired = [entry for entry in allowlist.entries if entry.expires and entry.expires < today()]
    refuted = [refutation.mutant for refutation in read_refutations(port)]
    targets += _targets_of_entries(port, matcher, [*changes_since(port, base, allowlist).entries, *expired, *refuted])
    targets += diff.stored_mutants_in_doubt(Selection(port.checkout, targets))
    return RunPlan(
        extent=Extent.TARGETS,
        why="they, their tests or their entries changed since the merge base",
        targets=tuple(dict.fromkeys(targets)),
        changed_files=changed_files,
    )


def _gate_settings_changed(port: Port, base: str) -> bool:
    path = port.workspace.gate_path(port.name).resolve()
    old = port.workspace.git.show(base, port.workspace.relative(path))
    if old is None:
        return True
    try:
        before, after = (yaml_nodes.parse(decode(data), path).as_text() for data in (old, path.read_bytes()))
    except MutagateError:
        return True
    return any(before.get(key) != after.get(key) for key in {*before, *after}.difference(_KEYS_THAT_TEST_NOTHING))


def _targets_of_entries(port: Port, matcher: Matcher, entries: list[Entry]) -> list[Target]:
    """The functions that the entries are in."""
    targets: list[Target] = []
    for entry in entries:
        source = port.entry_source(entry.file)
        if source is None or not port.covers(source.file):
            continue
        scope = entry.scope or ""
        if place := matcher.match(entry).place:
            scope = place.scope.name
        targets += targets_of_scope(source, scope)
    return targets
