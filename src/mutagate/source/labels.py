"""What tells apart lines that have the same text: the row or the case that holds one, and its function's signature.

Allowlists store the results, so no rule here may ever change. No formatter changes them.
"""

import re
from typing import TYPE_CHECKING

from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.outline import Region
from mutagate.source.text import short_hash

if TYPE_CHECKING:
    from tree_sitter import Node

_MEANINGFUL = re.compile(r"\w+|[-+*/%?.=<>&!\[\]]")
_TABLE = re.compile(r"list|tuple|set|dictionary|array|object|literal_value|(initializer|collection|array)_expression")
_CASE = re.compile(r"\w+_case|case_clause|switch_(default|section|expression_arm)|match_arm")


def definition_at(source: Source, scope: str, line: int) -> Region:
    """Of the definitions that share a scope's name, the last that starts on or above a line."""
    regions = source.scopes[scope]
    return next((region for region in reversed(regions) if source.line_of(region.start) <= line), regions[0])


def signature_at(source: Source, scope: str, line: int) -> str | None:
    """A hash of what stands between a function's name and its body. None outside a function."""
    region = definition_at(source, scope, line)
    if region.kind != "function":
        return None
    head = source.code[region.start : region.body[0]]
    name = re.search(rf"(?<!\w){re.escape(scope.rpartition('.')[2])}(?!\w)", head)
    return _hash(head[name.end() :] if name else head)


def row_at(source: Source, line: int) -> str | None:
    """A hash of the innermost row of a table that holds more than this line, and of the labels of its cases."""
    language = language_of(source.file)
    if language is None:
        return None
    text = source.lines[line]
    offset = source.line_starts[line] + len(text) - len(text.lstrip())
    node: Node | None = language.parse(source.text).descendant_for_byte_range(offset, offset + 1)
    rows, cases = [], []
    while node and node.parent:
        if _TABLE.fullmatch(node.parent.type) and node.start_point.row != node.end_point.row:
            rows.append(source.code[node.start_byte : node.end_byte])
        elif _CASE.fullmatch(node.type):
            ends = (child.start_byte for child in node.children if child.type in (":", "=>"))
            cases.append(source.code[node.start_byte : next(ends, node.start_byte)])
        node = node.parent
    return _hash(" ".join([*rows[:1], *cases])) if rows or cases else None


def _hash(code: str) -> str:
    return short_hash(" ".join(_MEANINGFUL.findall(code.lower())))
