"""What a run of any gate is asked to do, and where it reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mutagate.project.gate_file import BaseGate, expand_env
from mutagate.project.selection import Target
from mutagate.system.process.log import CommandLog
from mutagate.system.process.runner import Runner
from mutagate.system.progress import Progress


@dataclass(frozen=True)
class Exploration:
    """The flags for a search among generated inputs."""

    seconds: float
    seed: int
    add_to_corpus: bool


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The flags of `mutagate run`."""

    since: str | None = None  # the merge base
    only: tuple[str, ...] = ()
    focus: Mapping[str, tuple[Target, ...]] | None = None  # for each gate, what --mutant, --scope or --survivors names
    shard: tuple[int, int] | None = None
    work_plan: Path | None = None
    use_cache: bool = True
    repeat: int = 1
    strict: bool = False
    explain: bool = False
    max_time: float | None = None
    timeout: float | None = None
    workers: int | None = None
    ports: tuple[str, ...] = ()  # these three for a parity gate
    record_decisions: bool = False
    exploration: Exploration | None = None

    @property
    def may_reuse(self) -> bool:
        return self.use_cache and self.repeat == 1 and self.focus is None


@dataclass(frozen=True)
class RunContext:
    """The options, the log and the progress display of one gate's run."""

    options: RunOptions
    log: CommandLog
    progress: Progress

    def runner(self, gate: BaseGate, root: Path) -> Runner:
        return Runner(self.log, expand_env(gate.env, root), self.options.timeout or gate.timeout)
