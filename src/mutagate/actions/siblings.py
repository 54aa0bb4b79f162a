"""The siblings of a stored result's survivors, with the other ports' results and allowlists as they are now."""

import contextlib
from functools import cached_property

from mutagate.actions.load import load_port
from mutagate.actions.stored_result import StoredResult
from mutagate.core.identity import IdentifiedMutant
from mutagate.record.schema import Sibling
from mutagate.record.siblings import PortResult, find_siblings
from mutagate.system.errors import MutagateError


class Siblings:
    """Since the run, the other ports may have been run, challenged or reviewed."""

    def __init__(self, result: StoredResult) -> None:
        self._result = result
        self.other_results: dict[str, StoredResult] = {}
        workspace = result.port.workspace
        for name in workspace.gate_names():
            with contextlib.suppress(MutagateError):  # such as a parity gate; siblings are only evidence
                if name != result.port.name and (other := StoredResult(load_port(workspace, name))).exists:
                    self.other_results[name] = other

    def of(self, mutant_id: str) -> tuple[Sibling, ...]:
        return tuple(self._by_mutant.get(mutant_id, ()))

    def surviving(self, mutants: list[IdentifiedMutant]) -> dict[StoredResult, list[IdentifiedMutant]]:
        """Those siblings of these mutants that still need an entry."""
        wanted = {(sibling.gate, sibling.id) for mutant in mutants for sibling in self.of(mutant.id)}
        surviving = {}
        for name, other in self.other_results.items():
            if survivors := [survivor for survivor in other.assess().survivors if (name, survivor.id) in wanted]:
                surviving[other] = survivors
        return surviving

    @cached_property
    def _by_mutant(self) -> dict[str, list[Sibling]]:
        others = []
        for other in self.other_results.values():
            with contextlib.suppress(MutagateError):
                used = [result.match for result in other.assess().entry_results if result.state == "used"]
                entries = {match.mutant.id: match.entry for match in used if match.mutant}
                others.append(PortResult(other.record, entries))
        return find_siblings(self._result.record, others, self._result.port.workspace)
