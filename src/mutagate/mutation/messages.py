"""The judge's entry_results, in words."""

from mutagate.core.identity import IdentifiedMutant
from mutagate.core.judge import EXCUSED_BY, EntryResult, RunProblem, RunProblemKind
from mutagate.core.matching import Miss
from mutagate.core.moves import Move

REASON = '--reason "<why>"'

_MISSES = {
    Miss.FILE_GONE: "its file is gone",
    Miss.SCOPE_GONE: "its function is gone",
    Miss.LINE_GONE: "its line no longer exists",
    Miss.SPAN_CHANGED: "the code that it replaces has changed",
    Miss.SEVERAL_LINES: "it cannot be told which of the identical lines it is for",
    Miss.SEVERAL_MUTANTS: "it fits several mutants on its line",
    Miss.NOT_REPORTED: "this run has no such mutant",
}
_FAULTS = {
    RunProblemKind.PENDING: "{affected} of {out_of} mutants were left pending, so the run is incomplete. Run the tool again.",
    RunProblemKind.NONE_TESTED: "no mutant was tested, of {out_of} in the perimeter. Check `mutate` here and in the tool's own "
    "config, and that there are tests.",
    RunProblemKind.NONE_KILLED: "the tests reached {affected} mutants and killed none. {hint} (`limits.no_kill`)",
    RunProblemKind.ALL_LOST: "every tested mutant ({out_of}) timed out or crashed. Check the machine's load and the tool's "
    "deadline. (`limits.all_lost`)",
    RunProblemKind.MANY_LOST: "{affected} of {out_of} tested mutants timed out or crashed. Check the machine's load and the "
    "tool's deadline. (`limits.lost`, `limits.lost_share`)",
    RunProblemKind.FILE_CRASHES: "{affected} of the {out_of} tested mutants in {file} crashed. Look for the cause in the logs. "
    "(`limits.file_crashes`, `limits.file_crash_share`)",
}


def pluralize(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def explain_doubt(doubt: RunProblem, hint: str) -> str:
    return _FAULTS[doubt.fault].format(**doubt._asdict(), hint=hint)


def explain_entry(result: EntryResult, move: Move | None, gate: str, candidates: list[str]) -> str:
    """`candidates` are the ids of the survivors that an ambiguous entry might mean."""
    entry, found = result.match.entry, result.match.found
    if move:
        where = f"{move.place.scope.source.file}:{move.place.line + 1}"
        follow = f"`mutagate prune {gate} --follow` carries" if move.exact else f"`mutagate review {gate}` can carry"
        return f"{move.cause}: it seems to have moved to {where}. {follow} the reason over."
    if result.state == "expired":
        return f"it expired on {entry.expires}. Write a test, or approve it again."
    if result.recheck:
        return f"its function has changed since it was approved. Recheck it: `mutagate review {gate} --recheck`."
    if result.state == "ambiguous" and isinstance(found, Miss):
        command = f"mutagate approve {gate} {candidates[0] if len(candidates) == 1 else 'ID'} {REASON}"
        choice = f", with one of {', '.join(candidates[:5])}," if len(candidates) > 1 else ""
        return f"{_MISSES[found]}, so it excuses nothing. Run `{command}`{choice} and delete this entry."
    if isinstance(found, Miss):
        return f"{_MISSES[found]}." + (f" `mutagate prune {gate}` removes it." if result.state == "stale" else "")
    return "" if result.state == "used" else _explain_mismatch(result, found, gate)


def _explain_mismatch(result: EntryResult, found: IdentifiedMutant, gate: str) -> str:
    kind, mutant = result.match.entry.kind, found.mutant
    if mutant.status == "killed":
        killer = mutant.killed_by[0] if mutant.killed_by else "a test"
        verdict = "this debt is paid" if kind == "debt" else f"this {kind} entry was wrong"
        return f"{verdict}: {killer} now kills its mutant. `mutagate prune {gate}` removes it."
    if mutant.status in EXCUSED_BY:
        now = "no test reaches its mutant" if mutant.status == "no_coverage" else "a test now reaches its mutant"
        return f"{now}, which an {kind} entry does not excuse."
    return f"its mutant's status is `{mutant.status}`, which says nothing about the entry."
