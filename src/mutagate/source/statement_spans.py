"""Cutting a file into statements, so that every mutant starts in exactly one."""

from bisect import bisect_right
from typing import NamedTuple

from mutagate.source.file import Source


class StatementSpan(NamedTuple):
    """A statement, with the space and the punctuation before it."""

    scope: str
    tokens: range
    start: int
    end: int


def statement_spans(source: Source) -> list[StatementSpan]:
    """In order. Empty for a file that has no grammar or does not parse."""
    if not source.outline.parses:
        return []
    index = source.token_index
    in_order = [(item.tokens, scope) for scope, statements in index.statements.items() for item in statements]
    spans = []
    start = 0
    for tokens, scope in sorted(in_order, key=lambda pair: pair[0].start):
        end = index.tokens[tokens[-1]].end
        spans.append(StatementSpan(scope, tokens, start, end))
        start = end
    return spans


def statement_at(spans: list[StatementSpan], offset: int) -> StatementSpan | None:
    index = bisect_right(spans, offset, key=lambda span: span.end)
    return spans[index] if index < len(spans) else None
