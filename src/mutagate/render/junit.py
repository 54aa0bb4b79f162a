"""JUnit XML: a suite for each gate, with a case for the gate itself and for each survivor or cell."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mutagate.record.schema import GateRecord, RunRecord
from mutagate.render import labels
from mutagate.render.labels import Sources

_TAGS = {"passed": None, "failed": "failure", "skipped": "skipped"}


class _Case(NamedTuple):
    group: str
    name: str
    tag: str | None
    lines: list[str]


def render(record: RunRecord, sources: Sources) -> str:
    root = Element("testsuites", name="mutagate")
    for gate in record.gates:
        cases = [case._replace(tag="skipped") if case.tag and gate.informational else case for case in _cases(gate)]
        tags = Counter(case.tag for case in cases)
        totals = {"tests": len(cases), "failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
        suite = SubElement(
            root,
            "testsuite",
            {key: str(n) for key, n in totals.items()},
            name=labels.escape_controls(gate.name),
            time=f"{gate.seconds}",
        )
        for case in cases:
            element = SubElement(
                suite, "testcase", classname=labels.escape_controls(case.group), name=labels.escape_controls(case.name)
            )
            if case.tag or case.lines:
                attributes = {"message": labels.escape_controls(case.lines[0])} if case.tag else {}
                SubElement(element, case.tag or "system-out", attributes).text = "\n".join(
                    map(labels.escape_controls, case.lines)
                )
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _cases(gate: GateRecord) -> Iterator[_Case]:
    summary = [*(gate.reason or gate.status).split("\n"), labels.summary_line(gate), *labels.remarks(gate)]
    explained = gate.status == "failed" and (
        gate.survivors or any(cell.status == "failed" and not cell.informational for cell in gate.cells)
    )
    if not explained:
        yield _Case(gate.name, "gate", _TAGS.get(gate.status, "error"), summary)
    for mutant in gate.mutants:
        if mutant.verdict in ("unexcused", "debt"):
            lines = [
                f"{labels.change(mutant)}: {labels.status_label(mutant) if mutant.verdict != 'debt' else 'debt'}",
                mutant.location,
            ]
            lines += [*(f"- {text}" for text in mutant.before), *(f"+ {text}" for text in mutant.after)]
            lines += [*labels.evidence(mutant), labels.approve_command(gate, mutant)]
            tag = "failure" if mutant.verdict == "unexcused" else "skipped"
            yield _Case(
                f"{gate.name}.{mutant.file}", f"{mutant.scope} {mutant.mutator} {mutant.id}".strip(), tag, lines
            )
    for cell in gate.cells:
        gates = cell.status == "passed" or (cell.status in ("failed", "error") and not cell.informational)
        lines = labels.cell_details(cell) if cell.status != "passed" else []
        yield _Case(
            f"{gate.name}.{cell.scenario}", cell.label, _TAGS.get(cell.status, "error") if gates else "skipped", lines
        )
