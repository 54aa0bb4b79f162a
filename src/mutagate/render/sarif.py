"""SARIF 2.1.0, within what GitHub's code scanning accepts."""

import json
from urllib.parse import quote

from mutagate.record.schema import GateRecord, RunRecord
from mutagate.render import labels
from mutagate.render.labels import Problem, Sources

_MOST_RUNS = 20
_MOST_RESULTS = 5_000  # of a run; GitHub takes 25,000 and keeps these


def render(record: RunRecord, sources: Sources) -> str:
    gates = record.gates
    batches = (
        [[gate] for gate in gates]
        if len(gates) <= _MOST_RUNS
        else [*([gate] for gate in gates[: _MOST_RUNS - 1]), gates[_MOST_RUNS - 1 :]]
    )
    document = {
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [_run(record, batch) for batch in batches],
    }
    return json.dumps(document, indent=1) + "\n"


def _run(record: RunRecord, gates: list[GateRecord]) -> dict[str, object]:
    problems = [problem for gate in gates for problem in labels.problems(gate, record.git_prefix)]
    shown = problems[:_MOST_RESULTS]
    notices = [f"{gate.name}: {remark}" for gate in gates for remark in labels.remarks(gate)]
    notices += [f"{len(problems) - len(shown)} more results were left out."] if len(shown) < len(problems) else []
    rules = [{"id": rule, "shortDescription": {"text": _braced(rule)}} for rule in dict.fromkeys(p.rule for p in shown)]
    return {
        "tool": {"driver": {"name": "mutagate", "version": record.mutagate_version, "rules": rules}},
        "automationDetails": {"id": f"mutagate/{gates[0].name}/"},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": all(gate.has_verdict or gate.status == "skipped" for gate in gates),
                "toolExecutionNotifications": [
                    {"level": "note", "message": {"text": _braced(text)}} for text in notices
                ],
            }
        ],
        "results": list(map(_result, shown)),
    }


def _result(problem: Problem) -> dict[str, object]:
    region = {"startLine": problem.line}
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
    return labels.escape_lines(text).replace("{", "{{").replace("}", "}}")
