"""What a reason has to be, and what a gate's `policy` demands besides."""

import re
from collections.abc import Iterable, Iterator

from mutagate.allowlist.reader import Allowlist
from mutagate.core.entry import Entry
from mutagate.project.gate_file import Policy
from mutagate.project.port import Port
from mutagate.record.schema import Violation

_PLACEHOLDER = re.compile(
    r"\W*(?:(?:todo|tbd|fixme|xxx+)\b.*|wip|n/?a|none|null|ok|x|test|placeholder|reason|why|text|your reason(?: here)?"
    r"|equivalent|unreachable|debt|why no test can kill it)?\W*|<[^<>]*>",
    re.IGNORECASE | re.DOTALL,
)


def reason_problem(reason: str) -> str | None:
    if _PLACEHOLDER.fullmatch(reason.strip()):
        return "the reason is blank or a placeholder. Say why no test can kill the mutant, for the next reader"
    return None


def entry_problem(entry: Entry, policy: Policy) -> str | None:
    if len(entry.reason.strip()) < policy.min_reason_length:
        return f"the gate's policy wants a reason of at least {policy.min_reason_length} characters. Say more"
    if entry.kind not in policy.kinds:
        return f"the gate's policy allows no `{entry.kind}` entries. Write a test, or use: {', '.join(policy.kinds)}"
    if policy.approvers and entry.approved_by not in policy.approvers:
        return f"the gate's policy wants approval by one of: {', '.join(policy.approvers)}. Have one of them approve it"
    if policy.require_approver and not (entry.approved_by or "").strip():
        return "the gate's policy wants `approved_by`. Approve with --by NAME, or set git's user.name"
    return None


def violations(
    port: Port, allowlist: Allowlist, sources: Iterable[str], suppression: str | None
) -> Iterator[Violation]:
    for entry, line in zip(allowlist.entries, allowlist.lines, strict=True):
        if problem := entry_problem(entry, port.gate.policy):
            yield Violation(port.workspace.relative(allowlist.path), line, f"{problem}.")
    if port.gate.policy.suppressions == "fail" and suppression:
        for source in map(port.checkout.__getitem__, sources):
            for found in re.finditer(suppression, source.text):
                message = f"`{found[0]}` bypasses review. Remove it, and approve what survives."
                yield Violation(source.file, source.line_of(found.start()) + 1, message)
