"""All that a tool or an engine is given for one run."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from mutagate.project.copies.workplaces import PrivateCopies
from mutagate.project.port import Port
from mutagate.system.errors import Code, MutagateError, NotRun, Unsupported
from mutagate.system.process.posix import available_cpus
from mutagate.system.process.runner import Runner
from mutagate.system.progress import Progress


@dataclass(frozen=True)
class Job:
    """A port, with the means to run commands for it."""

    port: Port
    runner: Runner
    scratch: Path  # an empty folder outside the repository, removed afterwards
    cache: Path  # the same, for what all jobs of a run may share
    workers: int | None  # None leaves it to the tool
    progress: Progress
    copies: PrivateCopies

    @property
    def worker_count(self) -> int:
        return self.workers or available_cpus()

    @property
    def args(self) -> list[str]:
        return self.port.argv(self.port.gate.args)

    def command(self, *default: str) -> list[str]:
        return self.port.argv(self.port.gate.command or default)

    def config_path(self) -> Path | None:
        if not self.port.gate.config:
            return None
        path = self.port.workdir / self.port.gate.config
        if not path.is_file():
            raise MutagateError(Code.FILE_NOT_FOUND, f"{path}: no such file. Give `config` relative to `workdir`.")
        return path

    def probe(self, argv: Sequence[str], remedy: str) -> str:
        """The output of a quick command that fails only where something is not installed."""
        try:
            outcome = self.runner.capture(argv, self.port.workdir)
        except NotRun:
            raise NotRun(Code.TOOL_MISSING, f"`{argv[0]}` was not found. {remedy}") from None
        shown = " ".join(argv[:3])
        if outcome.stopped:
            message = f"`{shown}` was stopped after {self.runner.timeout:g} s. Raise `timeout`."
            raise MutagateError(Code.COMMAND_TIMEOUT, message)
        if outcome.exit_code:
            message = f"`{shown}` exited with {outcome.exit_code}. {remedy}\n{self.runner.excerpt(outcome.output)}"
            raise NotRun(Code.TOOL_MISSING, message.strip())
        return outcome.stdout or outcome.stderr

    def refuse_args(self, flags: Collection[str], why: str) -> None:
        gate = self.port.gate
        for word in (*gate.command[1:], *gate.args):
            flag = re.split("[=:]", word)[0]
            if flag in flags:
                raise Unsupported(Code.UNSUPPORTED_OPTION, f"`{flag}` {why}. Remove it from the gate file.")
