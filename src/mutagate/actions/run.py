"""`run`, `check` and `merge`: judging gates, and saving the result as a run."""

import contextlib
import math
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from mutagate.actions.focus import require_named_mutants, updated_result
from mutagate.actions.load import load_gate, load_port, port_of, readable_ports
from mutagate.core.mutant import UNDETECTED_VERDICTS
from mutagate.mutation.merge import merge_gate
from mutagate.mutation.pipeline import check_report, run_gate
from mutagate.mutation.planning import can_mutate
from mutagate.mutation.reuse.store_file import exported
from mutagate.mutation.weakenings import find_weakenings
from mutagate.mutation.work_plan import read_plan
from mutagate.parity.cases.weakenings import case_weakenings
from mutagate.parity.config import ParityGate
from mutagate.parity.pipeline import merge_parity, run_parity
from mutagate.project.gate_file import BaseGate, MutationGate
from mutagate.project.run_context import RunContext, RunOptions
from mutagate.project.workspace import Workspace
from mutagate.record.schema import GateRecord, RunRecord, Weakening, overall_status
from mutagate.record.shard_checks import shard_error
from mutagate.record.siblings import with_siblings
from mutagate.record.store import RunStore
from mutagate.render import html, markdown
from mutagate.system import files
from mutagate.system.clock import now
from mutagate.system.errors import Code, MutagateError, as_mutagate_error, internal_error
from mutagate.system.interrupts import TimeIsUp, time_limit
from mutagate.system.process.log import CommandLog
from mutagate.system.progress import PhaseClock, Progress

ProgressDisplay = Callable[[str], contextlib.AbstractContextManager[Progress]]
"""Opens the progress display for the gate of this name."""

JudgeGate = Callable[[str, BaseGate, CommandLog], GateRecord]


class SavedRun(NamedTuple):
    """A run record with its sources and its file."""

    record: RunRecord
    sources: Mapping[str, str]
    path: Path


def run_gates(workspace: Workspace, names: list[str], options: RunOptions, display: ProgressDisplay) -> SavedRun:
    deadline = time.monotonic() + (options.max_time or math.inf)
    focused: dict[str, GateRecord] = {}

    def run(name: str, gate: BaseGate, log: CommandLog) -> GateRecord:
        with display(name) as progress:
            clock = PhaseClock(progress)
            record = _run_until(deadline, workspace, name, gate, RunContext(options, log, clock))
            record = structs.replace(record, phases=clock.seconds())
        if options.focus is None:
            return record
        require_named_mutants(record, options.focus[name])
        focused[name] = record
        return updated_result(port_of(workspace, name, gate), record, strict=options.strict)

    saved = judge_and_save(workspace, names, run, lambda gates: _weakenings(workspace, options, gates))
    return _showing_only(focused, saved) if focused else saved


def _run_until(deadline: float, workspace: Workspace, name: str, gate: BaseGate, context: RunContext) -> GateRecord:
    try:
        with time_limit(deadline - time.monotonic()):
            if isinstance(gate, ParityGate):
                return run_parity(workspace, name, gate, context)
            record = run_gate(port_of(workspace, name, gate), context)
    except TimeIsUp:
        message = "--max-time is up, so there is no verdict. Run the gate again, or give it more time."
        record = GateRecord(name=name).with_error(MutagateError(Code.OUT_OF_TIME, message))
    if record.error_code == Code.OUT_OF_TIME and context.options.shard and isinstance(gate, MutationGate):
        record.store = exported(port_of(workspace, name, gate))
    return record


def _weakenings(workspace: Workspace, options: RunOptions, gates: list[GateRecord]) -> list[Weakening]:
    base = options.since
    if options.work_plan:
        with contextlib.suppress(MutagateError):  # each gate reports that itself
            base = read_plan(options.work_plan).since
    if base is None:
        return []
    if workspace.git.commit_of(base) is None:
        message = "unknown, as this clone lacks the merge base. Check out with the history"
        return [Weakening(gate.name, "gate file", gate.gate_file, 1, message) for gate in gates]
    weakenings = find_weakenings(workspace, base, gates, readable_ports(workspace))
    for record in gates:
        gate = load_gate(workspace, record.name) if record.tool == "parity" else None
        if isinstance(gate, ParityGate):
            weakenings += case_weakenings(workspace, base, record.name, gate)
    return weakenings


def _showing_only(focused: dict[str, GateRecord], saved: SavedRun) -> SavedRun:
    """What was saved is the whole updated result, but the answer to the command is about what it named."""
    gates = []
    for gate in saved.record.gates:
        own = focused.get(gate.name, gate)
        about = {
            key: getattr(gate, key)
            for key in ("tool", "informational", "path", "gate_file", "allowlist", "seconds", "commands")
        }
        gates.append(structs.replace(own, **about, entries=[entry for entry in own.entries if entry.mutant]))
    return saved._replace(record=structs.replace(saved.record, gates=gates, status=overall_status(gates)))


def check_gate(workspace: Workspace, name: str, report: Path, *, strict: bool) -> SavedRun:
    def check(name: str, gate: BaseGate, _: CommandLog) -> GateRecord:
        return check_report(port_of(workspace, name, gate), report, strict=strict)

    return judge_and_save(workspace, workspace.gate_names([name]), check)


def merge_runs(workspace: Workspace, runs: list[str], *, strict: bool) -> SavedRun:
    shards: dict[str, list[GateRecord]] = {}
    weakenings: dict[tuple[object, ...], Weakening] = {}
    for record in map(RunStore(workspace).read, runs):
        for weakening in record.weakenings:
            _keep_fullest(weakenings, weakening)
        for shard in record.gates:
            shards.setdefault(shard.name, []).append(shard)
    if not shards:
        raise shard_error("the records hold no gate. Give the report.json of each shard.")

    missing = [name for name in workspace.gate_names() if name not in shards]

    def merge(name: str, gate: BaseGate, _: CommandLog) -> GateRecord:
        if isinstance(gate, ParityGate):
            record = merge_parity(workspace, name, gate, shards[name], strict=strict)
        else:
            record = merge_gate(port_of(workspace, name, gate), shards[name], strict=strict)
        if missing and name == next(iter(shards)):
            record.advice.append(f"These gates are in none of the records, and are not judged: {', '.join(missing)}.")
        return record

    return judge_and_save(workspace, workspace.gate_names(list(shards)), merge, lambda _: list(weakenings.values()))


def _keep_fullest(kept: dict[tuple[object, ...], Weakening], weakening: Weakening) -> None:
    """Every shard lists an added entry, and the one that tested its mutant also knows the line."""
    key = (weakening.gate, weakening.file, weakening.line, weakening.kind == "entry" or weakening.message)
    if key not in kept or len(weakening.message) > len(kept[key].message):
        kept[key] = weakening


def load_run(workspace: Workspace, run: str | None) -> SavedRun:
    store = RunStore(workspace)
    record = store.read(run)
    return SavedRun(record, store.sources_of(record), store.path_of(run))


def resolve_only_file(workspace: Workspace, names: list[str], given: str) -> str:
    """A path from here, from the root or from a port. A typo must not pass as "nothing to test"."""
    ports = []
    for name in names:
        with contextlib.suppress(MutagateError):  # the gate reports that itself
            ports.append(load_port(workspace, name))
    for folder in (Path.cwd(), workspace.root, *(port.folder for port in ports)):
        file = files.within(workspace.root, folder / given.replace("\\", "/"))
        if file and any(file in port.files and can_mutate(port, file) for port in ports):
            return file
    for name in names:  # a gate file with an error in it is the likelier cause
        load_gate(workspace, name)
    message = f"--only: `{given}` is not a source file in the perimeter of {', '.join(names)}. Check the path."
    raise MutagateError(Code.BAD_ARGUMENT, message)


def judge_and_save(
    workspace: Workspace,
    names: list[str],
    judge_gate: JudgeGate,
    weakenings_of: Callable[[list[GateRecord]], list[Weakening]] = lambda _: [],
) -> SavedRun:
    store = RunStore(workspace)
    begun = store.begin()
    gates = []
    for name in names:
        log = CommandLog(store.folder / begun.run_id / "logs" / name)
        gates.append(_judge_one_gate(workspace, name, judge_gate, log))
    gates = _with_siblings(workspace, store, gates)
    record = structs.replace(begun, gates=gates, status=overall_status(gates), finished=now())
    record.weakenings = weakenings_of(gates)
    sources = store.sources_of(record)
    pages = {"report.md": markdown.render(record, sources).encode(), "report.html": html.encoded_page(record, sources)}
    return SavedRun(record, sources, store.finish(record, sources, pages))


def _judge_one_gate(workspace: Workspace, name: str, judge_gate: JudgeGate, log: CommandLog) -> GateRecord:
    """One gate's error never stops the others."""
    started = time.monotonic()
    about: dict[str, object] = {}  # the fields that come from the gate file, as far as it can be read
    try:
        about["gate_file"] = workspace.relative(workspace.gate_path(name))
        gate = load_gate(workspace, name)
        about.update(tool=gate.tool, informational=gate.informational)
        if isinstance(gate, MutationGate):
            about["path"] = files.within(workspace.root, workspace.root / gate.path)
            about["allowlist"] = workspace.relative(workspace.allowlist_path(name))
        record = judge_gate(name, gate, log)
    except (MutagateError, OSError) as error:
        record = GateRecord(name=name).with_error(as_mutagate_error(error))
        record.reason = (record.reason or "").replace(f"{workspace.root}/", "")
    except Exception as error:
        record = GateRecord(name=name).with_error(
            internal_error(error, log.write("traceback.log", traceback.format_exc()))
        )
    return structs.replace(
        record,
        **about,
        tool_version=record.tool_version or log.tool_version,
        commands=record.commands + log.commands,
        seconds=round(time.monotonic() - started, 3),
    )


def _with_siblings(workspace: Workspace, store: RunStore, gates: list[GateRecord]) -> list[GateRecord]:
    """Siblings come from this run, and from the latest results of the gates that it did not run."""
    if not any(map(_has_undetected_mutants, gates)):
        return gates
    results = [gate for gate in gates if gate.has_verdict]
    for name in sorted(set(workspace.gate_names()) - {gate.name for gate in gates}):
        with contextlib.suppress(MutagateError):  # siblings are only evidence
            if result := store.latest_result(name):
                results.append(result)
    return [with_siblings(gate, results, workspace) if gate.has_verdict else gate for gate in gates]


def _has_undetected_mutants(gate: GateRecord) -> bool:
    return gate.has_verdict and any(mutant.verdict in UNDETECTED_VERDICTS for mutant in gate.mutants)
