"""The breaches of a gate's policy."""

import re

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.core.policy import entry_problem
from mutagate.project.port import Port
from mutagate.record.schema import Violation
from mutagate.source.file import Source


def find_violations(port: Port, allowlist: Allowlist, sources: list[Source]) -> list[Violation]:
    policy = port.gate.policy
    violations = []
    for entry, path, line in allowlist.located:
        if problem := entry_problem(entry, policy):
            violations.append(Violation(port.workspace.relative(path), line, f"{problem}."))
    suppression = tool_of(port).suppression
    if policy.suppressions == "fail" and suppression:
        for source in sources:
            for mark in re.finditer(suppression, source.text):
                message = f"`{mark[0]}` bypasses review. Remove it, and approve what survives."
                violations.append(Violation(source.file, source.line_of(mark.start()) + 1, message))
    return violations
