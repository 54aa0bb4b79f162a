"""A file's tokens, by statement and by scope."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from mutagate.source.outline import Region
from mutagate.source.text import short_hash
from mutagate.source.tokens import Token

_WORD = re.compile(r"\w")


class Statement(NamedTuple):
    """A simple statement, or what stands between the blocks of a compound one: `if a > b {`, or `} else {`."""

    tokens: range
    digest: str


class TokenIndex:
    """The tokens of one file. A token is known by its index."""

    def __init__(self, tokens: list[Token], scopes: dict[str, list[Region]], scope_at: Callable[[int], str]) -> None:
        self.tokens = tokens
        self._scopes = scopes
        self._scope_at = scope_at
        self._starts = [token.start for token in tokens]
        self._ends = [token.end for token in tokens]
        self._bodies: dict[str, str] = {}

    def overlapping(self, start: int, end: int) -> range:
        """The tokens of a span, less the commas at its edges. An empty range starts at the token that follows."""
        first, stop = bisect_right(self._ends, start), bisect_left(self._starts, end)
        while first < stop and self.tokens[first].text == ",":
            first += 1
        while first < stop and self.tokens[stop - 1].text == ",":
            stop -= 1
        return range(first, max(first, stop))

    def starting_within(self, start: int, end: int) -> range:
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    @cached_property
    def statements(self) -> dict[str, list[Statement]]:
        """Each scope's own statements. One with no word in it, such as a closing brace, is left out."""
        firsts = []
        names: list[str] = []
        for index, token in enumerate(self.tokens):
            name = self._scope_at(token.start)
            if token.starts_statement or not names or name != names[-1]:
                firsts.append(index)
                names.append(name)

        statements: dict[str, list[Statement]] = {name: [] for name in self._scopes}
        for name, first, stop in zip(names, firsts, [*firsts[1:], len(self.tokens)], strict=False):
            text = " ".join(token.with_groups for token in self.tokens[first:stop])
            if _WORD.search(text):
                statements[name].append(Statement(range(first, stop), short_hash(text)))
        return statements

    def in_body(self, scope: str) -> list[Token]:
        tokens = []
        for region in self._scopes[scope]:
            start, end = region.body
            tokens += self.tokens[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        return tokens

    def body(self, scope: str) -> str:
        """A hash of the scope's body. It has the depth of each statement, which in Python is part of its meaning."""
        if scope not in self._bodies:
            tokens = self.in_body(scope)
            words = []
            for token in tokens:
                if token.starts_statement:
                    words.append(f"\n{token.depth - tokens[0].depth}")
                words.append(token.with_groups)
            self._bodies[scope] = short_hash(" ".join(words))
        return self._bodies[scope]

    @cached_property
    def scopes_by_body(self) -> dict[str, list[str]]:
        by_body: dict[str, list[str]] = {}
        for scope in self._scopes:
            by_body.setdefault(self.body(scope), []).append(scope)
        return by_body
