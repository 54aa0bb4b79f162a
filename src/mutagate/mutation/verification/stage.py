"""The stage of a run that checks the tool's verdicts before they are judged."""

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.core.assessment import Assessment
from mutagate.mutation.cache import ToolRun
from mutagate.mutation.plan import mutants_in_scope
from mutagate.mutation.port_sources import index_mutants
from mutagate.mutation.session import PortSession
from mutagate.mutation.verification.project_suite import CannotVerify
from mutagate.mutation.verification.sampling import Candidates, SampledCheck, find_candidates


def verify_run(session: PortSession, run: ToolRun, allowlist: Allowlist) -> ToolRun:
    rules = session.verify_rules
    if rules is None or any(mutant.status == "pending" for mutant in run.result.mutants):
        return run
    port = session.port.reread()
    index = index_mutants(port, mutants_in_scope(port, run.plan, run.result.mutants))
    unexcused = Assessment(index, allowlist.entries, port.gate.judge_rules()).survivors
    mutants = [identified.mutant for identified in index.mutants]
    considered = set(run.considered_survivors)
    new_survivors = [identified.mutant for identified in unexcused if identified.id not in considered]
    candidates = find_candidates(mutants, new_survivors, tool_of(port), seed=run.code_digest)
    if run.reused:  # only a survivor whose entry has since been removed can be new
        candidates = Candidates([], candidates.survivors, [])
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
    considered.update(identified.id for identified in unexcused)
    return structs.replace(run, result=result, considered_survivors=sorted(considered))
