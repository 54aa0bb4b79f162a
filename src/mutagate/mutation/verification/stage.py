"""The stages of a run that check the tool's verdicts before they are judged."""

import itertools
from collections.abc import Callable

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.core.mutant import Mutant
from mutagate.core.rules import Verify
from mutagate.engines.by_edit.suite import CommandSuite
from mutagate.mutation.assessing import assess
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.mutation.plan import mutants_in_scope
from mutagate.mutation.session import PortSession
from mutagate.mutation.tool_run import ToolRun
from mutagate.mutation.verification import sampling
from mutagate.mutation.verification.checker import CannotVerify, MutantChecker
from mutagate.mutation.verification.sampling import Candidates, SampledCheck

_SUITE_RUNS_FOR_A_KILL = 4  # with a file broken on purpose, two controls, and one with the mutant
_FOR_A_PULL_REQUEST = Verify(survivors=1, kills=1)


def settle_open_verdicts(session: PortSession, run: ToolRun) -> ToolRun:
    """Timeouts and doubtful claims that a mutant does not compile may hide survivors, so they come first."""
    if not _is_to_be_checked(session, run):
        return run
    port = session.port
    mutants = IgnoreRules(port).applied(mutants_in_scope(port, run.plan, run.result.mutants))
    chosen = session.store.not_considered(sampling.open_verdicts(mutants, port))

    def check(checker: MutantChecker) -> list[str]:
        sampling.check_all(checker, chosen, "trying doubtful verdicts again", "the tool left many verdicts in doubt")
        return []

    return _checked(session, run, mutants, chosen, check)


def verify_run(session: PortSession, run: ToolRun, allowlist: Allowlist) -> ToolRun:
    rules = session.verify_rules
    if rules is None or not _is_to_be_checked(session, run):
        return run
    port = session.port
    assessment = assess(port, run.plan, run.result.mutants, allowlist)
    unexcused = [item.mutant for item in assessment.survivors]
    mutants = [item.mutant for item in assessment.index.mutants]
    candidates = sampling.find_candidates(session.store.not_considered(mutants), unexcused, seed=run.code_digest)
    if run.plan.since and port.gate.judges_changes and port.gate.verify is None:
        rules = _FOR_A_PULL_REQUEST
        candidates = candidates._replace(kills=[] if unexcused else _decisive_kills(session, run, candidates, mutants))
    elif not rules.kills and (run.plan.since or not _has_time_for_a_kill(session, rules.share * run.seconds)):
        candidates = candidates._replace(kills=[])

    def check(checker: MutantChecker) -> list[str]:
        return SampledCheck(checker, rules, run.seconds, session.job).run(candidates)

    return _checked(session, run, mutants, list(itertools.chain(*candidates)), check)


def _is_to_be_checked(session: PortSession, run: ToolRun) -> bool:
    return session.verify_rules is not None and not any(mutant.status == "pending" for mutant in run.result.mutants)


def _decisive_kills(session: PortSession, run: ToolRun, candidates: Candidates, mutants: list[Mutant]) -> list[Mutant]:
    """Those on which a pull request is about to pass, and which nothing else vouches for."""
    port = session.port
    if tool_of(port).abilities(port.gate).uses_lab:
        return []
    is_written = run.plan.selection(port, ()).is_urgent
    return sampling.with_unproven_killers(list(filter(is_written, candidates.kills)), mutants)


def _checked(
    session: PortSession,
    run: ToolRun,
    mutants: list[Mutant],
    considered: list[Mutant],
    check: Callable[[MutantChecker], list[str]],
) -> ToolRun:
    """`check` returns notes."""
    if not considered:
        return run
    try:
        checker = session.checker(mutants)
    except CannotVerify as error:
        notes = [*run.result.notes, f"The tool's verdicts are not checked: {error}"]
        result = structs.replace(run.result, notes=list(dict.fromkeys(notes)))
    else:
        notes = check(checker)
        result = checker.finish(run.result)
        result.notes += notes
    session.store.record_considered(considered, result.notes)
    return run._replace(result=result)


def _has_time_for_a_kill(session: PortSession, seconds: float) -> bool:
    if session.context.options.focus is not None or not seconds:
        return False
    suite = session.suite
    return not isinstance(suite, CommandSuite) or seconds >= _SUITE_RUNS_FOR_A_KILL * suite.whole_seconds
