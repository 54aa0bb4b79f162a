"""From a tool's findings to the gate's record and status."""

import functools
import os
import typing
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from mutagate.adapters import ADAPTERS
from mutagate.allowlist.reader import Allowlist
from mutagate.core import policy
from mutagate.core.assessment import Assessment, MutantIndex
from mutagate.core.grouping import Grouper
from mutagate.core.identity import IdentifiedMutant, original_of
from mutagate.core.judge import EntryResult, RunProblemKind, check_run
from mutagate.core.moves import Move
from mutagate.core.mutant import LeftOut, Mutant, State, Status, ToolResult, Verdict
from mutagate.mutation import messages
from mutagate.mutation.messages import pluralize
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.record.schema import EntryRecord, GateRecord, MoveRecord, MutantRecord
from mutagate.source.file import Source
from mutagate.system.redaction import redactor

_EXCERPT_LINES = 8
_EXCERPT_MARGIN = 200


def conclude(record: GateRecord, port: Port, findings: ToolResult, allowlist: Allowlist, *, strict: bool) -> None:
    """Fills in the record. `record.partial` says which part of the perimeter the findings are for."""
    adapter = ADAPTERS[port.gate.tool]
    parts = record.partial.parts if record.partial else None
    selection = None if parts is None else Selection(port.checkout, parts)
    record.tool_version = findings.tool_version or record.tool_version
    record.notes += findings.notes
    index = MutantIndex(port, list(_in_scope(port, findings.mutants, selection, record.notes)))
    assessment = Assessment(index, allowlist.entries)
    suspicion = check_run([found.mutant for found in index.mutants], port.gate.limits, full=record.partial is None)
    if suspicion is None or suspicion.fault is not RunProblemKind.PENDING:
        record.complete = True
        record.mutants = list(_mutant_records(assessment))
        rows = zip(assessment.entry_results, assessment.moves, allowlist.lines, strict=True)
        record.entries = [_entry_record(assessment, *row) for row in rows]
        record.sources = {file: port.checkout[file].digest for file in dict.fromkeys(m.file for m in record.mutants)}
        record.left_out = list(_left_out(index, findings.left_out, selection))
        record.violations = list(policy.violations(port, allowlist, index.sources, adapter.suppression))
        record.notes += [
            f"{file} does not parse, so its scopes may be wider than its functions."
            for file in record.sources
            if not port.checkout[file].outline.parses
        ]
        record.counts = _counts(record)
    if suspicion:
        record.status, record.reason = "error", messages.explain_doubt(suspicion, adapter.no_kill_hint)
    else:
        record.reason = "; ".join(_failures(record, port, strict=strict)) or None
        record.status = "failed" if record.reason else "passed"


def excerpt(source: Source, mutant: Mutant) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The lines that the mutant changes, before and after."""
    first, last = source.line_of(mutant.start), source.line_of(mutant.end)
    lead = source.text[max(source.line_starts[first], mutant.start - _EXCERPT_MARGIN) : mutant.start]
    trail = source.text[
        mutant.end : min(source.line_starts[last] + len(source.lines[last]), mutant.end + _EXCERPT_MARGIN)
    ]
    replacement = mutant.replacement if mutant.rank is None else f"⟨{mutant.replacement}⟩"
    return _shortened(lead + source.text[mutant.start : mutant.end] + trail), _shortened(lead + replacement + trail)


def _shortened(text: str) -> tuple[str, ...]:
    lines = [line[: 3 * _EXCERPT_MARGIN] for line in text.split("\n")]
    if len(lines) > _EXCERPT_LINES:
        lines[_EXCERPT_LINES - 2 : -1] = [f"… {len(lines) - _EXCERPT_LINES + 1} more lines"]
    return tuple(lines)


def _in_scope(port: Port, mutants: list[Mutant], selection: Selection | None, notes: list[str]) -> Iterator[Mutant]:
    per_file = Counter(mutant.file for mutant in mutants)
    outside = {file for file in per_file if not port.covers(file)}
    if outside and selection is None:
        dropped = pluralize(sum(per_file[file] for file in outside), "mutant")
        notes.append(
            f"Not judged: {dropped} outside the perimeter, in {min(outside)}{' and others' * (len(outside) > 1)}."
        )
    for mutant in mutants:
        if mutant.file not in outside and (selection is None or selection.contains(mutant.file, mutant.start)):
            yield mutant


def _mutant_records(assessment: Assessment) -> Iterator[MutantRecord]:
    grouper, redact = Grouper(), functools.cache(redactor({**os.environ, **assessment.port.env}))
    for found in assessment.index.mutants:
        mutant, scope = found.mutant, found.place.scope
        record = MutantRecord(
            found.id,
            mutant.file,
            *scope.source.position(mutant.start),
            *scope.source.position(mutant.end),
            scope.name,
            mutant.mutator,
            original_of(scope.source, mutant),
            mutant.replacement,
            mutant.status,
            assessment.verdicts[found.id],
            redact(mutant.detail),
            mutant.covered_by,
            mutant.killed_by,
            mutant.name,
            mutant.rank,
            mutant.detected_in,
        )
        if record.verdict not in ("detected", "uncounted"):
            record.before, record.after = excerpt(scope.source, mutant)
        if record.verdict == "unexcused":
            record.pattern = grouper.key(found)
        yield record


def _entry_record(assessment: Assessment, result: EntryResult, move: Move | None, line: int) -> EntryRecord:
    entry, found = result.match.entry, result.match.found
    candidates = [other.id for other in assessment.candidates_for(entry)] if result.state == "ambiguous" else []
    record = EntryRecord(
        **{key: value for key, value in structs.asdict(entry).items() if key != "anchor"},
        state=result.state,
        allowlist_line=line,
        mutant=found.id if isinstance(found, IdentifiedMutant) else None,
        message=messages.explain_entry(result, move, assessment.port.name, candidates),
        recheck=result.recheck,
    )
    if move:
        target = move.found.id if move.found else None
        record.move = MoveRecord(move.cause, move.place.scope.source.file, move.place.line + 1, target, move.exact)
    return record


def _left_out(index: MutantIndex, known: list[LeftOut], selection: Selection | None) -> Iterator[LeftOut]:
    hint = ADAPTERS[index.port.gate.tool].unmutated_hint
    reasons = {item.file: item.reason for item in known if item.scope is None}
    starts: dict[str, list[int]] = {}
    for found in index.mutants:
        starts.setdefault(found.mutant.file, []).append(found.mutant.start)
    for file in index.sources:
        if selection and file not in selection.parts:
            continue
        source, offsets = index.port.checkout[file], starts.get(file, [])
        if not offsets and (selection is None or selection.spans(file) is None):
            if source.code_lines:
                yield LeftOut(file, None, reasons.get(file, hint))
            continue
        done = 0
        for region in source.outline.regions:
            is_bare = bisect_left(offsets, region.start) == bisect_left(offsets, region.end)
            in_scope = selection is None or selection.contains(file, region.start)
            if region.kind == "function" and region.start >= done and is_bare and in_scope:
                yield LeftOut(file, region.name, hint)
                done = region.end


def _counts(record: GateRecord) -> dict[str, int]:
    seen = Counter[str](mutant.status for mutant in record.mutants)
    seen.update(mutant.verdict for mutant in record.mutants)
    seen.update(entry.state for entry in record.entries)
    keys = (key for choices in (Status, Verdict, State) for key in typing.get_args(choices) if key != "pending")
    return {
        "total": len(record.mutants),
        **{key: seen[key] for key in keys},
        "recheck": sum(entry.recheck for entry in record.entries),
        "left_out": len(record.left_out),
    }


def _failures(record: GateRecord, port: Port, *, strict: bool) -> Iterator[str]:
    counts = record.counts
    if counts["unexcused"]:
        yield pluralize(counts["unexcused"], "unexcused survivor")
    if counts["stale"] and strict:
        yield pluralize(counts["stale"], "stale entry", "stale entries")
    if counts["recheck"] and port.gate.recheck == "fail":
        yield pluralize(counts["recheck"], "entry", "entries") + " to recheck"
    if record.violations:
        yield pluralize(len(record.violations), "breach", "breaches") + " of policy"
