"""GitLab's Code Quality report."""

import json

from mutagate.record.schema import RunRecord
from mutagate.render.escape import escape_lines
from mutagate.render.labels import Sources
from mutagate.render.problems import all_problems


def render(record: RunRecord, sources: Sources) -> str:
    findings = [
        {
            "description": escape_lines(f"{problem.title}: {problem.message}"),
            "check_name": f"mutagate/{problem.rule}",
            "fingerprint": problem.fingerprint,
            "severity": "major" if problem.level == "error" else "minor",
            "location": {"path": problem.file, "lines": {"begin": problem.line}},
        }
        for problem in all_problems(record)
    ]
    return json.dumps(findings, indent=1) + "\n"
