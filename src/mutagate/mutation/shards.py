"""Splitting a gate into even parts that every machine computes alike."""

import heapq
import re
from typing import NamedTuple

from mutagate.project.selection import PartTarget, Selection, Target
from mutagate.source.checkout import Checkout
from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.outline import blank
from mutagate.source.parts import REST

# Mutants are not known before the tool runs. Operators, calls and literals are where they will be.
_LIKELY_SITE = re.compile(r"""[-+*/%<>=!&|]+|\(|"[^"\n]*"|'[^'\n]*'|\b(?:\d+|and|or|not|if|case|return)\b""")
_BRANCH_WEIGHT = 4  # forced either way, negated, and emptied
_DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)


class _Piece(NamedTuple):
    """A part of a file, with an estimate of how many mutants it has."""

    target: PartTarget
    weight: int


def shard_of(selection: Selection, checkout: Checkout, index: int, count: int) -> tuple[Target, ...]:
    """Shard `index`, from 1, of `count`: the heaviest piece goes to the lightest shard, until none is left."""
    pieces = _pieces(selection, checkout)
    pieces.sort(key=lambda piece: (-piece.weight, piece.target.file, piece.target.part))
    loads = [(0, shard) for shard in range(1, min(count, len(pieces)) + 1)]
    own = []
    for piece in pieces:
        load, shard = loads[0]
        heapq.heapreplace(loads, (load + piece.weight, shard))
        if shard == index:
            own.append(piece.target)
    return tuple(sorted(own, key=lambda target: (target.file, target.part)))


def _pieces(selection: Selection, checkout: Checkout) -> list[_Piece]:
    pieces = []
    for file in selection.files:
        if language_of(file) is None:
            pieces.append(_Piece(PartTarget(file, REST), 1))
            continue
        source = checkout[file]
        bodies = _bodies(source)
        for name in selection.part_names(file):
            weight = 1
            for start, end in source.parts[name]:
                weight += _weight(bodies[start:end])
            pieces.append(_Piece(PartTarget(file, name), weight))
    return pieces


def _bodies(source: Source) -> str:
    """The code with all but the bodies of functions and variables blanked: types and signatures hold no mutants."""
    gaps = [docstring.span() for docstring in _DOCSTRING.finditer(source.code)]
    done = 0
    for start, end in sorted(region.body for region in source.outline.regions if region.kind != "type"):
        if start > done:
            gaps.append((done, start))
        done = max(done, end)
    return blank(source.code, [*gaps, (done, len(source.code))])


def _weight(code: str) -> int:
    sites = _LIKELY_SITE.findall(code)
    branches = sites.count("if") + sites.count("case")
    return len(sites) - branches + _BRANCH_WEIGHT * branches
