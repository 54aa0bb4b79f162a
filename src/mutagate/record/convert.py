"""A finished result, read back against the checkout."""

from typing import NamedTuple

from mutagate.core.mutant import Mutant
from mutagate.project.port import Port
from mutagate.record.schema import GateRecord, MutantRecord
from mutagate.source.file import Source
from mutagate.system.errors import MutagateError


class Restored(NamedTuple):
    mutants: list[Mutant]  # of the files that are as they were
    changed: list[str]


def restore(port: Port, record: GateRecord) -> Restored:
    sources = {file: port.checkout.find(file) for file in {mutant.file for mutant in record.mutants}}
    same = {file: source for file, source in sources.items() if source and source.digest == record.sources.get(file)}
    mutants = [_mutant(mutant, same[mutant.file]) for mutant in record.mutants if mutant.file in same]
    return Restored(mutants, sorted(sources.keys() - same.keys()))


def _mutant(record: MutantRecord, source: Source) -> Mutant:
    if not record.line <= record.end_line <= len(source.lines):
        raise MutagateError(f"the record is damaged: {record.location} is not in the file. Run the gate again.")
    return Mutant(
        record.file,
        source.line_starts[record.line - 1] + record.column - 1,
        source.line_starts[record.end_line - 1] + record.end_column - 1,
        record.mutator,
        record.replacement,
        record.status,
        record.detail,
        record.covered_by,
        record.killed_by,
        record.name,
        record.rank,
        record.detected_in,
    )
