"""Whether a change to test code only adds whole tests. New tests can kill more, but never less."""

import re
from collections import Counter
from typing import NamedTuple

from mutagate.source.file import Source
from mutagate.source.languages import Captures, language_of
from mutagate.source.outline import Span, blank


class _Test(NamedTuple):
    """One test in a file."""

    span: Span
    name: str | None


class _Import(NamedTuple):
    """One name that an import statement brings in."""

    origin: str
    binding: str  # empty if the statement binds no name

    @property
    def name(self) -> str:
        words: list[str] = re.findall(r"\w+", self.binding) or [""]
        if re.match(r'\w+ ["=]', self.binding):  # Go's `alias "path"` and C#'s `Alias = Type`
            return words[0]
        return words[-1]

    @property
    def is_for_side_effects(self) -> bool:
        if self.binding.startswith(("_ ", ". ")):
            return True
        return self.origin == "import" and self.binding.startswith(("'", '"./', '"../'))


class _TestCode:
    """The tests, imports and test modules of one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._matches: list[Captures] = []
        if language := language_of(source.file):
            self._matches = language.find("tests", language.parse(source.text))
        self.tests = self._find_tests()
        self.import_spans = self._spans("import")
        self.harness_spans = self._spans("harness")
        self.imports: set[_Import] = set()
        bindings = self._spans("binding")
        for span in self.import_spans:
            self.imports.update(self._imports_in(span, bindings))

    def text(self, span: Span) -> str:
        return self.source.text[slice(*span)]

    def other_lines(self, without: list[Span]) -> list[str]:
        """The lines outside imports and `without`. Comments stay: build tags and an example's output are comments."""
        rest = blank(self.source.text, [*without, *self.import_spans])
        return [line.rstrip() for line in rest.split("\n") if line.strip()]

    def harness_texts(self, without: list[Span]) -> Counter[str]:
        rest = blank(self.source.text, [*without, *self.import_spans])
        return Counter("".join(rest[start:end].split()) for start, end in self.harness_spans)

    def with_comments_above(self, tests: list[_Test]) -> list[Span]:
        spans = []
        for test in tests:
            start, end = test.span
            line = self.source.line_of(start)
            while line and self._is_comment(line - 1):
                line -= 1
                start = self.source.line_starts[line]
            spans.append((start, end))
        return spans

    def _is_comment(self, line: int) -> bool:
        code = self.source.code[self.source.line_starts[line] : self.source.line_starts[line + 1]]
        return bool(self.source.lines[line].strip()) and not code.strip()

    def _spans(self, capture: str) -> list[Span]:
        spans = []
        for match in self._matches:
            if nodes := match.get(capture):
                spans.append((nodes[0].start_byte, nodes[-1].end_byte))
        return spans

    def _find_tests(self) -> list[_Test]:
        names = {}
        for match in self._matches:
            if "name" in match:
                names[match["test"][0].start_byte] = self.source.scope_at(match["name"][0].start_byte)
        outer_first = sorted(set(self._spans("test")), key=lambda span: (span[0], -span[1]))
        return [_Test(span, names.get(span[0])) for span in outer_first]

    def _imports_in(self, span: Span, bindings: list[Span]) -> list[_Import]:
        statement = self.source.code[slice(*span)]
        own_bindings = []
        for binding in bindings:
            if _contains(span, binding):
                own_bindings.append((binding[0] - span[0], binding[1] - span[0]))
        origin = re.sub(r"[\s,;(){}]", "", blank(statement, own_bindings))
        imports = [_Import(origin, " ".join(statement[start:end].split())) for start, end in own_bindings]
        return imports or [_Import(origin, "")]


def only_adds_tests(old: Source, new: Source) -> bool:
    if language_of(new.file) is None or not (old.outline.parses and new.outline.parses):
        return False
    before, after = _TestCode(old), _TestCode(new)
    added = _added_tests(before, after)
    # A test with decorators is matched with and without them, so definitions are counted by where they end.
    definitions = {(test.span[1], test.name) for test in after.tests}
    times_defined = Counter(name for _, name in definitions)
    for test in added:
        if test.name and (test.name in old.scopes or times_defined[test.name] > 1):
            return False  # it replaces a test of the same name
    if not _only_adds_imports(before, after):
        return False
    return after.other_lines(after.with_comments_above(added)) == before.other_lines([])


def inline_tests_weakened(old: Source, new: Source) -> bool:
    """For languages that keep tests in their source files: whether those changed by more than new tests."""
    before, after = _TestCode(old), _TestCode(new)
    added = after.with_comments_above(_added_tests(before, after))
    return not before.harness_texts([]) <= after.harness_texts(added)


def _added_tests(before: _TestCode, after: _TestCode) -> list[_Test]:
    """The tests that are new and hold no old one."""
    old_texts = Counter(before.text(test.span) for test in before.tests)
    kept: list[_Test] = []
    new: list[_Test] = []
    for test in after.tests:
        text = after.text(test.span)
        if old_texts[text] > 0:
            old_texts[text] -= 1
            kept.append(test)
        else:
            new.append(test)
    added = []
    for test in new:
        if not any(_contains(test.span, old.span) for old in kept):
            added.append(test)
    return added


def _only_adds_imports(before: _TestCode, after: _TestCode) -> bool:
    """And none that takes over a name which the old tests use, or that is there for its side effects."""
    taken_names = {old.name for old in before.imports} | set(before.source.scopes)
    for new in after.imports - before.imports:
        if new.is_for_side_effects:
            return False
        may_shadow = not new.binding or new.binding.endswith("*") or new.name in taken_names
        if may_shadow and before.source.text:
            return False
    return before.imports <= after.imports


def _contains(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
