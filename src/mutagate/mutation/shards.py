"""Splitting a gate into even parts that every machine computes alike."""

import heapq
import re

from mutagate.project.selection import REST, Parts, parts_of
from mutagate.source.file import Checkout, Source
from mutagate.source.languages import language_of
from mutagate.source.outline import blank

# Mutants are not known before the tool runs. Operators, calls and literals are where they will be.
_LIKELY_SITE = re.compile(r"""[-+*/%<>=!&|]+|\(|"[^"\n]*"|'[^'\n]*'|\b(?:\d+|and|or|not|if|case|return)\b""")
_BRANCH_WEIGHT = 4  # forced either way, negated, and emptied
_DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)


def shard_of(parts: Parts, checkout: Checkout, index: int, count: int) -> Parts:
    """Shard `index`, from 1, of `count`: the heaviest piece goes to the lightest shard, until none is left."""
    pieces = []
    for file, names in parts.items():
        if language_of(file) is None:
            pieces.append((-1, file, REST))
            continue
        source = checkout[file]
        bodies = _bodies(source)
        for name, spans in parts_of(source).items():
            if names is None or name in names:
                pieces.append((-1 - sum(_weight(bodies[start:end]) for start, end in spans), file, name))
    loads = [(0, shard) for shard in range(1, min(count, len(pieces)) + 1)]
    mine: dict[str, list[str]] = {}
    for negated_weight, file, name in sorted(pieces):
        load, shard = loads[0]
        heapq.heapreplace(loads, (load - negated_weight, shard))
        if shard == index:
            mine.setdefault(file, []).append(name)
    return {file: sorted(names) for file, names in sorted(mine.items())}


def _bodies(source: Source) -> str:
    """The code with all but the bodies of functions and variables blanked: types and signatures hold no mutants."""
    gaps, done = [found.span() for found in _DOCSTRING.finditer(source.code)], 0
    for start, end in sorted(region.body for region in source.outline.regions if region.kind != "type"):
        gaps += [(done, start)] if start > done else []
        done = max(done, end)
    return blank(source.code, [*gaps, (done, len(source.code))])


def _weight(code: str) -> int:
    return sum(_BRANCH_WEIGHT if site in ("if", "case") else 1 for site in _LIKELY_SITE.findall(code))
