"""The stages of a parity gate: play every scenario, then judge the cells."""

from collections import Counter

from msgspec import structs

from mutagate.parity.config import ParityGate, ScenarioFile, load_scenarios
from mutagate.parity.player import ScenarioPlayer
from mutagate.parity.source_state import parity_digest
from mutagate.project.run_context import RunContext, RunOptions
from mutagate.project.workspace import Workspace
from mutagate.record.schema import Cell, Counts, GateRecord, Partial
from mutagate.record.shard_checks import checked_shards
from mutagate.system.errors import Code, MutagateError
from mutagate.system.text import pluralize


def run_parity(workspace: Workspace, name: str, gate: ParityGate, context: RunContext) -> GateRecord:
    options = context.options
    record = GateRecord(name=name)
    if options.shard:
        record.partial = Partial(shard=options.shard)
    record.code_digest = parity_digest(workspace, name, gate)
    if options.only or (options.shard and options.shard[0] > 1):
        return structs.replace(
            record, status="skipped", reason="a parity gate runs whole, in shard 1, and not with --only"
        )
    scenario_files = load_scenarios(workspace.root, gate)
    _check_options(options, gate, scenario_files)
    reference_errors = []
    with context.runner(gate, workspace.root) as runner:
        player = ScenarioPlayer(workspace, gate, runner, context)
        for done, file in enumerate(scenario_files, 1):
            result = player.play(file)
            record.cells += result.cells
            if result.reference_error and not file.scenario.informational:
                reference_errors.append(f"{file.name}: {result.reference_error}")
            context.progress("playing scenarios", done, len(scenario_files))
    if len(player.ports) < len(gate.ports):
        record.notes.append(f"Only these ports were run: {', '.join(player.ports)}.")
    if any(cell.kind == "generated" and cell.status == "failed" for cell in record.cells):
        record.advice.append("--add-to-corpus keeps such inputs, and `known` records an intended difference.")
    if options.record_decisions or options.exploration:  # either may have written to a corpus
        record.code_digest = parity_digest(workspace, name, gate)
    record.counts = _counts(record.cells)
    record.complete = True
    if reference_errors:
        message = f"no verdict without the reference: {reference_errors[0]}"
        return record.with_error(MutagateError(Code.NO_REFERENCE, message))
    return _judged(record, strict=options.strict)


def _check_options(options: RunOptions, gate: ParityGate, scenario_files: list[ScenarioFile]) -> None:
    for port in options.ports:
        if port not in gate.ports:
            message = f"--ports: no port named `{port}`. The ports are: {', '.join(gate.ports)}."
            raise MutagateError(Code.BAD_ARGUMENT, message)
    if options.exploration and not any(file.scenario.kind == "corpus" for file in scenario_files):
        raise MutagateError(Code.BAD_ARGUMENT, "--explore derives its inputs from a corpus. Add a corpus scenario.")


def merge_parity(
    workspace: Workspace, name: str, gate: ParityGate, shards: list[GateRecord], *, strict: bool
) -> GateRecord:
    whole = structs.replace(checked_shards(name, shards, parity_digest(workspace, name, gate))[0], partial=None)
    if not whole.has_verdict:
        return whole
    return _judged(whole, strict=strict)


def _judged(record: GateRecord, *, strict: bool) -> GateRecord:
    gating = [cell for cell in record.cells if not cell.informational]
    errors = [cell for cell in gating if cell.status == "error"]
    if errors:
        first = errors[0]
        message = f"{pluralize(len(errors), 'cell')} ended in an error, first {first.scenario} in {first.label}"
        return record.with_error(MutagateError(Code.DRIVER_ERROR, message))
    if not any(cell.runs for cell in record.cells):
        return record.with_error(
            MutagateError(Code.NOTHING_TESTED, "no cell could run. Fix the errors that the cells show.")
        )
    if failed := sum(cell.status == "failed" for cell in gating):
        return structs.replace(record, status="failed", reason=f"{pluralize(failed, 'cell')} failed")
    not_run = sum(cell.status in ("unsupported", "not_run") and not cell.optional for cell in gating)
    if not_run and strict:
        return structs.replace(record, status="failed", reason=f"{pluralize(not_run, 'cell')} could not run (--strict)")
    return structs.replace(record, status="passed", reason=None)


def _counts(cells: list[Cell]) -> Counts:
    statuses = Counter(cell.status for cell in cells)
    return Counts(
        cells=len(cells),
        passed=statuses["passed"],
        failed=statuses["failed"],
        error=statuses["error"],
        unsupported=statuses["unsupported"],
        not_run=statuses["not_run"],
    )
