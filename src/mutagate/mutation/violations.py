"""The breaches of a gate's policy."""

import re

from mutagate.adapters import tool_of
from mutagate.allowlist.reader import Allowlist
from mutagate.core.mutant import Mutant
from mutagate.core.policy import entry_problem
from mutagate.project.port import Port
from mutagate.record.schema import Violation
from mutagate.source.file import Source


def find_violations(port: Port, allowlist: Allowlist, sources: list[Source], mutants: list[Mutant]) -> list[Violation]:
    violations = []
    for entry, path, line in allowlist.located:
        if problem := entry_problem(entry, port.gate.policy):
            violations.append(Violation(port.workspace.relative(path), line, f"{problem}."))
    if port.gate.policy.suppressions == "fail":
        violations += _suppressions(port, sources, mutants)
    return violations


def _suppressions(port: Port, sources: list[Source], mutants: list[Mutant]) -> list[Violation]:
    tool = tool_of(port)
    violations = []
    for source in sources:
        for mark in re.finditer(tool.suppression or "(?!)", source.text):
            message = f"`{mark[0]}` bypasses review. Remove it, and approve what survives."
            violations.append(Violation(source.file, source.line_of(mark.start()) + 1, message))
    # The cause may be spelt in a way that we do not know, or stand in another file.
    reported_files = {violation.file for violation in violations}
    for mutant in mutants:
        if mutant.is_ignored_by_rule:
            continue
        is_suppressed = mutant.status == "ignored" and tool.ignored_in_source and tool.ignored_in_source(mutant.detail)
        if is_suppressed and mutant.file not in reported_files:
            reported_files.add(mutant.file)
            message = f"the tool ignored mutants here ({mutant.detail}), which bypasses review. Remove the suppression."
            violations.append(Violation(mutant.file, port.checkout[mutant.file].line_of(mutant.start) + 1, message))
    return violations
