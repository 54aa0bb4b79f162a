"""`verify`: checking the verdicts of a finished result against the project's own tests."""

import random
from typing import NamedTuple

from msgspec import structs

from mutagate.actions.run import ProgressDisplay, SavedRun, judge_and_save
from mutagate.actions.stored_result import StoredResult
from mutagate.allowlist.reader import read_allowlist
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.mutant import CHECKABLE
from mutagate.mutation.gate_result import gate_record
from mutagate.mutation.merge import recorded_result
from mutagate.mutation.plan import plan_of
from mutagate.mutation.session import PortSession
from mutagate.project.gate_file import BaseGate
from mutagate.project.run_context import RunContext, RunOptions
from mutagate.project.workspace import lock_folder
from mutagate.record.schema import GateRecord, MutantRecord
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.log import CommandLog

DEFAULT_SAMPLE = 30


class Verification(NamedTuple):
    """The updated run, and what the check made of each chosen mutant."""

    saved: SavedRun
    checked: list[MutantRecord]


def choose_mutants(result: StoredResult, ids: list[str], sample: int | None) -> list[IdentifiedMutant]:
    """The named mutants and a random sample of the others. A sample of None is all of them."""
    if not result.is_current:
        message = f"the code has changed since the latest result of {result.record.name}. Run the gate again first."
        raise MutagateError(Code.STALE_RESULT, message)
    chosen = result.find_all(ids)
    named = {identified.id for identified in chosen}
    others = []
    for identified in result.index.mutants:
        if identified.id not in named and (identified.mutant.tool_status or identified.mutant.status) in CHECKABLE:
            others.append(identified)
    if sample is not None:
        others = random.sample(others, min(sample, len(others)))
    return chosen + others


def verify_mutants(result: StoredResult, chosen: list[IdentifiedMutant], display: ProgressDisplay) -> Verification:
    port, old = result.port, result.record

    def verify(name: str, _: BaseGate, log: CommandLog) -> GateRecord:
        tool_result = recorded_result(old, port)
        with (
            display(name) as progress,
            lock_folder(port.workspace, port.path, progress),
            PortSession(port, RunContext(RunOptions(), log, progress)) as session,
        ):
            checker = session.checker(tool_result.mutants)
            for done, identified in enumerate(chosen):
                progress("checking verdicts", done, len(chosen))
                if identified.mutant.status != "unmutated":
                    checker.check(identified.mutant)
            tool_result = checker.finish(tool_result)
            session.store.save()
        record = gate_record(port, plan_of(old), tool_result, read_allowlist(port), strict=False)
        return structs.replace(record, code_digest=old.code_digest, notes=list(dict.fromkeys(record.notes)))

    saved = judge_and_save(port.workspace, [port.name], verify)
    chosen_ids = {identified.id for identified in chosen}
    return Verification(saved, [mutant for mutant in saved.record.gates[0].mutants if mutant.id in chosen_ids])
