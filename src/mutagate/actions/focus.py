"""`run --mutant`, `--scope` and `--survivors`: finding what they name, and updating the latest result with it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import structs

from mutagate.actions.stored_result import StoredResult
from mutagate.adapters import tool_of
from mutagate.allowlist.reader import read_allowlist
from mutagate.core.mutant import Mutant, ToolResult
from mutagate.core.scope_names import scopes_named
from mutagate.mutation.gate_result import gate_record
from mutagate.mutation.plan import Extent, RunPlan, plan_of, targets_of_scope
from mutagate.mutation.port_sources import PortSources
from mutagate.mutation.reuse.store import VerdictStore
from mutagate.project.port import Port
from mutagate.project.selection import MutantTarget, PartTarget, Selection, Target
from mutagate.record.convert import restore_mutants
from mutagate.record.schema import GateRecord, MutantRecord
from mutagate.record.store import RunStore
from mutagate.source.parts import REST
from mutagate.system.errors import Code, MutagateError


class FocusRequest(NamedTuple):
    """The three flags."""

    ids: list[str]
    scopes: list[str]
    survivors: bool


def find_focus(ports: list[Port], request: FocusRequest) -> dict[str, tuple[Target, ...]]:
    """The targets of each gate that has any."""
    targets: dict[str, list[Target]] = defaultdict(list)
    results = [StoredResult(port) for port in ports] if request.ids or request.survivors else []
    for id_prefix in request.ids:
        result, mutant = find_mutant(results, id_prefix)
        targets[result.port.name] += _targets_of_mutant(result.port, mutant)
    for pattern in request.scopes:
        for port, target in _targets_of_scopes(ports, pattern):
            targets[port.name].append(target)
    for result in with_a_record(results) if request.survivors else ():
        for mutant in result.record.survivors:
            source = result.port.checkout.find(mutant.file)
            if source and mutant.file in result.changed_files:  # the mutant may have become another
                targets[result.port.name] += targets_of_scope(source, mutant.scope)
            elif source:
                targets[result.port.name] += _targets_of_mutant(result.port, mutant)
    return {name: tuple(dict.fromkeys(found)) for name, found in targets.items()}


def with_a_record(results: list[StoredResult]) -> list[StoredResult]:
    existing = [result for result in results if result.exists]
    if not existing:
        raise MutagateError(Code.NO_RESULT, "no gate has a result yet. Run `mutagate run` first.")
    return existing


def find_mutant(results: list[StoredResult], id_prefix: str) -> tuple[StoredResult, MutantRecord]:
    """In the first result that has it."""
    results = with_a_record(results)
    for result in results:
        if any(mutant.id.startswith(id_prefix.strip().lower()) for mutant in result.record.mutants):
            return result, result.find_record(id_prefix)
    return results[0], results[0].find_record(id_prefix)


def require_named_mutants(record: GateRecord, targets: Iterable[Target]) -> None:
    tested = {mutant.id for mutant in record.mutants}
    for target in targets:
        if isinstance(target, MutantTarget) and target.id not in tested and record.complete:
            remedy = f"Test its function with `mutagate run {record.name} --scope {target.part or '<name>'}`."
            raise MutagateError(Code.UNKNOWN_MUTANT, f"{target.id} no longer exists, as its line has changed. {remedy}")


def updated_result(port: Port, focused: GateRecord, *, strict: bool) -> GateRecord:
    """The latest result with the new verdicts in it. It keeps its digest, so nobody takes it for a fresh run."""
    old = RunStore(port.workspace).latest_result(port.name)
    if old is None or not focused.has_verdict:
        return focused
    restored = restore_mutants(port.checkout, old)
    mutants, plan = restored.mutants, plan_of(old)
    if restored.changed_files:
        mutants += [m for m in VerdictStore(port).mutants(with_stale=True) if m.file in restored.changed_files]
        plan = _without_changed_code(port, plan, restored.changed_files, mutants)
    new_targets = plan_of(focused).targets
    replaced = {mutant.edit_key for mutant in Selection(port.checkout, new_targets).select(mutants)}
    mutants = [mutant for mutant in mutants if mutant.edit_key not in replaced]
    mutants += restore_mutants(port.checkout, focused).mutants
    if plan.extent is Extent.TARGETS:
        plan = structs.replace(plan, targets=tuple(dict.fromkeys([*plan.targets, *new_targets])))
    result = ToolResult(mutants, old.left_out, old.notes, old.tool_version)
    record = gate_record(port, plan, result, read_allowlist(port), strict=strict)
    if old.code_digest != focused.code_digest:
        record.advice.append("Only some mutants have been tested since the code changed. `mutagate run` does the rest.")
    return structs.replace(record, code_digest=old.code_digest, notes=list(dict.fromkeys(record.notes)))


def _without_changed_code(port: Port, plan: RunPlan, changed_files: list[str], mutants: list[Mutant]) -> RunPlan:
    """Of a changed file, only the functions whose mutants are still known."""
    selection = plan.selection(port, tool_of(port).sources.files(port) or {mutant.file for mutant in mutants})
    targets = [target for target in selection.targets if target.file not in changed_files]
    for mutant in selection.select(mutant for mutant in mutants if mutant.file in changed_files):
        targets.append(PartTarget(mutant.file, port.checkout[mutant.file].part_at(mutant.start)))
    return structs.replace(plan, extent=Extent.TARGETS, targets=tuple(dict.fromkeys(targets)))


def _targets_of_mutant(port: Port, mutant: MutantRecord) -> list[Target]:
    source = port.checkout[mutant.file]
    if mutant.status == "unmutated":
        return targets_of_scope(source, mutant.scope)
    parts = {source.part_at(region.body[0]) for region in source.scopes.get(mutant.scope, [])}
    return [MutantTarget(mutant.file, parts.pop() if mutant.scope and parts else REST, mutant.id)]


def _targets_of_scopes(ports: list[Port], pattern: str) -> list[tuple[Port, Target]]:
    found = []
    for port in ports:
        sources = PortSources(port, []).all_sources()
        names = scopes_named(pattern, {name for source in sources for name in source.scopes})
        for source in sources:
            for name in sorted(names.intersection(source.scopes)):
                for region in source.scopes[name]:
                    found.append((port, PartTarget(source.file, source.part_at(region.start))))
    if not found:
        raise MutagateError(
            Code.BAD_ARGUMENT, f"--scope: no function or type `{pattern}` in the perimeter. Check the name."
        )
    return list(found)
