"""The mutation-testing-report-schema, so that Stryker's dashboard and viewer show every port."""

import json
from pathlib import PurePosixPath

from mutagate.core.elements_schema import STATUSES
from mutagate.record.convert import span_of
from mutagate.record.schema import EntryRecord, MutantRecord, RunRecord
from mutagate.render.escape import escape_json
from mutagate.render.labels import Sources
from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.positions import Positions, line_breaks
from mutagate.system.errors import Code, MutagateError

_THEIR_STATUS = {ours: theirs for theirs, ours in STATUSES.items()}


class _FileWriter:
    """Collects the mutants of one file, from any number of gates."""

    def __init__(self, file: str, sources: Sources) -> None:
        if file not in sources:
            message = f"{file} has changed since that run, and this format embeds it. Check out the run's commit."
            raise MutagateError(Code.STALE_RESULT, message)
        self._source = Source(file, sources[file])
        self._positions = Positions(sources[file], "utf-16-le", line_breaks(file))
        self._mutants: dict[str, dict[str, object]] = {}

    def add(self, mutant: MutantRecord, entry: EntryRecord | None) -> None:
        start, end = span_of(mutant, self._source)
        change_key = "replacement" if mutant.rank is None else "description"
        self._mutants[mutant.id] = {
            "id": mutant.id,
            "mutatorName": mutant.mutator,
            change_key: mutant.replacement,
            "location": {"start": self._position(start), "end": self._position(end)},
            # An excused mutant stays a survivor, so that judging this report again excuses nothing by itself.
            "status": _THEIR_STATUS[mutant.status],
            "statusReason": f"{entry.kind}: {entry.reason}" if entry else mutant.detail,
            "coveredBy": mutant.covered_by,
            "killedBy": mutant.killed_by,
        }

    def as_json(self) -> dict[str, object]:
        source = self._source
        language = language_of(source.file)
        name = language.name if language else PurePosixPath(source.file).suffix.lstrip(".")
        return {"language": name, "source": source.text, "mutants": list(self._mutants.values())}

    def _position(self, offset: int) -> dict[str, int]:
        line, column = self._positions.position(offset)
        return {"line": line, "column": column}


def render(record: RunRecord, sources: Sources) -> str:
    writers: dict[str, _FileWriter] = {}
    tests: list[str] = []
    for gate in record.gates:
        used_entries = gate.used_entries
        for mutant in gate.mutants:
            if mutant.status == "unmutated":  # the schema has no status for it
                continue
            if mutant.file not in writers:
                writers[mutant.file] = _FileWriter(mutant.file, sources)
            writers[mutant.file].add(mutant, used_entries.get(mutant.id))
            tests += mutant.covered_by + mutant.killed_by
    report = {
        "schemaVersion": "2",
        "thresholds": {"high": 100, "low": 100},
        "framework": {"name": "mutagate", "version": record.mutagate_version},
        "files": {file: writer.as_json() for file, writer in writers.items()},
        "testFiles": {"": {"tests": [{"id": test, "name": test} for test in dict.fromkeys(tests)]}},
    }
    return escape_json(json.dumps(report).encode()).decode() + "\n"
