"""What a branch does that may let its gates pass with less tested. It is for the reviewer, and decides nothing."""

import contextlib

from mutagate.adapters.detection import is_auxiliary
from mutagate.mutation.outside_sources import sources_outside
from mutagate.mutation.weakenings.entries import added_entries
from mutagate.mutation.weakenings.settings import config_changes, gate_file_changes, removed_gates
from mutagate.mutation.weakenings.sources import SourceChanges
from mutagate.project.port import Port
from mutagate.project.workspace import Workspace
from mutagate.record.schema import GateRecord, Weakening
from mutagate.system.errors import MutagateError


def find_weakenings(workspace: Workspace, base: str, gates: list[GateRecord], ports: list[Port]) -> list[Weakening]:
    """`ports` are those of all the repository's mutation gates, whether or not they ran."""
    changes = workspace.git.changes(base)
    weakenings = list(removed_gates(workspace, base))
    for gate in gates:
        weakenings += gate_file_changes(workspace, base, gate)
    records = {gate.name: gate for gate in gates}
    changed = {change.path for change in changes}
    for port in (port for port in ports if port.name in records):
        for file in sorted(changed.intersection(sources_outside(port, ports))):
            if not any(map(is_auxiliary, port.entry_path(file).split("/")[:-1])):
                changed.remove(file)  # one of the gates that share a folder is enough to name it
                weakenings.append(Weakening(port.name, "left out", file, 1, "changes a source outside the perimeter"))
        weakenings += config_changes(port, base, changes)
        weakenings += SourceChanges(port, base, changes).weakenings(records[port.name])
        with contextlib.suppress(MutagateError):  # an allowlist that cannot be read is the gate's own error
            weakenings += added_entries(port, base, records[port.name])
    return weakenings
