"""The plan for `--since`. A change that is not understood puts every kill at risk."""

from mutagate.allowlist.history import changes_since
from mutagate.allowlist.reader import Allowlist
from mutagate.allowlist.refutations import read_refutations
from mutagate.core.entry import Entry
from mutagate.core.matching import Matcher
from mutagate.mutation.branch.affected import changed_code, code_of_edited_tests, explained
from mutagate.mutation.branch.at_risk import AtRisk
from mutagate.mutation.branch.port_diff import PlanningInputs, PortDiff
from mutagate.mutation.plan import Extent, RunPlan, targets_of_scope, widened
from mutagate.mutation.port_sources import index_mutants
from mutagate.project.port import Port
from mutagate.project.selection import Selection, Target
from mutagate.source.text import decode
from mutagate.system import yaml_nodes
from mutagate.system.clock import today
from mutagate.system.errors import MutagateError

_KEYS_THAT_TEST_NOTHING = ("limits", "policy", "audit", "at_risk")


def plan_since(port: Port, base: str, allowlist: Allowlist, inputs: PlanningInputs) -> RunPlan:
    gate_change = _gate_change(port, base)
    if gate_change and not port.gate.judges_changes:
        return widened(gate_change)
    diff = PortDiff(port, base, inputs, has_gate_changed=bool(gate_change))
    matcher = index_mutants(port, []).matcher
    expired = [entry for entry in allowlist.entries if entry.expires and entry.expires < today()]
    refuted = [refutation.mutant for refutation in read_refutations(port)]
    of_entries = _targets_of_entries(port, matcher, [*changes_since(port, base, allowlist).entries, *expired, *refuted])
    if port.gate.judges_changes:
        is_new_gate = gate_settings_at(port, base) is None  # adding the gate takes no kill away
        why_all = diff.why_any_kill_is_at_risk() or (None if is_new_gate else gate_change)
        return _plan_for_changes(diff, why_all, of_entries)
    if why := diff.why_any_kill_is_at_risk():
        return widened(why)
    return _plan_for_selection(
        diff, of_entries, Selection(port.checkout, _targets_of_entries(port, matcher, allowlist.entries))
    )


def gate_settings_at(port: Port, base: str) -> dict[str, object] | None:
    """None if there was no gate file, or none that can be read."""
    path = port.workspace.gate_path(port.name).resolve()
    old = port.workspace.git.show(base, port.workspace.relative(path))
    try:
        return None if old is None else dict(yaml_nodes.parse(decode(old), path).as_text())
    except MutagateError:
        return None


def _plan_for_selection(diff: PortDiff, of_entries: list[Target], with_entries: Selection) -> RunPlan:
    changed = changed_code(diff)
    brought_in = code_of_edited_tests(diff, with_entries)
    planned = Selection(diff.port.checkout, [*changed, *brought_in, *of_entries])
    reached_by_tests = set().union(*diff.weakened_tests.values())
    brought_in.update(diff.stored_kills_at_risk(planned, reached_by_tests).items())
    return RunPlan(
        extent=Extent.TARGETS,
        why="they, their tests or their entries changed since the merge base",
        targets=tuple(dict.fromkeys([*changed, *of_entries, *brought_in])),
        changed_files=tuple(dict.fromkeys(target.file for target in changed)),
        causes=tuple(explained((target, why) for target, why in brought_in.items() if target not in changed)),
    )


def _plan_for_changes(diff: PortDiff, why_all: str | None, of_entries: list[Target]) -> RunPlan:
    at_risk = AtRisk(diff, why_all)
    chosen, left = at_risk.choose(diff.port.gate.at_risk)
    targets = [*at_risk.written, *of_entries, *(candidate.target for candidate in chosen)]
    causes = explained((candidate.target, candidate.why) for candidate in chosen)
    if diff.known:
        # The stored verdicts of a changed function are gone, so all of it is tested.
        targets += [item.target for item in left if item.unit in diff.changes.units]
        units = {unit for group in at_risk.units for unit in group}
        from_store = diff.stored_kills_at_risk(Selection(diff.port.checkout, targets), units, why_all)
        targets += from_store
        causes += explained(from_store.items())
        left = [item for item in left if item.unit not in diff.changes.units and not diff.is_in_the_store(item.unit)]
    return RunPlan(
        extent=Extent.TARGETS,
        why="the branch changed them, or puts their kills at risk",
        targets=tuple(dict.fromkeys(targets)),
        first=tuple(at_risk.written),
        changed_files=tuple(dict.fromkeys(target.file for target in at_risk.written)),
        causes=tuple(causes),
        left_at_risk=sum(candidate.mutants for candidate in left),
    )


def _gate_change(port: Port, base: str) -> str | None:
    path = port.workspace.gate_path(port.name).resolve()
    before, after = gate_settings_at(port, base), yaml_nodes.parse(decode(path.read_bytes()), path).as_text()
    if before and all(
        before.get(key) == after.get(key) for key in {*before, *after}.difference(_KEYS_THAT_TEST_NOTHING)
    ):
        return None
    return f"{port.workspace.relative(port.workspace.gate_path(port.name))} changed"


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
