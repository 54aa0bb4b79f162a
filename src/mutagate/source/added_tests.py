"""Whether a change to test code only adds whole tests. New tests can kill more, but never less."""

import re
from collections import Counter
from typing import NamedTuple

from mutagate.source.file import Source
from mutagate.source.languages import language_of
from mutagate.source.outline import Span, blank


class _Test(NamedTuple):
    span: Span
    name: str | None


class _TestCode:
    def __init__(self, source: Source) -> None:
        self.source = source
        language = language_of(source.file)
        matches = language.find("tests", language.parse(source.text)) if language else []

        def spans(capture: str) -> list[Span]:
            return [(nodes[0].start_byte, nodes[-1].end_byte) for match in matches if (nodes := match.get(capture))]

        named = {match["test"][0].start_byte: match["name"][0].start_byte for match in matches if "name" in match}
        self.tests = [
            _Test(span, source.scope_at(named[span[0]]) if span[0] in named else None)
            for span in sorted(set(spans("test")), key=lambda span: (span[0], -span[1]))
        ]
        self.import_spans, self.harness = spans("import"), spans("harness")
        self.imports = {pair for span in self.import_spans for pair in self._imported(span, spans("binding"))}

    def text(self, span: Span) -> str:
        return self.source.text[slice(*span)]

    def lines(self, without: list[Span]) -> list[str]:
        """All else. Comments stay, since build tags and an example's output are comments."""
        rest = blank(self.source.text, [*without, *self.import_spans])
        return [line.rstrip() for line in rest.split("\n") if line.strip()]

    def with_heading(self, span: Span) -> Span:
        """The span with the comments that stand directly above it."""
        source, line = self.source, self.source.line_of(span[0])
        while line and source.lines[line - 1].strip():
            if source.code[source.line_starts[line - 1] : source.line_starts[line]].strip():
                break
            line -= 1
        return (source.line_starts[line], span[1]) if line < source.line_of(span[0]) else span

    def _imported(self, span: Span, bindings: list[Span]) -> list[tuple[str, str]]:
        """Each name that an import brings in, after where it comes from."""
        inside = [(start - span[0], end - span[0]) for start, end in bindings if span[0] <= start and end <= span[1]]
        statement = self.source.code[slice(*span)]
        origin = re.sub(r"[\s,;(){}]", "", blank(statement, inside))
        return [(origin, " ".join(statement[start:end].split())) for start, end in inside] or [(origin, "")]


def only_adds_tests(old: Source, new: Source) -> bool:
    if language_of(new.file) is None or not (old.outline.parses and new.outline.parses):
        return False
    before, after = _TestCode(old), _TestCode(new)
    added = _added(before, after)
    names = Counter(name for _, name in {(span[1], name) for span, name in after.tests})
    replaces_one = any(test.name and (test.name in old.scopes or names[test.name] > 1) for test in added)
    rest = after.lines([after.with_heading(test.span) for test in added])
    return not replaces_one and _only_adds_imports(before, after) and rest == before.lines([])


def inline_tests_weakened(old: Source, new: Source) -> bool:
    """For languages that keep tests in their source files: whether those changed by more than new tests."""
    before, after = _TestCode(old), _TestCode(new)
    cut = [after.with_heading(test.span) for test in _added(before, after)]
    old_text, new_text = blank(old.text, before.import_spans), blank(new.text, [*cut, *after.import_spans])
    kept = Counter("".join(new_text[start:end].split()) for start, end in after.harness)
    return not Counter("".join(old_text[start:end].split()) for start, end in before.harness) <= kept


def _added(before: _TestCode, after: _TestCode) -> list[_Test]:
    """The tests that are new and hold no old one."""
    unseen = Counter(before.text(test.span) for test in before.tests)
    kept: list[_Test] = []
    fresh: list[_Test] = []
    for test in after.tests:
        unseen[after.text(test.span)] -= 1
        (kept if unseen[after.text(test.span)] >= 0 else fresh).append(test)
    return [new for new in fresh if not any(new.span[0] <= old.span[0] and old.span[1] <= new.span[1] for old in kept)]


def _only_adds_imports(before: _TestCode, after: _TestCode) -> bool:
    """And none that takes over a name which the old tests use, or that is there for its effects."""
    taken = {_bound(binding) for _, binding in before.imports} | set(before.source.scopes)
    for origin, binding in after.imports - before.imports:
        for_effects = binding.startswith(("_ ", ". ")) or (
            origin == "import" and binding.startswith(("'", '"./', '"../'))
        )
        if for_effects or (before.source.text and (not binding or binding.endswith("*") or _bound(binding) in taken)):
            return False
    return before.imports <= after.imports


def _bound(binding: str) -> str:
    words: list[str] = re.findall(r"\w+", binding) or [""]
    return words[0] if re.match(r'\w+ ["=]', binding) else words[-1]
