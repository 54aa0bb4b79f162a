"""The stage of a run that checks the tool's verdicts before they are judged."""

import itertools

from msgspec import structs

from mutagate.allowlist.reader import Allowlist
from mutagate.core.rules import Verify
from mutagate.engines.by_edit.suite import CommandSuite
from mutagate.mutation.assessing import assess
from mutagate.mutation.session import PortSession
from mutagate.mutation.tool_run import ToolRun
from mutagate.mutation.verification.checker import CannotVerify
from mutagate.mutation.verification.sampling import SampledCheck, find_candidates

_SUITE_RUNS_FOR_A_KILL = 4  # with a file broken on purpose, two controls, and one with the mutant
# One survivor that is confirmed settles that the gate fails. Samples of the kills are left to full runs.
_FOR_A_PULL_REQUEST = Verify(survivors=1, kills=0)


def verify_run(session: PortSession, run: ToolRun, allowlist: Allowlist) -> ToolRun:
    rules = session.verify_rules
    if rules is None or any(mutant.status == "pending" for mutant in run.result.mutants):
        return run
    port, store = session.port, session.store
    if run.plan.since and port.gate.judges_changes and port.gate.verify is None:
        rules = _FOR_A_PULL_REQUEST
    assessment = assess(port, run.plan, run.result.mutants, allowlist)
    unexcused = [item.mutant for item in assessment.survivors]
    mutants = [item.mutant for item in assessment.index.mutants]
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
