"""What StrykerJS and Stryker.NET have in common."""

import re
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from mutagate.adapters import elements
from mutagate.adapters.base import Adapter
from mutagate.core.mutant import ToolResult
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port


class Stryker(Adapter[MutationGate]):
    config_names: ClassVar[tuple[str, ...]]
    """Those that the tool looks for, in its order."""

    @classmethod
    def parse(cls, port: Port, report: Path) -> ToolResult:
        return elements.read_report(port, report)

    @classmethod
    def spliced(cls, mutator: str, replacement: str) -> str:
        """A node is replaced, not text: `a && b` turned to `a || b` must stay one operand of `a && b && c`."""
        binds_differently = mutator.startswith(("Logical", "Bitwise")) and not re.search(r"[&|^?]=", replacement)
        return f"({replacement})" if binds_differently else replacement

    @cached_property
    def user_config(self) -> Path | None:
        usual = (self.port.workdir / name for name in self.config_names)
        return self.config_path or next(filter(Path.is_file, usual), None)
