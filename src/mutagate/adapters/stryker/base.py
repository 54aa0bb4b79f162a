"""What StrykerJS and Stryker.NET have in common."""

import re
from collections.abc import Iterable
from pathlib import Path

from mutagate.core.mutant import Mutant, replace_span
from mutagate.project.job import Job


def replace_node(text: str, mutant: Mutant) -> str:
    """A node is replaced, not text: `a && b` turned to `a || b` must stay one operand of `a && b && c`."""
    is_assignment = re.search(r"[&|^?]=", mutant.replacement)
    if mutant.mutator.startswith(("Logical", "Bitwise")) and not is_assignment:
        return replace_span(text, mutant, f"({mutant.replacement})")
    return replace_span(text, mutant)


def find_user_config(job: Job, usual_names: Iterable[str]) -> Path | None:
    """`usual_names` are those that the tool looks for, in its order."""
    if path := job.config_path():
        return path
    for name in usual_names:
        if (job.port.workdir / name).is_file():
            return job.port.workdir / name
    return None
