"""A lab for one of a job's suites, and its verdicts as mutants."""

from collections.abc import Callable, Collection, Iterable

from msgspec import structs

from mutagate.core.mutant import Mutant, TestId
from mutagate.lab.kill_rule import Decision
from mutagate.lab.lab import Lab
from mutagate.lab.limits import LimitRule
from mutagate.lab.ordering import Ranking
from mutagate.lab.trial import Suite
from mutagate.lab.trust import Trust
from mutagate.project.copies.workplaces import Workplaces
from mutagate.project.job import Job
from mutagate.system.files import MIB


def open_lab(
    job: Job,
    suite: Suite,
    workplaces: Workplaces,
    flaky: Iterable[TestId] = (),
    last_killers: Callable[[Mutant], Collection[TestId]] = lambda _: (),
) -> Lab:
    ranking = Ranking(suite, job.port.checkout.__getitem__, last_killers)
    return Lab(suite, workplaces, Trust(flaky), ranking, LimitRule(job.port.gate.memory_mb * MIB), job.runner)


def with_decision(mutant: Mutant, decision: Decision, label: Callable[[TestId], str]) -> Mutant:
    killer = (label(decision.killer),) if decision.killer else ()
    decided = structs.replace(mutant, status=decision.status, detail=decision.detail, proof=decision.proof or ())
    if decision.status == "timeout":
        return structs.replace(decided, covered_by=killer, killed_by=())
    return structs.replace(decided, killed_by=killer)
