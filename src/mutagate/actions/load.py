"""Loading a gate of any kind by its name."""

import contextlib

from mutagate.adapters import TOOLS, generated_folders
from mutagate.parity.config import ParityGate
from mutagate.project.gate_file import BaseGate, MutationGate, read_gate
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.system.errors import Code, MutagateError

GATE_TYPES: dict[str, type[BaseGate]] = {name: tool.gate_type for name, tool in TOOLS.items()}
GATE_TYPES["parity"] = ParityGate


def load_gate(workspace: Workspace, name: str) -> BaseGate:
    workspace.gate_names([name])
    return read_gate(workspace.gate_path(name), workspace.root, GATE_TYPES)


def port_of(workspace: Workspace, name: str, gate: BaseGate) -> Port:
    if not isinstance(gate, MutationGate):
        message = f"{name} is a parity gate, which has no mutants and no allowlist. Name a mutation gate."
        raise MutagateError(Code.BAD_ARGUMENT, message)
    return Port(workspace, name, gate, generated_folders())


def load_port(workspace: Workspace, name: str) -> Port:
    return port_of(workspace, name, load_gate(workspace, name))


def load_ports(workspace: Workspace, names: list[str]) -> list[Port]:
    """The named gates' ports, or those of every mutation gate."""
    ports = []
    for name in workspace.gate_names(names):
        gate = load_gate(workspace, name)
        if names or isinstance(gate, MutationGate):
            ports.append(port_of(workspace, name, gate))
    return ports


def readable_ports(workspace: Workspace) -> list[Port]:
    """Those of all mutation gates. A gate file that cannot be read is its own gate's error."""
    ports = []
    for name in workspace.gate_names():
        with contextlib.suppress(MutagateError):
            ports += load_ports(workspace, [name])
    return ports
