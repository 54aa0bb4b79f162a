"""`doctor`: whether a gate could run here. It installs and changes nothing."""

import shlex
import shutil
from pathlib import Path

from mutagate.actions.load import load_gate, port_of
from mutagate.adapters import tool_of
from mutagate.adapters.base import Job
from mutagate.allowlist.reader import read_allowlist
from mutagate.parity.config import ParityGate, load_scenarios
from mutagate.project.gate_file import expand
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.system.errors import Code, MutagateError, NotInstalledYet, NotRun
from mutagate.system.process.log import CommandLog
from mutagate.system.process.runner import Runner, program_not_found
from mutagate.system.progress import no_progress
from mutagate.system.tempdir import scratch_folder

_PROBE_SECONDS = 120


def examine_gate(workspace: Workspace, name: str) -> str:
    """What a run would have to work on. Raises the error that would stop it."""
    gate = load_gate(workspace, name)
    if isinstance(gate, ParityGate):
        return _examine_parity(workspace, gate)
    return _examine_port(port_of(workspace, name, gate))


def _examine_port(port: Port) -> str:
    entries = len(read_allowlist(port).entries)
    port.check_patterns()
    gate = port.gate
    with scratch_folder() as scratch, Runner(CommandLog(scratch), port.env, _PROBE_SECONDS) as runner:
        try:
            adapter = tool_of(port).open(Job(port, runner, scratch, None, no_progress))
        except NotInstalledYet as error:
            return str(error)
        except NotRun as error:
            if not gate.setup:
                raise
            setup = " && ".join(map(shlex.join, gate.setup))
            raise NotRun(
                error.code, f"{error}\nA run first does the gate's set-up: cd {port.path} && {setup}"
            ) from None
        if gate.setup:
            _require_program(port.argv(gate.setup[0])[0], port.folder, runner.env.get("PATH"))
        elif gate.command:
            _require_program(port.argv(gate.command)[0], port.workdir, runner.env.get("PATH"))
        sources = sum(map(port.covers, adapter.mutable_files()))
    if not sources:
        message = "the tool would mutate no file of the perimeter. Check `path`, `mutate` and the tool's own config."
        raise MutagateError(Code.NOTHING_TESTED, message)
    tool = f"{gate.tool} {adapter.toolchain.version or ''}".strip()
    return f"{tool}, {sources} files to mutate, {entries} entries"


def _examine_parity(workspace: Workspace, gate: ParityGate) -> str:
    scenarios = load_scenarios(workspace.root, gate)
    for config in gate.ports.values():
        first_command = (*config.setup, *config.build, config.driver)[0]
        if not config.optional:
            _require_program(expand(first_command[0], workspace.root), workspace.root / config.path, None)
    return f"{len(scenarios)} scenarios, {len(gate.ports)} ports"


def _require_program(program: str, folder: Path, search_path: str | None) -> None:
    command = folder / program if "/" in program else program
    if not shutil.which(command, path=search_path):
        raise program_not_found(program)
