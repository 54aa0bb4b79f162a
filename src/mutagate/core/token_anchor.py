"""A mutant's position among the syntax tokens of its scope, which no formatter changes."""

from bisect import bisect_right
from typing import NamedTuple

from msgspec import Struct

from mutagate.core.rules import Count
from mutagate.core.twins import Neighbours, TwinMarks, twins_by_text
from mutagate.source.file import Source
from mutagate.source.outline import Span
from mutagate.source.spelling import canonical_fragment
from mutagate.source.text import short_hash, squeeze


class TokenAnchor(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The part of an anchor that counts in statements and tokens, where the rest counts in lines and characters."""

    statement: str
    at: Count
    span: str
    above: str | None = None
    below: str | None = None
    body: str
    fields: str  # of the entry's `line` and `original`. If they are edited by hand, this no longer speaks for it
    twin: str | None = None
    alike: bool = False
    clone: bool = False

    @property
    def marks(self) -> TwinMarks:
        return TwinMarks(self.above, self.below, self.twin, self.alike)


class TokenPosition(NamedTuple):
    """Where a span starts: in which statement of its scope, and after how many of that statement's tokens."""

    statement: int
    at: int


class Statements:
    """A scope's own statements. Each is known by its number."""

    def __init__(self, source: Source, scope: str) -> None:
        self._source = source
        self._scope = scope
        self._index = source.token_index
        self._statements = self._index.statements[scope]
        self._first_tokens = [statement.tokens.start for statement in self._statements]
        self.digests = [statement.digest for statement in self._statements]
        self._digests = dict(enumerate(self.digests))
        self.twins = twins_by_text(self._digests, self._neighbours)

    def position(self, span: Span) -> TokenPosition | None:
        """None if no statement starts before the span, as in a language that has no grammar."""
        first_token = self._index.overlapping(*span).start
        number = bisect_right(self._first_tokens, first_token) - 1
        if number < 0:
            return None
        return TokenPosition(number, first_token - self._first_tokens[number])

    def offset(self, position: TokenPosition) -> int:
        """Where that token starts or, if it lies beyond the statement, the statement's last."""
        tokens = self._statements[position.statement].tokens
        return self._index.tokens[min(tokens.start + position.at, tokens[-1])].start

    def lines(self, number: int) -> range:
        tokens = self._statements[number].tokens
        first, last = self._index.tokens[tokens[0]], self._index.tokens[tokens[-1]]
        return range(self._source.line_of(first.start), self._source.line_of(last.end) + 1)

    def reaches_beyond(self, position: TokenPosition, span: Span) -> bool:
        return self._index.overlapping(*span).stop > self._statements[position.statement].tokens.stop

    def span_hash(self, span: Span) -> str:
        start, end = span
        tokens = [self._index.tokens[index] for index in self._index.overlapping(start, end)]
        if tokens and (tokens[0].start < start or end < tokens[-1].end):  # such as one of several adjacent strings
            return short_hash(canonical_fragment(self._source.file, self._source.code[start:end]))
        return short_hash(" ".join(token.text for token in tokens))

    def anchor(self, span: Span, fields: str) -> TokenAnchor | None:
        position = self.position(span)
        if position is None:
            return None
        return self.anchor_at(position, self.span_hash(span), fields)

    def anchor_at(self, position: TokenPosition, span_hash: str, fields: str) -> TokenAnchor:
        digest = self._digests[position.statement]
        body = self._index.body(self._scope)
        return TokenAnchor(
            statement=digest,
            at=position.at,
            span=span_hash,
            body=body,
            fields=fields,
            clone=len(self._index.scopes_by_body[body]) > 1,
            **self.twins[digest].marks(position.statement)._asdict(),
        )

    def find(self, anchor: TokenAnchor) -> TokenPosition | None:
        return self._find(anchor.statement, anchor.marks, anchor.at)

    def same_position(self, old: "Statements", position: TokenPosition) -> TokenPosition | None:
        """For a position in an earlier version of the scope."""
        digest = old.digests[position.statement]
        return self._find(digest, old.twins[digest].marks(position.statement), position.at)

    def _find(self, digest: str, marks: TwinMarks, at: int) -> TokenPosition | None:
        number = self.twins[digest].find(marks) if digest in self.twins else None
        return None if number is None else TokenPosition(number, at)

    def _neighbours(self, number: int) -> Neighbours:
        return self._digests.get(number - 1), self._digests.get(number + 1)


def fields_hash(line: str, original: str | None) -> str:
    return short_hash(f"{squeeze(line)}\n{squeeze(original or '')}")
