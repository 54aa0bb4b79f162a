"""`run`, `check`, `merge` and `report`: the commands that make or show a run record."""

import contextlib
import os
import time
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from mutagate.actions.load import load_gate, load_port
from mutagate.cli.terminal import Terminal
from mutagate.mutation.merge import merge_gate, ordered_shards
from mutagate.mutation.pipeline import GateRun, Options, can_mutate, check_gate
from mutagate.parity.config import ParityGate
from mutagate.parity.pipeline import ParityOptions, ParityRun
from mutagate.project.gate_file import BaseGate, MutationGate, expand
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.record import store
from mutagate.record.schema import GateRecord, Partial, RunRecord, overall_status
from mutagate.record.siblings import add_siblings
from mutagate.record.store import RunStore
from mutagate.render import github, html, markdown, text
from mutagate.render.formats import FORMATS
from mutagate.render.labels import Sources
from mutagate.source.file import Checkout
from mutagate.system import files
from mutagate.system.errors import MutagateError, explain
from mutagate.system.process.runner import Runner

Step = Callable[[GateRecord, BaseGate, Path], GateRecord | None]
"""Fills in a gate's record, or gives another in its place. It is given the folder for the gate's logs."""


def run(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find(args.output_dir)
    names = workspace.gate_names(args.gates)
    options = Options(
        base=workspace.git.merge_base(args.since) if args.since is not None else None,
        only=tuple(sorted({_only_file(workspace, names, name) for name in args.only})),
        shard=args.shard,
        cache=not args.no_cache,
        repeat=args.repeat,
        strict=args.strict,
        timeout=args.timeout,
        workers=args.jobs,
    )

    def step(record: GateRecord, gate: BaseGate, logs: Path) -> None:
        with terminal.progress(record.name) as progress:
            if isinstance(gate, MutationGate):
                GateRun(record, Port(workspace, record.name, gate), options, logs, progress).run()
            elif isinstance(gate, ParityGate):
                record.partial = Partial(shard=options.shard) if options.shard else None
                if options.only or (options.shard and options.shard[0] > 1):
                    record.status, record.reason = (
                        "skipped",
                        "a parity gate runs whole, in shard 1, and not with --only",
                    )
                    return
                env = {name: expand(value, workspace.root) for name, value in gate.env.items()}
                with Runner(logs, env, options.timeout or gate.timeout) as runner:
                    record.commands = runner.commands
                    ParityRun(
                        workspace, gate, ParityOptions(args.ports, args.record, args.strict), runner, progress
                    ).run(record)

    return _conduct(workspace, names, step, args.format, terminal)


def check(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find(args.output_dir)

    def step(record: GateRecord, gate: BaseGate, logs: Path) -> None:
        check_gate(record, load_port(workspace, record.name), args.report, strict=args.strict)

    return _conduct(workspace, workspace.gate_names([args.gate]), step, args.format, terminal)


def merge(args: Namespace, terminal: Terminal) -> int:
    workspace = Workspace.find(args.output_dir)
    shards: dict[str, list[GateRecord]] = {}
    for name in args.records:
        for gate in store.read_record(RunStore(workspace).path_of(name)).gates:
            shards.setdefault(gate.name, []).append(gate)
    if not shards:
        raise MutagateError("the records hold no gate. Give the report.json of each shard.")

    def step(record: GateRecord, gate: BaseGate, logs: Path) -> GateRecord | None:
        if isinstance(gate, MutationGate):
            merge_gate(record, Port(workspace, record.name, gate), shards[record.name], strict=args.strict)
            return None
        whole = ordered_shards(record.name, shards[record.name])[0]
        whole.partial = None
        return whole

    return _conduct(workspace, workspace.gate_names(list(shards)), step, args.format, terminal)


def report(args: Namespace, terminal: Terminal) -> int:
    results = RunStore(Workspace.find(args.output_dir))
    path = results.path_of(args.run or args.record)
    record = store.read_record(path)
    _print(record, results.sources_of(record), args.format, path, terminal)
    return 0


def _conduct(workspace: Workspace, names: list[str], step: Step, output_format: str, terminal: Terminal) -> int:
    results = RunStore(workspace)
    record = results.begin()
    folder = results.folder / record.run_id
    record.gates = [_attempt(workspace, name, step, folder / "logs" / name) for name in names]
    record.status, record.finished = overall_status(record.gates), store.now()
    checkout = Checkout(workspace.root)
    judged = [gate for gate in record.gates if gate.has_verdict]
    if any(mutant.before for gate in judged for mutant in gate.mutants):
        add_siblings(judged, _other_results(workspace, results, names), checkout)
    sources = results.sources_of(record)
    results.finish(
        record, sources, {"report.md": markdown.render(record, sources), "report.html": html.render(record, sources)}
    )
    _print(record, sources, output_format, folder / "report.json", terminal)
    if os.environ.get("GITHUB_ACTIONS") == "true" and output_format != "github":
        terminal.write(github.render(record, sources), aside=output_format != "text")
        _add_job_summary(record, sources)
    return record.exit_code


def _attempt(workspace: Workspace, name: str, step: Step, logs: Path) -> GateRecord:
    """One gate's error never stops the others."""
    record, started = GateRecord(name=name), time.monotonic()
    try:
        record.gate_file = workspace.relative(workspace.gate_path(name))
        gate = load_gate(workspace, name)
        record.tool, record.informational = gate.tool, gate.informational
        if isinstance(gate, MutationGate):
            record.path = files.within(workspace.root, workspace.root / gate.path)
            record.allowlist = workspace.relative(workspace.allowlist_path(name))
        record = step(record, gate, logs) or record
    except (MutagateError, OSError) as error:
        record.status = error.status if isinstance(error, MutagateError) else "error"
        record.reason = files.well_formed(explain(error).replace(f"{workspace.root}/", ""))
    except Exception as error:
        logs.mkdir(parents=True, exist_ok=True)
        (logs / "traceback.log").write_text(traceback.format_exc(), "utf-8", "replace")
        record.status = "error"
        record.reason = f"a bug in mutagate ({type(error).__name__}). Please report it, with {logs / 'traceback.log'}."
    record.seconds = round(time.monotonic() - started, 3)
    return record


def _other_results(workspace: Workspace, results: RunStore, names: list[str]) -> Iterator[GateRecord]:
    for name in workspace.gate_names():
        with contextlib.suppress(MutagateError):  # siblings are only evidence
            if name not in names and (result := results.latest_result(name)):
                yield result


def _print(record: RunRecord, sources: Sources, output_format: str, path: Path, terminal: Terminal) -> None:
    if output_format == "text":
        terminal.show(text.render(record, os.path.relpath(path)))
        return
    for gate in record.gates:
        if not gate.has_verdict:
            terminal.warn(f"{gate.name}: {gate.status}: {gate.reason}")
    terminal.write(FORMATS[output_format](record, sources))
    if output_format == "github":
        _add_job_summary(record, sources)


def _add_job_summary(record: RunRecord, sources: Sources) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8") as summary:
            summary.write(markdown.render(record, sources, markdown.MOST_BYTES - summary.tell()) + "\n")


def _only_file(workspace: Workspace, names: list[str], given: str) -> str:
    """A path from here, from the root or from a port. A typo must not pass as "nothing to test"."""
    ports = []
    for name in names:
        with contextlib.suppress(MutagateError):  # the gate reports that itself
            ports.append(load_port(workspace, name))
    for folder in (Path.cwd(), workspace.root, *(port.folder for port in ports)):
        file = files.within(workspace.root, folder / given.replace("\\", "/"))
        if file and any(file in port.files and can_mutate(port, file) for port in ports):
            return file
    raise MutagateError(f"--only: `{given}` is no source file in the perimeter of {', '.join(names)}. Check the path.")
