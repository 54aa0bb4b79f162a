"""One adapter for each mutation tool. docs/adding-a-tool.md says how to write another."""

from typing import Any

from mutagate.adapters.base import Adapter
from mutagate.adapters.cargo_mutants import CargoMutants
from mutagate.adapters.generic import GenericReport
from mutagate.adapters.go import GoEngine
from mutagate.adapters.go.gremlins import Gremlins
from mutagate.adapters.mutmut import Mutmut
from mutagate.adapters.pit import Pit
from mutagate.adapters.stryker.dotnet import StrykerNet
from mutagate.adapters.stryker.js import StrykerJs

ADAPTERS: dict[str, type[Adapter[Any]]] = {
    "go": GoEngine,
    "mutmut": Mutmut,
    "strykerjs": StrykerJs,
    "stryker-net": StrykerNet,
    "gremlins": Gremlins,
    "cargo-mutants": CargoMutants,
    "pit": Pit,
    "report": GenericReport,
}
