"""SARIF 2.1.0, within what GitHub's code scanning accepts."""

import json
from urllib.parse import quote

from mutagate.record.schema import GateRecord, RunRecord
from mutagate.render import labels
from mutagate.render.escape import escape_lines
from mutagate.render.labels import Sources
from mutagate.render.problems import Problem, gate_problems, weakening_problems

_MOST_RUNS = 20
_MOST_RESULTS = 5_000  # of a run; GitHub takes 25,000 and keeps these

_HELP = "For a survivor, write a test that kills it, or review it with `mutagate review`. The message has the details."


def render(record: RunRecord, sources: Sources) -> str:
    runs = [_run(record, [gate]) for gate in record.gates[: _MOST_RUNS - 1]]
    if remaining_gates := record.gates[_MOST_RUNS - 1 :]:
        runs.append(_run(record, remaining_gates))
    document = {
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": runs,
    }
    return json.dumps(document, indent=1) + "\n"


def _run(record: RunRecord, gates: list[GateRecord]) -> dict[str, object]:
    # Those of a gate that was removed go with the first gate.
    names = {gate.name for gate in gates}
    others = {gate.name for gate in record.gates} - names
    problems = []
    for problem in weakening_problems(record):
        if problem.gate in names or (problem.gate not in others and gates[0] is record.gates[0]):
            problems.append(problem)
    notices = []
    for gate in gates:
        problems += gate_problems(gate, record.git_prefix)
        for remark in (*labels.remarks(gate), *labels.rule_lines(gate)):
            notices.append(_notice(f"{gate.name}: {remark}"))
    if len(problems) > _MOST_RESULTS:
        notices.append(_notice(f"{len(problems) - _MOST_RESULTS} more results were left out."))
        problems = problems[:_MOST_RESULTS]
    rules = []
    for rule in dict.fromkeys(problem.rule for problem in problems):
        texts = {"shortDescription": rule, "fullDescription": f"mutagate reports: {rule}.", "help": _HELP}
        rules.append({"id": rule} | {key: {"text": _braced(text)} for key, text in texts.items()})
    is_successful = not any(gate.is_broken for gate in gates)
    return {
        "tool": {"driver": {"name": "mutagate", "version": record.mutagate_version, "rules": rules}},
        "automationDetails": {"id": f"mutagate/{gates[0].name}/"},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": is_successful, "toolExecutionNotifications": notices}],
        "results": list(map(_result, problems)),
    }


def _notice(text: str) -> dict[str, object]:
    return {"level": "note", "message": {"text": _braced(text)}}


def _result(problem: Problem) -> dict[str, object]:
    region = {"startLine": problem.line, "startColumn": 1, "endLine": problem.line, "endColumn": 2}
    if mutant := problem.mutant:
        region |= {"startColumn": mutant.column, "endLine": mutant.end_line, "endColumn": mutant.end_column}
    return {
        "ruleId": problem.rule,
        "level": problem.level,
        "message": {"text": _braced(problem.message).replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": quote(problem.file)}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": problem.fingerprint},
    }


def _braced(text: str) -> str:
    """In a SARIF message a single brace starts a placeholder."""
    return escape_lines(text).replace("{", "{{").replace("}", "}}")
