"""The stage of a run that checks the tool's verdicts before they are judged."""

import itertools

from msgspec import structs

from mutagate.allowlist.reader import Allowlist
from mutagate.core.assessment import Assessment
from mutagate.engines.by_edit.suite import CommandSuite
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.mutation.plan import mutants_in_scope
from mutagate.mutation.port_sources import index_mutants
from mutagate.mutation.session import PortSession
from mutagate.mutation.tool_run import ToolRun
from mutagate.mutation.verification.checker import CannotVerify
from mutagate.mutation.verification.sampling import SampledCheck, find_candidates

_SUITE_RUNS_FOR_A_KILL = 4  # with a file broken on purpose, two controls, and one with the mutant


def verify_run(session: PortSession, run: ToolRun, allowlist: Allowlist) -> ToolRun:
    rules = session.verify_rules
    if rules is None or any(mutant.status == "pending" for mutant in run.result.mutants):
        return run
    port, store = session.port, session.store
    index = index_mutants(port, IgnoreRules(port).applied(mutants_in_scope(port, run.plan, run.result.mutants)))
    unexcused = [item.mutant for item in Assessment(index, allowlist.entries, port.gate.judge_rules()).survivors]
    mutants = [identified.mutant for identified in index.mutants]
    candidates = find_candidates(store.not_considered(mutants), unexcused, port, seed=run.code_digest)
    if not rules.kills and (run.plan.since or not _has_time_for_a_kill(session, rules.share * run.seconds)):
        candidates = candidates._replace(kills=[])
    if not any(candidates):
        return run
    try:
        checker = session.checker(mutants)
    except CannotVerify as error:
        notes = [*run.result.notes, f"The tool's verdicts are not checked: {error}"]
        result = structs.replace(run.result, notes=list(dict.fromkeys(notes)))
    else:
        notes = SampledCheck(checker, rules, run.seconds, session.job).run(candidates)
        result = checker.finish(run.result)
        result.notes += notes
    store.record_checks(result, considered=itertools.chain(*candidates))
    return run._replace(result=result)


def _has_time_for_a_kill(session: PortSession, seconds: float) -> bool:
    if session.context.options.focus is not None or not seconds:
        return False
    suite = session.suite
    return not isinstance(suite, CommandSuite) or seconds >= _SUITE_RUNS_FOR_A_KILL * suite.whole_seconds
