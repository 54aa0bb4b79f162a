"""From judged mutants and entries to their records, and from records back to mutants."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from msgspec import structs

from mutagate.core.assessment import Assessment
from mutagate.core.excerpt import excerpt_of
from mutagate.core.grouping import Grouper
from mutagate.core.identity import original_of
from mutagate.core.judge import EntryResult
from mutagate.core.moves import Move
from mutagate.core.mutant import UNDETECTED_VERDICTS, Mutant
from mutagate.record.schema import EntryRecord, GateRecord, MoveRecord, MutantRecord
from mutagate.source.checkout import Checkout
from mutagate.source.file import Source
from mutagate.source.outline import Span
from mutagate.system.errors import Code, MutagateError


class RestoredMutants(NamedTuple):
    """The mutants of a record, as far as the checkout still has their files unchanged."""

    mutants: list[Mutant]
    changed_files: list[str]


def mutant_records(assessment: Assessment, redact: Callable[[str], str]) -> list[MutantRecord]:
    grouper = Grouper()
    redact = cache(redact)
    records = []
    for identified in assessment.index.mutants:
        mutant, source = identified.mutant, identified.source
        line, column = source.position(mutant.start)
        end_line, end_column = source.position(mutant.end)
        record = MutantRecord(
            id=identified.id,
            file=mutant.file,
            line=line,
            column=column,
            end_line=end_line,
            end_column=end_column,
            scope=identified.place.scope.name,
            mutator=mutant.mutator,
            original=original_of(source, mutant),
            replacement=mutant.replacement,
            status=mutant.status,
            verdict=assessment.verdicts[identified.id],
            detail=redact(mutant.detail),
            covered_by=mutant.covered_by,
            killed_by=mutant.killed_by,
            name=mutant.name,
            rank=mutant.rank,
            detected_in=mutant.detected_in,
            check=mutant.check,
            tool_status=mutant.tool_status,
            former=mutant.former,
            rule=mutant.rule,
        )
        if record.verdict in UNDETECTED_VERDICTS:
            record.before, record.after = excerpt_of(source, mutant)
            record.witness = assessment.index.witnesses.get(identified.id)
        if record.verdict == "unexcused":
            record.pattern = grouper.key(identified)
        records.append(record)
    return records


def entry_record(
    result: EntryResult, move: Move | None, allowlist_file: str, allowlist_line: int, message: str
) -> EntryRecord:
    fields = structs.asdict(result.match.entry)
    del fields["anchor"], fields["reviewed"]
    record = EntryRecord(
        **fields, state=result.state, allowlist_line=allowlist_line, message=message, recheck=result.recheck
    )
    record.allowlist_file = allowlist_file
    if result.match.mutant:
        record.mutant = result.match.mutant.id
    if move:
        record.move = MoveRecord(
            cause=move.cause,
            file=move.place.scope.source.file,
            line=move.place.line + 1,
            mutant=move.mutant.id if move.mutant else None,
            exact=move.exact,
        )
    return record


def restore_mutants(checkout: Checkout, gate: GateRecord) -> RestoredMutants:
    mutants = []
    changed_files = set()
    for record in gate.mutants:
        if source := checkout.find_unchanged(record.file, gate.sources.get(record.file)):
            mutants.append(_mutant(record, source))
        else:
            changed_files.add(record.file)
    return RestoredMutants(mutants, sorted(changed_files))


def span_of(record: MutantRecord, source: Source) -> Span:
    if not record.line <= record.end_line <= len(source.lines):
        message = f"the record is damaged: {record.location} is not in the file. Run the gate again."
        raise MutagateError(Code.INVALID_RECORD, message)
    start = source.line_starts[record.line - 1] + record.column - 1
    end = source.line_starts[record.end_line - 1] + record.end_column - 1
    return start, end


def _mutant(record: MutantRecord, source: Source) -> Mutant:
    start, end = span_of(record, source)
    return Mutant(
        file=record.file,
        start=start,
        end=end,
        mutator=record.mutator,
        replacement=record.replacement,
        status=record.status,
        detail=record.detail,
        covered_by=record.covered_by,
        killed_by=record.killed_by,
        name=record.name,
        rank=record.rank,
        detected_in=record.detected_in,
        check=record.check,
        tool_status=record.tool_status,
        former=record.former,
        rule=record.rule,
        is_inherited=record.verdict == "inherited",
    )
