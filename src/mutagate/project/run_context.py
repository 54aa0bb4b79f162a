"""What a run of any gate is asked to do, and where it reports."""

from dataclasses import dataclass
from pathlib import Path

from mutagate.project.gate_file import BaseGate, expand_env
from mutagate.system.process.log import CommandLog
from mutagate.system.process.runner import Runner
from mutagate.system.progress import Progress


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The flags of `mutagate run`."""

    since: str | None = None  # the merge base
    only: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    use_cache: bool = True
    repeat: int = 1
    strict: bool = False
    timeout: float | None = None
    workers: int | None = None
    ports: tuple[str, ...] = ()  # these two for a parity gate
    record_decisions: bool = False


@dataclass(frozen=True)
class RunContext:
    """The options, the log and the progress display of one gate's run."""

    options: RunOptions
    log: CommandLog
    progress: Progress

    def runner(self, gate: BaseGate, root: Path) -> Runner:
        return Runner(self.log, expand_env(gate.env, root), self.options.timeout or gate.timeout)
