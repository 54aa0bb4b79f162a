"""Recognizing a function that was renamed and edited at once, from the file as it was before."""

import itertools
from collections import Counter
from collections.abc import Callable
from functools import cache

from mutagate.source.file import Source

_LEAST_LIKENESS = 0.6
_LEAST_LEAD = 0.1  # over the next best candidate
_MARK_WEIGHT = 0.2


class Renames:
    """The scopes that left a file between two versions, paired with those that came, never with one that stayed."""

    def __init__(self, old: Source, new: Source) -> None:
        self._gone = {name: _token_pairs(old, name) for name in old.scopes if name not in new.scopes}
        self._added = {name: _token_pairs(new, name) for name in new.scopes if name not in old.scopes}
        self.new_name = cache(self._find_new_name)

    def _find_new_name(self, name: str) -> str | None:
        """None unless it is clearly the same function."""
        return self._under_renamed_parent(name) or self._most_alike(name)

    def _under_renamed_parent(self, name: str) -> str | None:
        parent, _, own_name = name.rpartition(".")
        if parent not in self._gone:
            return None
        candidate = f"{self.new_name(parent)}.{own_name}"
        return candidate if candidate in self._added else None

    def _most_alike(self, name: str) -> str | None:
        successor = _clear_winner(list(self._added), lambda added: self._score(name, added))
        if successor is None or self._likeness(name, successor) < _LEAST_LIKENESS:
            return None
        predecessor = _clear_winner(list(self._gone), lambda gone: self._score(gone, successor))
        return successor if predecessor == name else None

    def _score(self, gone: str, added: str) -> float:
        """A class is much like its one method, so the depth counts too."""
        same_marks = [short_name(gone) == short_name(added), gone.count(".") == added.count(".")]
        return self._likeness(gone, added) + _MARK_WEIGHT * sum(same_marks)

    def _likeness(self, gone: str, added: str) -> float:
        """The share of their pairs of adjacent tokens that the two bodies have in common."""
        old, new = self._gone[gone], self._added[added]
        return 2 * (old & new).total() / (old.total() + new.total())


def short_name(scope: str) -> str:
    return scope.rpartition(".")[2]


def _token_pairs(source: Source, scope: str) -> Counter[tuple[str | None, str | None]]:
    texts = [token.text for token in source.token_index.in_body(scope)]
    return Counter(itertools.pairwise([None, *texts, None]))


def _clear_winner(names: list[str], score: Callable[[str], float]) -> str | None:
    ranked = sorted(names, key=score, reverse=True)
    if not ranked or any(score(ranked[0]) - score(other) < _LEAST_LEAD for other in ranked[1:]):
        return None
    return ranked[0]
