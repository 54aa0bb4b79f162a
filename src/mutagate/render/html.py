"""One page that needs nothing else. The run goes in as JSON, and the page's script only ever shows it as text."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from importlib import resources

import msgspec
from msgspec import Struct

from mutagate.record.schema import EntryRecord, GateRecord, MutantRecord, RunRecord, Weakening
from mutagate.render import labels
from mutagate.render.escape import escape_json
from mutagate.render.labels import Sources
from mutagate.render.matrix import Matrix, cell_text, failures, matrices


def render(record: RunRecord, sources: Sources) -> str:
    return encoded_page(record, sources).decode()


def encoded_page(record: RunRecord, sources: Sources) -> bytes:
    """As text, the page of a large run would take several times the memory."""
    run = {"id": record.run_id, "status": record.status, "started": record.started, "git": record.git}
    findings = {
        "weakenings": list(map(_weakening, record.weakenings)),
        "gates": [_gate(gate, sources) for gate in labels.worst_first(record.gates)],
    }
    data = escape_json(msgspec.json.encode(run | findings)).replace(b"<", b"\\u003c")
    folder = resources.files(__package__) / "page"
    page, style = (folder.joinpath(name).read_bytes() for name in ("page.html", "page.css"))
    script = b"\n".join(file.read_bytes() for file in sorted(folder.joinpath("script").iterdir(), key=str))
    return page.replace(b"/*STYLE*/", style).replace(b"/*SCRIPT*/", script).replace(b"/*DATA*/", data)


_GATE_FIELDS = ("name", "tool", "tool_version", "status", "reason", "counts", "violations", "allowlist")
_MUTANT_FIELDS = ("id", "line", "column", "end_line", "end_column", "scope", "mutator", "verdict", "before", "after")
_ENTRY_FIELDS = ("file", "scope", "line", "mutator", "original", "replacement", "kind", "reason", "mutant")
_APPROVAL_FIELDS = ("approved_by", "approved_on", "expires", "allowlist_file", "allowlist_line")


def _gate(gate: GateRecord, sources: Sources) -> dict[str, object]:
    return _fields(gate, _GATE_FIELDS) | {
        "summary": labels.summary_line(gate),
        "remarks": list(filter(None, [labels.coverage_line(gate), *labels.remarks(gate)])),
        "notes": [*gate.notes, *gate.advice, *(f"Timeout at {text}" for text in labels.timeout_lines(gate))],
        "findings": [(finding.id, finding.message) for finding in gate.findings],
        "files": _files(gate, sources),
        "entries": list(map(_entry, gate.entries)),
        "left_out": [*labels.left_out_lines(gate), *(f"Ignore rule {text}" for text in labels.rule_lines(gate))],
        "section": _section_with_the_cause(gate),
        "matrices": list(map(_matrix, matrices(gate))),
    }


def _weakening(weakening: Weakening) -> dict[str, object]:
    return {"kind": weakening.kind, "text": labels.weakening_line(weakening), "code": weakening.code}


def _section_with_the_cause(gate: GateRecord) -> str:
    if any(cell.blocks_the_gate for cell in gate.cells):
        return "parity"
    if gate.status != "failed":
        return "gaps"
    if gate.survivors:
        return "findings"
    if gate.violations or gate.counts.get("stale_rules"):
        return "gaps"
    return "parity" if gate.cells else "entries"


def _files(gate: GateRecord, sources: Sources) -> list[dict[str, object]]:
    used_entries = gate.used_entries
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    shown: dict[str, list[object]] = defaultdict(list)
    detected: dict[str, list[object]] = defaultdict(list)
    for mutant in gate.mutants:
        verdicts[mutant.file][mutant.verdict] += 1
        if mutant.verdict == "detected":
            place = (mutant.id, mutant.line, mutant.column, mutant.scope)
            detected[mutant.file].append((*place, mutant.mutator, labels.change(mutant), mutant.status))
        else:
            shown[mutant.file].append(_mutant(gate, mutant, used_entries.get(mutant.id)))

    files: list[dict[str, object]] = []
    for file, counts in verdicts.items():
        source = sources.get(file) if shown[file] else None
        mutants = {"mutants": shown[file], "detected": detected[file]}
        files.append({"path": file, "counts": dict(counts), "source": source, **mutants})
    return files


def _matrix(matrix: Matrix) -> dict[str, object]:
    rows = []
    for name, cells in matrix.rows.items():
        rows.append([name, [[cell.status, cell_text(cell)] for cell in cells]])
    return {
        "title": matrix.title,
        "columns": matrix.columns,
        "rows": rows,
        "failures": list(failures(matrix)),
        "has_failed": any(cell.status in ("failed", "error") for cell in matrix.cells),
    }


def _mutant(gate: GateRecord, mutant: MutantRecord, entry: EntryRecord | None) -> dict[str, object]:
    data = _fields(mutant, _MUTANT_FIELDS) | {
        "finding": mutant.finding,
        "change": labels.change(mutant),
        "status_label": labels.status_label(mutant),
        "tests": mutant.covered_by[:5],
        "evidence": labels.evidence(mutant),
    }
    if entry:
        data["reason"] = entry.reason
    if mutant.verdict == "unexcused":
        data["remedy"] = labels.remedy(mutant)
        data["command"] = labels.approve_command(gate, mutant)
    return data


def _entry(entry: EntryRecord) -> dict[str, object]:
    described = {"state": labels.entry_label(entry), "message": labels.entry_message(entry)}
    return _fields(entry, _ENTRY_FIELDS + _APPROVAL_FIELDS) | described


def _fields(record: Struct, names: Iterable[str]) -> dict[str, object]:
    return {name: getattr(record, name) for name in names}
