"""`doctor`: whether a gate would get to its first mutant here."""

import shlex
import shutil
from pathlib import Path

from mutagate.actions.load import load_gate, port_of, readable_ports
from mutagate.adapters import runner_name, tool_of
from mutagate.adapters.base import Adapter
from mutagate.allowlist.reader import read_allowlist
from mutagate.mutation.outside_sources import note_on_sources_outside
from mutagate.mutation.session import PortSession
from mutagate.mutation.verification.checker import CannotVerify
from mutagate.parity.cases.corpus import Corpus
from mutagate.parity.config import ParityGate, load_scenarios
from mutagate.project.gate_file import expand
from mutagate.project.port import Port
from mutagate.project.run_context import RunContext, RunOptions
from mutagate.project.workspace import Workspace, lock_folder
from mutagate.system.errors import Code, MutagateError, NotInstalledYet, NotRun
from mutagate.system.process.log import CommandLog
from mutagate.system.process.runner import program_not_found
from mutagate.system.progress import Progress
from mutagate.system.text import pluralize


def examine_gate(workspace: Workspace, name: str, progress: Progress) -> str:
    """What a run would have to work on. Raises the error that would stop it."""
    gate = load_gate(workspace, name)
    if isinstance(gate, ParityGate):
        return _examine_parity(workspace, gate)
    port = port_of(workspace, name, gate)
    summary = examine_port(port, progress, may_install=False)
    outside = note_on_sources_outside(port, readable_ports(workspace))
    return f"{summary}. {outside}" if outside else summary


def examine_port(port: Port, progress: Progress, *, may_install: bool) -> str:
    """Does what a run does before its first mutant."""
    entries = len(read_allowlist(port).entries)
    with lock_folder(port.workspace, port.path, progress):
        context = RunContext(RunOptions(), CommandLog(port.workspace.state_folder("doctor") / port.name), progress)
        with PortSession(port, context, may_install=may_install) as session:
            adapter = session.adapter if may_install else _installed_adapter(session)
            sources = sum(map(port.reread().covers, adapter.mutable_files()))
            if not sources:
                raise MutagateError(
                    Code.NOTHING_TESTED,
                    "the tool would mutate no file of the perimeter. Check `path`, `mutate` and the tool's own config.",
                )
            tests = "its tests pass"
            if isinstance(session.suite, CannotVerify):
                tests = f"its verdicts cannot be checked: {session.suite}"
            with session.explaining_a_red_baseline():
                tool_of(port).dry_run(session.job)
            tests = " ".join([f"{tests}.", *session.notes()]).rstrip(".")
    tool = f"{port.gate.tool} {adapter.toolchain.version or ''}".strip()
    if tool_of(port).abilities(port.gate).uses_lab:
        tool = f"{runner_name(port)}, with {tool}"
    return f"{tool}, {pluralize(sources, 'file')} to mutate, {entries} entries; {tests}"


def _installed_adapter(session: PortSession) -> Adapter:
    port, gate = session.port, session.port.gate
    try:
        adapter = session.adapter
    except NotRun as error:
        if not gate.setup or isinstance(error, NotInstalledYet):
            raise
        setup = " && ".join(map(shlex.join, gate.setup))
        raise NotRun(error.code, f"{error}\nA run first does the gate's set-up: cd {port.path} && {setup}") from None
    search_path = session.job.runner.env.get("PATH")
    if gate.setup:
        _require_program(port.argv(gate.setup[0])[0], port.folder, search_path)
    elif gate.command:
        _require_program(port.argv(gate.command)[0], port.workdir, search_path)
    return adapter


def _examine_parity(workspace: Workspace, gate: ParityGate) -> str:
    scenarios = load_scenarios(workspace.root, gate)
    cases = sum(len(Corpus(workspace.root, file).cases) for file in scenarios if file.scenario.kind == "corpus")
    for config in gate.ports.values():
        first_command = (*config.setup, *config.build, config.driver)[0]
        if not config.optional:
            _require_program(expand(first_command[0], workspace.root), workspace.root / config.path, None)
    return f"{len(scenarios)} scenarios, {cases} cases, {len(gate.ports)} ports"


def _require_program(program: str, folder: Path, search_path: str | None) -> None:
    command = folder / program if "/" in program else program
    if not shutil.which(command, path=search_path):
        raise program_not_found(program)
