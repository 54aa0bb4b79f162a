"""The differences between ports that a team has recorded, with a reason."""

import re
from typing import Any

from mutagate.inputs.slots import is_number, slots_of
from mutagate.parity import json_checks
from mutagate.parity.config import KnownDifference, Scenario


def ports_known_to_differ(scenario: Scenario, value: Any, ports: list[str]) -> set[str]:
    """Those of `ports` whose decision for this input is not compared."""
    exempt: set[str] = set()
    for known in scenario.known:
        if _fits(known, value):
            exempt.update(known.ports or ports)
    return exempt.intersection(ports)


def _fits(known: KnownDifference, whole: Any) -> bool:
    """All the conditions that it gives have to hold."""
    values = [slot.value for slot in slots_of(whole)]
    if known.input is not None and not json_checks.equal(known.input, whole):
        return False
    texts = [value for value in values if isinstance(value, str)]
    if known.matches is not None and not any(re.search(known.matches, text) for text in texts):
        return False
    sizes = [abs(value) for value in values if is_number(value)]
    return known.numbers_beyond is None or max(sizes, default=0) > known.numbers_beyond
