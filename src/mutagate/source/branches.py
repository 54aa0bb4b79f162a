"""The branches of a file: the bodies of its conditions, cases, handlers and loops."""

from typing import NamedTuple

from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.outline import Span

_WITH_A_BODY = (
    r"(if|for|foreach|for_in|while)_statement|if_expression|(elif|else|except|catch|case)_clause"
    r"|\w+_case|switch_(default|section)"
)


class Branch(NamedTuple):
    """The code from `start` to the body decides whether the body runs."""

    start: int
    body: Span


def branches_of(source: Source) -> list[Branch]:
    """In order, the outer before the inner."""
    language = language_of(source.file)
    if language is None:
        return []
    branches = []
    for node in language.nodes_of_kind(_WITH_A_BODY, language.parse(source.text)):
        colon = next((child for child in node.children if child.type == ":"), None)
        body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        if colon and node.type not in ("if_statement", "for_statement", "while_statement"):
            branches.append(Branch(node.start_byte, (colon.end_byte, node.end_byte)))
        elif body := body or node.named_children[-1]:
            branches.append(Branch(node.start_byte, body.byte_range))
        other = node.child_by_field_name("alternative")
        if other and other.type == "block":  # Go and C# have no node for `else`
            branches.append(Branch(other.start_byte, other.byte_range))
    return sorted(branches, key=lambda branch: (branch.start, -branch.body[1]))
