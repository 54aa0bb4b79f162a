"""What a run's mutants amount to, for the stages that come before its record."""

from mutagate.allowlist.reader import Allowlist
from mutagate.core.assessment import Assessment
from mutagate.core.mutant import Mutant
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.mutation.plan import RunPlan, mutants_in_scope
from mutagate.mutation.port_sources import index_mutants
from mutagate.project.port import Port


def assess(port: Port, plan: RunPlan, mutants: list[Mutant], allowlist: Allowlist) -> Assessment:
    index = index_mutants(port, IgnoreRules(port).applied(mutants_in_scope(port, plan, mutants)))
    return Assessment(index, allowlist.entries, port.gate.judge_rules())


def blocking_survivors(port: Port, plan: RunPlan, mutants: list[Mutant], allowlist: Allowlist) -> list[Mutant]:
    return [item.mutant for item in assess(port, plan, mutants, allowlist).survivors]
