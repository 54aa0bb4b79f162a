"""The mutation-testing-report-schema, so that Stryker's dashboard and viewer show every port."""

import json
from pathlib import PurePosixPath

from mutagate.adapters.elements import STATUSES, line_breaks
from mutagate.record.schema import MutantRecord, RunRecord
from mutagate.render.labels import Sources, escape_json
from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.positions import Positions
from mutagate.system.errors import MutagateError

_THEIR_STATUS = {ours: theirs for theirs, ours in STATUSES.items()}


def render(record: RunRecord, sources: Sources) -> str:
    by_file: dict[str, dict[str, dict[str, object]]] = {}
    places: dict[str, tuple[Source, Positions]] = {}
    tests: dict[str, None] = {}
    for gate in record.gates:
        reasons = {entry.mutant: f"{entry.kind}: {entry.reason}" for entry in gate.entries if entry.state == "used"}
        for mutant in gate.mutants:
            file = mutant.file
            if file not in sources:
                raise MutagateError(
                    f"{file} has changed since that run, and this format embeds it. Check out the run's commit."
                )
            if file not in places:
                places[file] = Source(file, sources[file]), Positions(sources[file], "utf-16-le", line_breaks(file))
            if not mutant.line <= mutant.end_line <= len(places[file][0].lines):
                raise MutagateError(f"the record is damaged: {mutant.location} is not in the file. Run the gate again.")
            by_file.setdefault(file, {})[mutant.id] = _mutant(
                mutant, *places[file], reasons.get(mutant.id, mutant.detail)
            )
            tests |= dict.fromkeys((*mutant.covered_by, *mutant.killed_by))
    report = {
        "schemaVersion": "2",
        "thresholds": {"high": 100, "low": 100},
        "framework": {"name": "mutagate", "version": record.mutagate_version},
        "files": {
            file: {"language": _language(file), "source": sources[file], "mutants": [*found.values()]}
            for file, found in by_file.items()
        },
        "testFiles": {"": {"tests": [{"id": test, "name": test} for test in tests]}},
    }
    return escape_json(json.dumps(report)) + "\n"


def _mutant(mutant: MutantRecord, source: Source, positions: Positions, reason: str) -> dict[str, object]:
    def position(line: int, column: int) -> dict[str, int]:
        return dict(zip(("line", "column"), positions.position(source.line_starts[line - 1] + column - 1), strict=True))

    return {
        "id": mutant.id,
        "mutatorName": mutant.mutator,
        "replacement" if mutant.rank is None else "description": mutant.replacement,
        "location": {
            "start": position(mutant.line, mutant.column),
            "end": position(mutant.end_line, mutant.end_column),
        },
        # An excused mutant stays a survivor, so that judging this report again excuses nothing by itself.
        "status": _THEIR_STATUS[mutant.status],
        "statusReason": reason,
        "coveredBy": mutant.covered_by,
        "killedBy": mutant.killed_by,
    }


def _language(file: str) -> str:
    language = language_of(file)
    return language.name if language else PurePosixPath(file).suffix.lstrip(".")
