"""The end of a run: what stays in the store, and what the record says of it."""

import contextlib
from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from mutagate.mutation.plan import mutants_in_scope
from mutagate.mutation.reuse.audit import AUDITED
from mutagate.mutation.reuse.store_file import exported
from mutagate.mutation.session import PortSession
from mutagate.mutation.tool_run import ToolRun
from mutagate.record.schema import GateRecord
from mutagate.system.errors import Code, MutagateError

# After these errors, the verdicts that were reached are as good as any.
_HARMLESS_ERRORS = (Code.CHANGED_DURING_RUN, Code.COMMAND_TIMEOUT, Code.COMMAND_KILLED)
_MOST_REASONS = 10


@contextlib.contextmanager
def keeping_only_sound_verdicts(session: PortSession) -> Iterator[None]:
    """An interrupted run keeps its verdicts. One that ends in an error does not, as they may be that error's doing."""
    try:
        yield
    except BaseException as error:
        if "store" in vars(session) and session.store.has_new_verdicts:
            if isinstance(error, Exception) and getattr(error, "code", None) not in _HARMLESS_ERRORS:
                session.store.discard_this_run()
            else:
                session.store.save()
        if isinstance(error, MutagateError):
            error.args = ("\n".join([str(error), *session.notes()]),)
        raise


def finish_run(session: PortSession, run: ToolRun, record: GateRecord) -> GateRecord:
    store, options = session.store, session.context.options
    record = structs.replace(record, reused=run.reused, code_digest=run.code_digest)
    record.notes += session.notes()
    store.save()
    if options.shard and record.complete:
        record.store = exported(session.port)
    if not record.has_verdict:
        store.discard_this_run()
    if not record.complete:
        return record
    in_scope = mutants_in_scope(session.port, run.plan, run.result.mutants)
    reasons = store.reasons_for_testing(in_scope)
    record.counts["audited"] = reasons.pop(AUDITED, 0)
    record.why_tested = dict(reasons.most_common())
    record.counts["tested"] = reasons.total()
    record.counts["reused"] = len({mutant.edit_key for mutant in in_scope}) - reasons.total()
    if options.explain:
        record.advice += run.plan.causes[:_MOST_REASONS]
        record.advice += _explanation(reasons, record.counts["reused"])
    return record


def _explanation(reasons: Counter[str], reused: int) -> list[str]:
    lines = [f"{count} tested, because {why}." for why, count in reasons.most_common(_MOST_REASONS)]
    if len(reasons) > _MOST_REASONS:
        lines.append("The record's `why_tested` has the other reasons.")
    if reused:
        lines.append(f"{reused} reused, because nothing that their verdicts depend on has changed.")
    return lines
