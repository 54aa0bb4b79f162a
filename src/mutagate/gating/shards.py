"""Splitting a gate into even parts that every machine computes alike."""

import heapq
import re

from mutagate.selection import REST, Parts, parts_of
from mutagate.source.file import Checkout
from mutagate.source.languages import language_of

# Mutants are not known before the tool runs. Operators, calls and literals are where they will be.
_LIKELY_SITE = re.compile(r"""[-+*/%<>=!&|]+|\(|"[^"\n]*"|'[^'\n]*'|\b(?:\d+|and|or|not|if|return)\b""")
_DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)


def shard_of(parts: Parts, checkout: Checkout, index: int, count: int) -> Parts:
    """Shard `index`, from 1, of `count`: the heaviest piece goes to the lightest shard, until none is left."""
    pieces = []
    for file, names in parts.items():
        if language_of(file) is None:
            pieces.append((-1, file, REST))
            continue
        source = checkout[file]
        for name, spans in parts_of(source).items():
            if names is None or name in names:
                code = _DOCSTRING.sub("", "".join(source.code[start:end] for start, end in spans))
                pieces.append((-1 - len(_LIKELY_SITE.findall(code)), file, name))
    loads = [(0, shard) for shard in range(1, min(count, len(pieces)) + 1)]
    mine: dict[str, list[str]] = {}
    for negated_weight, file, name in sorted(pieces):
        load, shard = loads[0]
        heapq.heapreplace(loads, (load - negated_weight, shard))
        if shard == index:
            mine.setdefault(file, []).append(name)
    return {file: sorted(names) for file, names in sorted(mine.items())}
