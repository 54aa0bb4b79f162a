"""Choosing which of the kills that are about to be reused are tested again all the same."""

import itertools
from collections import defaultdict
from collections.abc import Iterable

from mutagate.core.mutant import Mutant
from mutagate.system.hashing import value_digest

AUDITED = "they were audited"


def audit_sample(mutants: Iterable[Mutant], size: int, seed: str) -> list[Mutant]:
    """One kill of each test before a second of any. It depends on nothing but the code and the seed."""
    by_killer: dict[tuple[str, ...], list[Mutant]] = defaultdict(list)
    for mutant in sorted(mutants, key=lambda mutant: value_digest([seed, mutant.edit_key])):
        if mutant.status == "killed" and mutant.check != "overturned":  # the tool would only be wrong again
            by_killer[mutant.killed_by[:1]].append(mutant)
    in_turns = itertools.chain.from_iterable(itertools.zip_longest(*by_killer.values()))
    return list(itertools.islice(filter(None, in_turns), size))
