"""Splitting a gate into even parts that every machine computes alike."""

import heapq
import re
from collections.abc import Iterable

from mutagate.project.selection import MutantTarget, PartTarget, Selection, SpanTarget, Target
from mutagate.source.checkout import Checkout
from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.outline import Span, blank
from mutagate.source.parts import REST

# Mutants are not known before the tool runs. Operators, calls and literals are where they will be.
_LIKELY_SITE = re.compile(r"""[-+*/%<>=!&|]+|\(|"[^"\n]*"|'[^'\n]*'|\b(?:\d+|and|or|not|if|case|return)\b""")
_BRANCH_WEIGHT = 4  # forced either way, negated, and emptied
_DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)


PartSeconds = dict[str, dict[str, float]]
"""By file and part, the time that testing it is expected to take."""


def shard_of(
    selection: Selection, checkout: Checkout, index: int, count: int, seconds: PartSeconds | None
) -> tuple[Target, ...]:
    """Shard `index`, from 1, of `count`: the heaviest part goes to the lightest shard, until none is left."""
    weights: dict[PartTarget, float] = dict(estimated_mutants(selection, checkout))
    if seconds is not None:
        weights = {part: seconds.get(part.file, {}).get(part.part, 0) for part in weights}
    loads = [(0.0, shard) for shard in range(1, min(count, len(weights)) + 1)]
    own = set()
    for part in sorted(weights, key=lambda part: (-weights[part], part.file, part.part)):
        load, shard = loads[0]
        heapq.heapreplace(loads, (load + weights[part], shard))
        if shard == index:
            own.add(part)
    targets: list[Target] = [part for part in weights if part in own and selection.has_whole_part(part.file, part.part)]
    for target in selection.targets:
        if isinstance(target, MutantTarget | SpanTarget) and PartTarget(target.file, target.part) in own:
            targets.append(target)
    return tuple(targets)


def estimated_mutants(selection: Selection, checkout: Checkout) -> dict[PartTarget, int]:
    """For each selected part, from its text alone."""
    estimates = {}
    for file in sorted(selection.files):
        if language_of(file) is None:
            estimates[PartTarget(file, REST)] = 1
            continue
        source = checkout[file]
        bodies = code_of_bodies(source)
        for name in selection.part_names(file):
            weights = [_weight(bodies[start:end]) for start, end in source.parts[name]]
            estimates[PartTarget(file, name)] = 1 + sum(weights)
    return estimates


def estimated_mutants_in(source: Source, spans: Iterable[Span]) -> int:
    return max(1, sum(_weight(_DOCSTRING.sub("", source.code[start:end])) for start, end in spans))


def code_of_bodies(source: Source) -> str:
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
