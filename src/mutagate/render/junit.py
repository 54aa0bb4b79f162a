"""JUnit XML: a suite for each gate, with a case for the gate itself and for each survivor or cell."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mutagate.record.schema import GateRecord, MutantRecord, RunRecord, Weakening
from mutagate.render import labels
from mutagate.render.escape import escape_controls
from mutagate.render.labels import Sources
from mutagate.render.matrix import cell_details

_TAGS = {"passed": None, "failed": "failure", "skipped": "skipped"}


class _Case(NamedTuple):
    """A test case."""

    group: str
    name: str
    tag: str | None  # None if it passed
    lines: list[str]


def render(record: RunRecord, sources: Sources) -> str:
    root = Element("testsuites", name="mutagate")
    if record.weakenings:
        root.append(
            _suite(labels.weakenings_title(record.weakenings), list(map(_weakening_case, record.weakenings)), 0)
        )
    root.extend(map(_gate_suite, record.gates))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _weakening_case(weakening: Weakening) -> _Case:
    name = f"{weakening.file}:{weakening.line} {weakening.message}"
    return _Case(f"{weakening.gate}.weakenings", name, "skipped", [weakening.message, *weakening.code])


def _gate_suite(gate: GateRecord) -> Element:
    cases = []
    for case in _cases(gate):
        if case.tag and gate.informational:
            case = case._replace(tag="skipped")
        cases.append(case)
    return _suite(gate.name, cases, gate.seconds)


def _suite(name: str, cases: list[_Case], seconds: float) -> Element:
    tags = Counter(case.tag for case in cases)
    suite = Element(
        "testsuite",
        tests=str(len(cases)),
        failures=str(tags["failure"]),
        errors=str(tags["error"]),
        skipped=str(tags["skipped"]),
        name=escape_controls(name),
        time=str(seconds),
    )
    for case in cases:
        element = SubElement(suite, "testcase", classname=escape_controls(case.group), name=escape_controls(case.name))
        text = "\n".join(map(escape_controls, case.lines))
        if case.tag:
            SubElement(element, case.tag, message=escape_controls(case.lines[0])).text = text
        elif case.lines:
            SubElement(element, "system-out").text = text
    return suite


def _cases(gate: GateRecord) -> Iterator[_Case]:
    has_failing_case = gate.survivors or any(cell.blocks_the_gate for cell in gate.cells)
    if not (gate.status == "failed" and has_failing_case):
        summary = [*(gate.reason or gate.status).split("\n"), labels.summary_line(gate), *labels.remarks(gate)]
        yield _Case(gate.name, "gate", _TAGS.get(gate.status, "error"), summary)
    if rules := labels.rule_lines(gate):
        yield _Case(gate.name, "ignore rules", None, rules)
    for mutant in gate.mutants:
        if mutant.verdict == "unexcused":
            yield _mutant_case(gate, mutant, "failure", labels.status_label(mutant))
    for mutant in gate.mutants:
        if mutant.verdict in ("debt", "inherited"):
            yield _mutant_case(gate, mutant, "skipped", mutant.verdict)
    for cell in gate.cells:
        group = f"{gate.name}.{cell.scenario}"
        if cell.status == "passed":
            yield _Case(group, cell.label, None, [])
        elif cell.blocks_the_gate:
            yield _Case(group, cell.label, _TAGS.get(cell.status, "error"), cell_details(cell))
        else:
            yield _Case(group, cell.label, "skipped", cell_details(cell))


def _mutant_case(gate: GateRecord, mutant: MutantRecord, tag: str, outcome: str) -> _Case:
    lines = [f"{labels.change(mutant)}: {outcome}", mutant.location, *labels.diff_lines(mutant.before, mutant.after)]
    lines += [*labels.evidence(mutant), labels.next_step(gate, mutant)]
    return _Case(f"{gate.name}.{mutant.file}", f"{mutant.scope} {mutant.mutator} {mutant.id}".strip(), tag, lines)
