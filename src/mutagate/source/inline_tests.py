"""Tests that lie inside a source file, as in Rust."""

from collections import Counter

from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.outline import Span, blank


def inline_tests_weakened(old: Source, new: Source) -> bool:
    """Whether they changed by more than whole new tests."""
    old_tests = {old.text[slice(*span)] for span in _spans(old, "test")}
    added = [span for span in _spans(new, "test") if new.text[slice(*span)] not in old_tests]
    return not _harness_texts(old, []) <= _harness_texts(new, added)


def _harness_texts(source: Source, without: list[Span]) -> Counter[str]:
    rest = blank(source.text, [*without, *_spans(source, "import")])
    return Counter("".join(rest[start:end].split()) for start, end in _spans(source, "harness"))


def _spans(source: Source, capture: str) -> list[Span]:
    language = language_of(source.file)
    spans = []
    for match in language.find("tests", language.parse(source.text)) if language else []:
        if nodes := match.get(capture):
            spans.append((nodes[0].start_byte, nodes[-1].end_byte))
    return spans
