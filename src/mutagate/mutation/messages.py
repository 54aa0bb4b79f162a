"""The results of judging, in words."""

from mutagate.adapters.base import ToolSpec
from mutagate.core.assessment import Assessment
from mutagate.core.judge import EntryResult
from mutagate.core.matching import Miss
from mutagate.core.moves import Move
from mutagate.core.mutant import Kind, Mutant
from mutagate.core.run_checks import RunProblem, RunProblemKind
from mutagate.system.errors import Code, MutagateError

_MISSES = {
    Miss.FILE_GONE: "its file is gone",
    Miss.SCOPE_GONE: "its function is gone",
    Miss.LINE_GONE: "its line no longer exists",
    Miss.SPAN_CHANGED: "the code that it replaces has changed",
    Miss.SEVERAL_LINES: "it fits several identical lines",
    Miss.SEVERAL_MUTANTS: "it fits several mutants on its line",
    Miss.NOT_REPORTED: "this run has no such mutant",
}
_CHECK_THE_LOAD = "Check the machine's load and the tool's deadline."
_RUN_PROBLEMS = {
    RunProblemKind.PENDING: (
        Code.INCOMPLETE_RUN,
        "{affected} of {out_of} mutants were left pending, so the run is incomplete. Run the tool again.",
    ),
    RunProblemKind.NONE_TESTED: (
        Code.NOTHING_TESTED,
        "no mutant was tested, of {out_of} in the perimeter. "
        "Check `mutate` here and in the tool's own config, and that there are tests.",
    ),
    RunProblemKind.NONE_KILLED: (
        Code.NOTHING_KILLED,
        "the tests reached {affected} mutants and killed none. {hint} (`limits.no_kill`)",
    ),
    RunProblemKind.ALL_LOST: (
        Code.TOO_MANY_TIMEOUTS,
        "every tested mutant ({out_of}) timed out or crashed. " + _CHECK_THE_LOAD + " (`limits.all_lost`)",
    ),
    RunProblemKind.MANY_LOST: (
        Code.TOO_MANY_TIMEOUTS,
        "{affected} of {out_of} tested mutants timed out or crashed. "
        + _CHECK_THE_LOAD
        + " (`limits.lost`, `limits.lost_share`)",
    ),
    RunProblemKind.FILE_CRASHES: (
        Code.TOO_MANY_CRASHES,
        "{affected} of the {out_of} tested mutants in {file} crashed. Look for the cause in the logs. "
        "(`limits.file_crashes`, `limits.file_crash_share`)",
    ),
}


def run_problem_error(problem: RunProblem, tool: ToolSpec) -> MutagateError:
    code, template = _RUN_PROBLEMS[problem.kind]
    return MutagateError(code, template.format(**problem._asdict(), hint=tool.no_kill_hint))


def explain_entry(assessment: Assessment, result: EntryResult, gate: str) -> str:
    """What a person has to know about an entry. Empty if it simply excuses its mutant."""
    match = result.match
    if move := assessment.moves.get(match.entry):
        return _explain_move(move, gate)
    if result.state == "refuted":
        return "`mutagate challenge` found an input that tells its mutant apart. Make a test of it, or record debt."
    if result.state == "expired":
        return f"it expired on {match.entry.expires}. Write a test, or approve it again."
    if result.recheck:
        return f"its function has changed since it was approved. Recheck it: `mutagate review {gate} --recheck`."
    if match.miss and result.state == "ambiguous":
        candidates = [candidate.id for candidate in assessment.candidates_for(match.entry)]
        return (
            f"{_MISSES[match.miss]}, so it excuses nothing. {_how_to_approve(gate, candidates)} and delete this entry."
        )
    if match.miss and result.state == "stale":
        return f"{_MISSES[match.miss]}. `mutagate prune {gate}` removes it."
    if match.miss:
        return f"{_MISSES[match.miss]}."
    if match.mutant and result.state != "used":
        return _explain_mismatch(match.entry.kind, match.mutant.mutant, gate, is_stale=result.state == "stale")
    return ""


def _explain_move(move: Move, gate: str) -> str:
    moved = f"{move.cause}: it seems to have moved to {move.place.scope.source.file}:{move.place.line + 1}."
    if move.exact:
        return f"{moved} `mutagate prune {gate} --follow` carries the reason over."
    return f"{moved} `mutagate review {gate}` can carry the reason over."


def _how_to_approve(gate: str, candidates: list[str]) -> str:
    if len(candidates) == 1:
        return f'Run `mutagate approve {gate} {candidates[0]} --reason "<why>"`'
    command = f'Run `mutagate approve {gate} ID --reason "<why>"`'
    if candidates:
        return f"{command}, with one of {', '.join(candidates[:5])},"
    return command


def _explain_mismatch(kind: Kind, mutant: Mutant, gate: str, *, is_stale: bool) -> str:
    if mutant.status == "killed":
        killer = next(iter(mutant.killed_by), "a test")
        conclusion = "this debt is paid" if kind == "debt" else f"this {kind} entry was wrong"
        return f"{conclusion}: {killer} now kills its mutant. `mutagate prune {gate}` removes it."
    if mutant.rule:  # the entry is kept, for the day that the rule is turned off
        return ""
    if mutant.status == "invalid" and is_stale:
        return f"its mutant does not compile. `mutagate prune {gate}` removes it."
    if mutant.is_ignored_by_rule and kind == "debt":
        return f"a rule now ignores its mutant. `mutagate prune {gate}` removes it."
    if mutant.status == "no_coverage":
        return f"no test reaches its mutant, which an {kind} entry does not excuse."
    if mutant.status == "survived":
        return f"a test now reaches its mutant, which an {kind} entry does not excuse."
    return f"its mutant's status is `{mutant.status}`, which says nothing about the entry."
