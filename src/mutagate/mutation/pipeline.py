"""Running one mutation gate, or judging a report for it."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mutagate.adapters import ADAPTERS
from mutagate.adapters.base import Adapter, Job
from mutagate.allowlist.reader import Allowlist, read_allowlist
from mutagate.core.mutant import LeftOut, Progress, ToolResult
from mutagate.mutation import cache, repeat, since
from mutagate.mutation.cache import Tested
from mutagate.mutation.gate_result import conclude
from mutagate.mutation.shards import shard_of
from mutagate.mutation.source_state import check_unchanged, code_digest
from mutagate.project import sandbox
from mutagate.project.port import Port
from mutagate.project.selection import Parts, Selection
from mutagate.record.schema import GateRecord, Partial
from mutagate.system.errors import MutagateError
from mutagate.system.process.runner import Runner


class Options(NamedTuple):
    base: str | None = None  # the merge base, for --since
    only: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    cache: bool = True
    repeat: int = 1
    strict: bool = False
    timeout: float | None = None
    workers: int | None = None


def check_gate(record: GateRecord, port: Port, report: Path, *, strict: bool) -> None:
    allowlist = read_allowlist(port)
    check_patterns(port)
    if not report.exists():
        raise MutagateError(f"{report}: no such report. Check the path, and that the tool wrote one.")
    record.code_digest = code_digest(port)
    conclude(record, port, ADAPTERS[port.gate.tool].parse(port, report), allowlist, strict=strict)


class GateRun:
    def __init__(self, record: GateRecord, port: Port, options: Options, logs: Path, progress: Progress) -> None:
        self._record = record
        self._port = port
        self._options = options
        self._logs = logs
        self._progress = progress
        self._parts: Parts | None = None
        self._changed: list[str] = []

    def run(self) -> None:
        record, port, options = self._record, self._port, self._options
        allowlist = read_allowlist(port)
        if not port.gate.setup:  # or that may be what makes the files
            check_patterns(port)
        self._narrow(allowlist)
        if self._parts == {}:
            record.status, record.partial = "skipped", self._partial({}, narrowed=True)
            record.code_digest = code_digest(port) if options.shard else None
            record.reason = (
                f"nothing to test: {'no --only file is in' if options.only else 'no change bears on'} its perimeter"
            )
            return
        # Tools build in the port's folder, so two runs there would spoil each other.
        with port.workspace.lock(f"port {port.path}", lambda: self._progress("waiting for another run in this port")):
            port = self._fresh_port()
            digests = port.digests()
            record.code_digest = code_digest(port, digests)
            tested = self._reused(port, digests)
            record.reused, key = tested is not None, None
            if tested is None:
                tested, key = self._tested()
                port = self._fresh_port()
            record.partial = self._partial(tested.parts, narrowed=tested.narrowed)
            conclude(record, port, tested.findings, allowlist, strict=options.strict)
            if key and record.has_verdict:
                cache.save(port, key, tested)

    def _narrow(self, allowlist: Allowlist) -> None:
        base, only = self._options.base, self._options.only
        plan = since.plan(self._port, base, allowlist) if base else None
        if isinstance(plan, since.Everything):
            self._record.notes.append(f"Everything is tested, because {plan.why}.")
        elif plan:
            self._parts, self._changed = plan
        if only:
            self._parts = {
                file: self._parts[file] if self._parts else None
                for file in only
                if can_mutate(self._port, file) and (self._parts is None or file in self._parts)
            }
            self._changed = []

    def _partial(self, parts: Parts | None, *, narrowed: bool) -> Partial | None:
        options = self._options
        return (
            None
            if parts is None
            else Partial(options.base if narrowed else None, list(options.only), options.shard, parts)
        )

    def _fresh_port(self, root: Path | None = None) -> Port:
        return Port(self._port.workspace, self._port.name, self._port.gate, root)

    def _key(self, port: Port, digests: dict[str, str], fingerprint: object) -> str | None:
        if not self._options.cache or self._options.repeat > 1:
            return None
        return cache.key_for(port, digests, fingerprint, [self._parts, self._changed, self._options.shard])

    def _reused(self, port: Port, digests: dict[str, str]) -> Tested | None:
        """Asked before the set-up, which often takes longer than all the rest of an unchanged run."""
        if not self._options.cache or self._options.repeat > 1 or not any(port.workspace.state.glob("cache/*.json")):
            return None
        with contextlib.suppress(MutagateError), self._adapter(port) as adapter:
            return cache.load(port, self._key(port, digests, adapter.prepare().fingerprint))
        return None

    def _tested(self) -> tuple[Tested, str | None]:
        gate, workspace = self._port.gate, self._port.workspace
        with sandbox.copy_of(workspace) if gate.sandbox else contextlib.nullcontext() as root:
            port, home = self._fresh_port(root), self._fresh_port()
            with self._adapter(port) as adapter:
                for argv in gate.setup:
                    self._progress(f"setting up: {' '.join(argv)}")
                    adapter.runner.check(port.argv(argv), port.folder)
                check_patterns(port)
                adapter.install()
                toolchain = adapter.prepare()
                self._record.tool_version = toolchain.version
                before = home.digests()
                key = self._key(home, before, toolchain.fingerprint)
                if tested := cache.load(home, key):
                    self._record.reused = True
                    return tested, None
                tested = self._run_tool(adapter)
                tested.findings.tool_version = tested.findings.tool_version or toolchain.version
        check_unchanged(home, before)
        return tested, key

    def _run_tool(self, adapter: Adapter[Any]) -> Tested:
        port, parts, notes = adapter.port, self._parts, []
        mutable = set(adapter.mutable())
        if helper := next((file for file in self._changed if file not in mutable), None):
            parts, notes = None, [f"Everything is tested, because {helper} changed and the tool does not mutate it."]
        narrowed = parts is not None
        whole: Parts = dict.fromkeys(sorted(filter(port.covers, mutable)))
        wanted = whole if parts is None else {file: names for file, names in parts.items() if file in whole}
        if self._options.shard:
            parts = wanted = shard_of(wanted, port.checkout, *self._options.shard)
        selection = None if parts is None and len(whole) == len(mutable) else Selection(port.checkout, wanted)
        runs = []
        for _ in range(self._options.repeat if selection is None or wanted else 0):
            shutil.rmtree(adapter.job.scratch)  # so that no run finds the report of the one before
            adapter.job.scratch.mkdir()
            runs.append(adapter.run(selection))
        findings = repeat.combine(runs or [ToolResult()])
        findings.notes[:0] = notes
        unmutable = (file for file in adapter.source_files(port) if file not in mutable)
        findings.left_out += [LeftOut(file, None, "outside the tool's own configuration") for file in unmutable]
        return Tested(findings, parts, narrowed)

    @contextlib.contextmanager
    def _adapter(self, port: Port) -> Iterator[Adapter[Any]]:
        with (
            sandbox.scratch_folder() as scratch,
            Runner(self._logs, port.env, self._options.timeout or port.gate.timeout) as runner,
        ):
            self._record.commands = runner.commands
            yield ADAPTERS[port.gate.tool](Job(port, runner, scratch, self._options.workers, self._progress))


def can_mutate(port: Port, file: str) -> bool:
    adapter = ADAPTERS[port.gate.tool]
    return port.covers(file) and (not adapter.suffixes or file in adapter.source_files(port))


def check_patterns(port: Port) -> None:
    if unmatched := port.unmatched_patterns():
        raise MutagateError(
            f"{port.workspace.gate_path(port.name)}: the `mutate` pattern `{unmatched[0]}` matches no file. "
            f"Give it relative to {port.path}."
        )
