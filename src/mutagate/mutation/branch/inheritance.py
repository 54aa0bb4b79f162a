"""The stage that tells the survivors which a branch introduced from those which it inherited."""

import re
from collections import defaultdict
from functools import cache

from msgspec import structs

from mutagate.allowlist.reader import Allowlist
from mutagate.core.assessment import Assessment
from mutagate.core.mutant import DETECTED, Mutant
from mutagate.mutation.branch.merge_base import tested_at_base
from mutagate.mutation.branch.pairing import RENAMED, Located
from mutagate.mutation.branch.port_diff import BranchSources
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.mutation.plan import RunPlan, mutants_in_scope
from mutagate.mutation.port_sources import index_mutants
from mutagate.mutation.session import PortSession
from mutagate.mutation.tool_run import ToolRun
from mutagate.project.port import Port
from mutagate.project.selection import SpanTarget, Target
from mutagate.source.statement_spans import statement_at
from mutagate.system.errors import Code, MutagateError

_LAYOUT = re.compile(r"""[\s(),;"'`]""")
_STOPPED = (Code.COMMAND_KILLED, Code.DISK_FULL)


class Counterparts:
    """Gives a mutant of the branch, and the same one at the merge base, the same key."""

    def __init__(self, branch: BranchSources) -> None:
        self._branch = branch
        self._changed_files = set(branch.paths)
        self._old: dict[str, dict[int, Located]] = defaultdict(dict)
        self._spans = cache(lambda file: [item.span for item in branch.pairs.statements.get(file, ())])
        self.targets: dict[Target, None] = {}  # where the mutants that were asked about are at the merge base

    def key_now(self, mutant: Mutant) -> object:
        """None if the branch wrote its statement."""
        if mutant.file not in self._changed_files:
            part = self._branch.port.checkout[mutant.file].part_at(mutant.start)
            self.targets[SpanTarget(mutant.file, part, mutant.start, mutant.start + 1)] = None
            return mutant.edit_key
        spans = self._spans(mutant.file)
        span = statement_at(spans, mutant.start)
        statement = span and self._branch.pairs.statements[mutant.file][spans.index(span)]
        partner = statement and self._branch.pairs.partner_of(statement)
        if not statement or not partner:
            return None
        source, (_, _, start, end) = partner.source, partner.span
        self._old[source.file][start] = partner
        self.targets[SpanTarget(source.file, source.part_at(end - 1), start, end)] = None
        return source.file, start, _within(statement, mutant)

    def key_then(self, mutant: Mutant) -> object:
        if mutant.file not in self._changed_files:
            return mutant.edit_key
        for start, statement in self._old[mutant.file].items():
            if start <= mutant.start < statement.span.end:
                return mutant.file, start, _within(statement, mutant)
        return None


def blocking_survivors(port: Port, plan: RunPlan, mutants: list[Mutant], allowlist: Allowlist) -> list[Mutant]:
    index = index_mutants(port, IgnoreRules(port).applied(mutants_in_scope(port, plan, mutants)))
    return [item.mutant for item in Assessment(index, allowlist.entries, port.gate.judge_rules()).survivors]


def with_inherited(session: PortSession, run: ToolRun, allowlist: Allowlist) -> ToolRun:
    """A mutant is tested at the merge base only if it survives now, has no entry, and its statement was there."""
    port, base = session.port, run.plan.since
    if base is None or not port.gate.judges_changes:
        return run
    branch = BranchSources(port, base)
    counterparts = Counterparts(branch)
    keys = {
        m.edit_key: counterparts.key_now(m) for m in blocking_survivors(port, run.plan, run.result.mutants, allowlist)
    }
    wanted = set(filter(None, keys.values()))
    then: dict[object, Mutant] = {}
    notes = list(run.result.notes)
    try:
        if wanted:
            targets = list(counterparts.targets)
            tested = tested_at_base(
                session, branch, base, targets, lambda mutant: counterparts.key_then(mutant) in wanted
            )
            # Of two with one key, one that was detected counts.
            then = {counterparts.key_then(m): m for m in sorted(tested, key=lambda m: m.status in DETECTED)}
    except MutagateError as error:
        if error.code in _STOPPED:
            raise
        cause = str(error).partition("\n")[0].partition(". ")[0]
        notes.append(
            f"No survivor counts as inherited, because the merge base cannot be tested: {cause} [{error.code}]."
        )
    mutants = []
    for mutant in run.result.mutants:
        if mutant.edit_key in keys:
            key = keys[mutant.edit_key]
            mutant = _compared(mutant, then.get(key)) if key else _remarked(mutant, "the branch wrote this statement")
        mutants.append(mutant)
    return run._replace(result=structs.replace(run.result, mutants=mutants, notes=notes))


def _compared(now: Mutant, then: Mutant | None) -> Mutant:
    if then is None or then.status == "pending":
        return _remarked(now, "it has no verdict at the merge base")
    if then.status in DETECTED and now.status not in DETECTED:
        return _remarked(
            now, f"lost kill: {then.killed_by[0] if then.killed_by else 'a test'} killed it at the merge base"
        )
    if then.status == "killed":  # the gate judges a timeout as a survivor
        return _remarked(now, "it was killed at the merge base")
    return structs.replace(now, is_inherited=True)


def _remarked(mutant: Mutant, remark: str) -> Mutant:
    return structs.replace(mutant, detail="; ".join(filter(None, (remark, mutant.detail))))


def _within(statement: Located, mutant: Mutant) -> object:
    """The mutant's place among its statement's tokens, and its edit without layout or renaming."""
    tokens = statement.tokens
    first = sum(token.end <= mutant.start for token in tokens)
    last = sum(token.start < mutant.end for token in tokens)
    edit = re.sub(r"\w+", lambda word: RENAMED if word[0] in statement.renamed else word[0], mutant.replacement)
    return first, last, mutant.mutator, _LAYOUT.sub("", edit), mutant.rank
