"""Cutting a file into parts that no mutant straddles, so that each can be tested alone."""

from mutagate.source.outline import Span, separable_functions

REST = ""
"""The name of the part of a file that lies outside its separable functions."""


def split_into_parts(file: str, text: str) -> dict[str, list[Span]]:
    """The spans of each function by its name, and those of the rest."""
    parts: dict[str, list[Span]] = {REST: []}
    done = 0
    for function in separable_functions(file, text):
        if function.start >= done:
            parts[REST].append((done, function.start))
            parts.setdefault(function.name, []).append((function.start, function.end))
            done = function.end
    parts[REST].append((done, len(text)))
    return parts
