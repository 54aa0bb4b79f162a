"""Choosing among candidates without hiding a tie."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def best_scoring(candidates: Iterable[T], score: Callable[[T], float]) -> list[T]:
    """All candidates that share the highest score. A score of 0 rules a candidate out."""
    best: list[T] = []
    highest = 0.0
    for candidate in candidates:
        own = score(candidate)
        if own > highest:
            best = [candidate]
            highest = own
        elif own == highest > 0:
            best.append(candidate)
    return best
