"""The keys of a gate for `tool: mutmut`."""

from typing import Literal

from mutagate.project.gate_file import MutationGate


class MutmutGate(MutationGate, kw_only=True):
    """A gate for `tool: mutmut`."""

    runner: Literal["mutagate", "mutmut"] | None = None
    environment: Literal["project"] | None = None
    python: str | None = None
    requirements: list[str] | str | None = None


def uses_own_runner(gate: MutationGate) -> bool:
    assert isinstance(gate, MutmutGate)
    if gate.runner is None:
        return gate.has_edition_2
    return gate.runner == "mutagate"
