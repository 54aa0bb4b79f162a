"""One adapter for each mutation tool. docs/adding-a-tool.md says how to write another.

Private: it may change in any release.
"""

from mutagate.adapters import cargo_mutants, generic, pit
from mutagate.adapters.base import ToolSpec
from mutagate.adapters.dotnet import adapter as dotnet
from mutagate.adapters.go import adapter as go_engine
from mutagate.adapters.go import gremlins
from mutagate.adapters.mutmut import spec as mutmut
from mutagate.adapters.stryker import js
from mutagate.project.port import Port
from mutagate.project.walk import GENERATED_BY_ANY_TOOL, GeneratedFolders

TOOLS: dict[str, ToolSpec] = {
    "go": go_engine.SPEC,
    "mutmut": mutmut.SPEC,
    "strykerjs": js.SPEC,
    "stryker-net": dotnet.SPEC,
    "gremlins": gremlins.SPEC,
    "cargo-mutants": cargo_mutants.SPEC,
    "pit": pit.SPEC,
    "report": generic.SPEC,
}


def tool_of(port: Port) -> ToolSpec:
    return TOOLS[port.gate.tool]


def runner_name(port: Port) -> str:
    """Who runs the mutants, for messages. `tool: mutmut` may use mutmut for no more than listing them."""
    return "mutagate's engine" if tool_of(port).abilities(port.gate).uses_lab else port.gate.tool


def generated_folders() -> GeneratedFolders:
    """Those of all tools, since one port's folder may hold another port."""
    generated = GENERATED_BY_ANY_TOOL
    for tool in TOOLS.values():
        generated = generated.plus(tool.generated)
    return generated
