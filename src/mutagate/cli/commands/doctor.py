"""`doctor`: whether each gate could run here, and what mends it if not. It installs and changes nothing."""

import shlex
import shutil
from argparse import Namespace
from pathlib import Path

from mutagate.actions.load import load_gate
from mutagate.adapters import ADAPTERS
from mutagate.adapters.base import Job
from mutagate.allowlist.reader import read_allowlist
from mutagate.cli.terminal import Terminal
from mutagate.mutation.pipeline import check_patterns
from mutagate.parity.config import ParityGate, load_scenarios
from mutagate.project import sandbox
from mutagate.project.gate_file import MutationGate, expand
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.render.text import quoted
from mutagate.system.errors import MutagateError, NotInstalledYet, NotRun, explain
from mutagate.system.process.runner import Runner


def doctor(args: Namespace, terminal: Terminal) -> int:
    workspace, healthy = Workspace.find(), True
    for name in workspace.gate_names(args.gates):
        try:
            gate = load_gate(workspace, name)
            said = _parity(workspace, gate) if isinstance(gate, ParityGate) else ""
            said = _mutation(Port(workspace, name, gate)) if isinstance(gate, MutationGate) else said
            terminal.say((f"{name}: ", "bold"), ("ok", "green"), f", {said}")
        except (MutagateError, OSError) as error:
            terminal.show(quoted(f"{name}: {explain(error)}", "", "red"))
            healthy = False
    if workspace.git.problem:
        terminal.say(f"Without git there is no --since, and no following of renames: {workspace.git.problem}.")
    return 0 if healthy else 2


def _mutation(port: Port) -> str:
    entries = len(read_allowlist(port).entries)
    check_patterns(port)
    with sandbox.scratch_folder() as scratch, Runner(scratch, port.env, 120) as runner:
        adapter = ADAPTERS[port.gate.tool](Job(port, runner, scratch, None, lambda *_, **__: None))
        programs = [(argv[0], port.folder) for argv in port.gate.setup[:1]]
        programs += [(word, port.workdir) for word in port.gate.command[:1] if not port.gate.setup]
        try:
            version = adapter.prepare().version
        except NotInstalledYet as error:
            return str(error)
        except NotRun as error:
            setup = " && ".join(map(shlex.join, port.gate.setup))
            raise NotRun(
                f"{error}\nA run first does the gate's set-up: cd {port.path} && {setup}" if setup else str(error)
            ) from None
        for program, folder in programs:
            _require(expand(program, port.root), folder, runner.env.get("PATH"))
        sources = sum(map(port.covers, adapter.mutable()))
    if not sources:
        raise MutagateError(
            "the tool would mutate no file of the perimeter. Check `path`, `mutate` and the tool's own config."
        )
    return f"{port.gate.tool}{f' {version}' if version else ''}, {sources} files to mutate, {entries} entries"


def _parity(workspace: Workspace, gate: ParityGate) -> str:
    scenarios = load_scenarios(workspace.root, gate)
    for config in gate.ports.values():
        first = (*config.setup, *config.build, config.driver)[0]
        if not config.optional:
            _require(expand(first[0], workspace.root), workspace.root / config.path, None)
    return f"{len(scenarios)} scenarios, {len(gate.ports)} ports"


def _require(program: str, folder: Path, path: str | None) -> None:
    if not shutil.which(folder / program if "/" in program else program, path=path):
        raise NotRun(f"`{program}` was not found. Install it, or put it on PATH.")
