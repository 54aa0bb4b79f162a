"""Loading a gate of any kind by its name."""

from mutagate.adapters import ADAPTERS
from mutagate.parity.config import ParityGate
from mutagate.project.gate_file import BaseGate, MutationGate, read_gate
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.system.errors import MutagateError

GATE_TYPES: dict[str, type[BaseGate]] = {
    **{tool: adapter.gate_type for tool, adapter in ADAPTERS.items()},
    "parity": ParityGate,
}


def load_gate(workspace: Workspace, name: str) -> BaseGate:
    workspace.gate_names([name])
    return read_gate(workspace.gate_path(name), workspace.root, GATE_TYPES)


def load_port(workspace: Workspace, name: str) -> Port:
    gate = load_gate(workspace, name)
    if not isinstance(gate, MutationGate):
        raise MutagateError(f"{name} is a parity gate, which has no mutants and no allowlist. Name a mutation gate.")
    return Port(workspace, name, gate)


def load_ports(workspace: Workspace, names: list[str]) -> list[Port]:
    """The named gates' ports, or those of every mutation gate."""
    if names:
        return [load_port(workspace, name) for name in workspace.gate_names(names)]
    gates = {name: load_gate(workspace, name) for name in workspace.gate_names()}
    return [Port(workspace, name, gate) for name, gate in gates.items() if isinstance(gate, MutationGate)]
