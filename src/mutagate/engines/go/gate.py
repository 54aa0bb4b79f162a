"""The keys of a gate for `tool: go`."""

import typing

from mutagate.engines.go.protocol import Edition1Operator, Operator
from mutagate.project.gate_file import MutationGate


class GoGate(MutationGate, kw_only=True):
    """A gate for `tool: go`."""

    operators: list[Operator] | None = None
    isolate: bool = False
    importers: bool = True

    @property
    def enabled_operators(self) -> list[Operator]:
        if self.operators is not None:
            return self.operators
        return list(typing.get_args(Operator if self.has_edition_2 else Edition1Operator))
