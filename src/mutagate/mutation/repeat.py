"""`--repeat`: several runs of one tree, taken together."""

from collections import defaultdict
from collections.abc import Collection

from msgspec import structs

from mutagate.core.mutant import DETECTED, Mutant, ToolResult, join_results, severity


def combine_repeats(runs: list[ToolResult]) -> ToolResult:
    """Each mutant with its worst status. One that is detected only in some runs does not count as detected."""
    if len(runs) == 1:
        return runs[0]
    outcomes: dict[tuple[object, ...], dict[int, Mutant]] = defaultdict(dict)
    for number, run in enumerate(runs):
        for mutant in sorted(run.mutants, key=severity):
            outcomes[mutant.edit_key].setdefault(number, mutant)
    mutants = [_combined(by_run.values(), len(runs)) for by_run in outcomes.values()]
    return structs.replace(runs[0], mutants=mutants, notes=list(dict.fromkeys(join_results(runs).notes)))


def _combined(outcomes: Collection[Mutant], runs: int) -> Mutant:
    worst = min(outcomes, key=severity)
    detections = sum(mutant.status in DETECTED for mutant in outcomes)
    if detections in (0, runs):
        return worst
    if worst.status not in ("pending", "no_coverage"):
        worst = structs.replace(worst, status="survived")
    return structs.replace(worst, killed_by=(), detected_in=(detections, runs))
