"""How a tool's adapter says that the project's own tests are started."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SuiteLauncher:
    """How to run the project's own tests in a copy of the port. They run in its `workdir`."""

    default_command: list[str]  # empty if there is none. The gate's `test` replaces it
    env: Mapping[str, str] = field(default_factory=dict)
    find_order_dependent: Callable[[list[str], float, Mapping[str, str]], list[str]] | None = None
    """Given names of tests, a number of seconds and the copy's variables, those tests that fail when run alone."""
    hint_for_output: Callable[[str], str] = lambda _: ""
    """Given the output of a run that failed on unmutated code, a sentence on what to add to the gate file."""
