"""What a reason has to be, and what a gate's `policy` demands besides."""

import re

from mutagate.core.entry import Entry
from mutagate.core.rules import Policy

_PLACEHOLDER = re.compile(
    r"\W*(?:(?:todo|tbd|fixme|xxx+)\b.*|\d+|wip|n/?a|none|null|ok|x|test|placeholder|reason|why|text"
    r"|your reason(?: here)?|equivalent|unreachable|debt|why no test can kill it)?\W*|<[^<>]*>",
    re.IGNORECASE | re.DOTALL,
)


def reason_problem(reason: str) -> str | None:
    if _PLACEHOLDER.fullmatch(reason.strip()):
        return "the reason is blank or a placeholder. Say why no test can kill the mutant, for the next reader"
    return None


def entry_problem(entry: Entry, policy: Policy) -> str | None:
    if len(entry.reason.strip()) < policy.min_reason_length:
        return f"the gate's policy requires a reason of at least {policy.min_reason_length} characters. Say more"
    if entry.kind not in policy.kinds:
        return f"the gate's policy allows no `{entry.kind}` entries. Write a test, or use: {', '.join(policy.kinds)}"
    if policy.approvers and entry.approved_by not in policy.approvers:
        return (
            f"the gate's policy requires approval by one of: {', '.join(policy.approvers)}. Have one of them approve it"
        )
    if policy.require_approver and not (entry.approved_by or "").strip():
        return "the gate's policy requires `approved_by`. Approve with --by NAME, or set git's user.name"
    return None
