"""What a branch does that may let its gates pass with less tested. It is for the reviewer, and decides nothing."""

import contextlib

from mutagate.mutation.weakenings.entries import added_entries
from mutagate.mutation.weakenings.settings import config_changes, gate_file_changes, removed_gates
from mutagate.mutation.weakenings.sources import SourceChanges
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.record.schema import GateRecord, Weakening
from mutagate.system.errors import MutagateError


def find_weakenings(workspace: Workspace, base: str, gates: list[GateRecord], ports: list[Port]) -> list[Weakening]:
    """`ports` are those of the mutation gates among `gates`."""
    changes = workspace.git.changes(base)
    weakenings = list(removed_gates(workspace, base))
    for gate in gates:
        weakenings += gate_file_changes(workspace, base, gate)
    records = {gate.name: gate for gate in gates}
    for port in ports:
        weakenings += config_changes(port, base, changes)
        weakenings += SourceChanges(port, base, changes).weakenings(records[port.name])
        with contextlib.suppress(MutagateError):  # an allowlist that cannot be read is the gate's own error
            weakenings += added_entries(port, base, records[port.name])
    return weakenings
