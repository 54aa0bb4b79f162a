"""One page that needs nothing else. The run goes in as JSON, and the page's script only ever shows it as text."""

from collections import Counter
from importlib import resources

import msgspec

from mutagate.record.schema import GateRecord, RunRecord
from mutagate.render import labels
from mutagate.render.labels import Sources


def render(record: RunRecord, sources: Sources) -> str:
    run = {"id": record.run_id, "status": record.status, "started": record.started, "git": record.git}
    data = msgspec.json.encode(run | {"gates": [_gate(gate, sources) for gate in record.gates]}).decode()
    folder = resources.files(__package__) / "page"
    page, style, script = (folder.joinpath(name).read_text("utf-8") for name in ("page.html", "page.css", "page.js"))
    return (
        page.replace("/*STYLE*/", style)
        .replace("/*SCRIPT*/", script)
        .replace("/*DATA*/", labels.escape_json(data).replace("<", "\\u003c"))
    )


def _gate(gate: GateRecord, sources: Sources) -> dict[str, object]:
    reasons = {entry.mutant: entry.reason for entry in gate.entries if entry.state == "used"}
    bars: dict[str, Counter[str]] = {}
    shown: dict[str, list[object]] = {}
    for mutant in gate.mutants:
        if mutant.file not in bars:
            bars[mutant.file], shown[mutant.file] = Counter(), []
        bars[mutant.file][mutant.verdict] += 1
        if mutant.verdict != "detected":
            shown[mutant.file].append(
                {
                    key: getattr(mutant, key)
                    for key in (
                        "id",
                        "line",
                        "column",
                        "end_line",
                        "end_column",
                        "scope",
                        "mutator",
                        "verdict",
                        "before",
                        "after",
                    )
                }
                | {
                    "change": labels.change(mutant),
                    "fate": labels.status_label(mutant),
                    "tests": mutant.covered_by[:5],
                    "siblings": labels.evidence(mutant),
                    "reason": reasons.get(mutant.id),
                    "command": labels.approve_command(gate, mutant) if mutant.verdict == "unexcused" else None,
                }
            )
    return {
        **{
            key: getattr(gate, key)
            for key in ("name", "tool", "tool_version", "status", "reason", "counts", "notes", "violations")
        },
        "tally": labels.summary_line(gate),
        "remarks": labels.remarks(gate),
        "files": [
            {
                "path": file,
                "counts": dict(bars[file]),
                "mutants": shown[file],
                "source": sources.get(file) if shown[file] else None,
            }
            for file in bars
        ],
        "entries": [
            {
                key: getattr(entry, key)
                for key in (
                    "file",
                    "scope",
                    "line",
                    "original",
                    "replacement",
                    "kind",
                    "reason",
                    "approved_by",
                    "approved_on",
                    "expires",
                )
            }
            | {"state": labels.entry_label(entry), "message": labels.entry_message(entry)}
            for entry in gate.entries
        ],
        "left_out": labels.left_out_lines(gate),
        "matrices": [
            {
                "title": matrix.title,
                "columns": matrix.columns,
                "rows": [[name, [[cell.status, labels.cell_text(cell)] for cell in row]] for name, row in matrix.rows],
                "details": [
                    [cell.label, labels.cell_details(cell)]
                    for _, row in matrix.rows
                    for cell in row
                    if cell.status != "passed"
                ],
            }
            for matrix in labels.matrices(gate)
        ],
    }
