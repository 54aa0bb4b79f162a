"""`--repeat`: several runs of one tree, taken together."""

from msgspec import structs

from mutagate.core.mutant import WORST_FIRST, Mutant, ToolResult


def combine(runs: list[ToolResult]) -> ToolResult:
    """Each mutant with its worst status. One that is detected only in some runs does not count as detected."""
    if len(runs) == 1:
        return runs[0]
    seen: dict[tuple[object, ...], dict[int, Mutant]] = {}
    for number, run in enumerate(runs):
        for mutant in sorted(run.mutants, key=_badness):
            key = (mutant.file, mutant.start, mutant.end, mutant.mutator, mutant.replacement, mutant.rank)
            seen.setdefault(key, {}).setdefault(number, mutant)
    mutants = []
    for outcomes in seen.values():
        worst = min(outcomes.values(), key=_badness)
        detected = sum(mutant.status in ("killed", "timeout") for mutant in outcomes.values())
        if 0 < detected < len(runs):
            status = worst.status if worst.status in ("pending", "no_coverage") else "survived"
            worst = structs.replace(worst, status=status, killed_by=(), detected_in=(detected, len(runs)))
        mutants.append(worst)
    notes = list(dict.fromkeys(note for run in runs for note in run.notes))
    return structs.replace(runs[0], mutants=mutants, notes=notes)


def _badness(mutant: Mutant) -> int:
    return WORST_FIRST.index(mutant.status)
