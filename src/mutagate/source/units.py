"""Cutting a file into units: the functions, declarations, imports and tests that can change one by one."""

import bisect
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from mutagate.source.file import Source
from mutagate.source.languages import Captures, Language, language_of
from mutagate.source.outline import Span, blank
from mutagate.source.parts import REST
from mutagate.source.text import short_hash
from mutagate.system.hashing import value_digest

if TYPE_CHECKING:
    import tree_sitter

Role = Literal[
    "header",  # what concerns the whole file: its package clause, build tags, suppression comments
    "function",
    "test",
    "declaration",
    "import",
    "statement",  # other top-level code. It runs whenever the file is loaded
]
HEADER = ""
"""The key of a file's header, and of the only unit of a file that cannot be cut."""

_WORD = re.compile(r"[^\W\d]\w*")
_PATH_LITERAL = re.compile(r"""["'`]([\w*./-]+)["'`]|//go:embed(.*)""")
_DIRECTIVE = re.compile(r"go:\w|\+build|Code generated|pragma|Stryker|@\w+-environment|coding[:=]")
_READ_BY_THE_COMPILER = ("///", "//!")  # Rust's doctests and TypeScript's references; in C# they are only prose
_CSHARP_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?:if|elif|else|define|undef)\b.*", re.MULTILINE)
_REGISTRAR = re.compile(r"^\s*@(\w+)\.", re.MULTILINE)
_MAY_BE_A_CALL = re.compile(r"[^=,:(\[{\s]\s*\(")  # not the tuple in `__all__ = (...)`
_ASSIGNED_NAME = re.compile(r"""(\w+)[\w.\[\]"']*\s*=[^=]""")


class Unit(Struct, omit_defaults=True):
    """A piece of a file, without its comments."""

    role: Role
    digest: str  # the same after a formatter has run
    spans: list[Span] = []
    names: list[str] = []  # by which other code refers to it
    words: list[str] = []  # that it mentions. Each segment of a quoted path is one too, with a slash before it
    owner: str = ""  # the type of a method
    registrars: list[str] = []  # `app` for a function under `@app.route(...)`
    has_call: bool = False
    group: str | None = None  # for a test that is a call: the key of the group around it, or of the header
    title: str | None = None  # of such a test, unless it is computed
    layout: str = ""  # a digest of its very text

    def offset_of(self, position: int) -> int | None:
        """How many of the unit's characters come before this one; None if it is not in the unit."""
        before = 0
        for start, end in self.spans:
            if start <= position < end:
                return before + position - start
            before += end - start
        return None

    def position_of(self, offset: int) -> int:
        for start, end in self.spans:
            if offset < end - start:
                return start + offset
            offset -= end - start
        return self.spans[-1][1]


def words_in(text: str) -> set[str]:
    words = set(_WORD.findall(text))
    for literal, embedded in _PATH_LITERAL.findall(text):
        words.update(f"/{segment}" for segment in re.split(r"[/\s]", literal or embedded) if segment)
    return words


def tokens_in(source: Source, spans: Iterable[Span]) -> list[range]:
    return [source.token_index.starting_within(start, end) for start, end in spans]


def code_of(source: Source, spans: Iterable[Span]) -> str:
    """The code in some spans, spelt as it is in every layout."""
    tokens = [source.token_index.tokens[index] for indexes in tokens_in(source, spans) for index in indexes]
    words = []
    for token in tokens:
        if token.starts_statement:
            words.append(f"\n{token.depth - tokens[0].depth}")
        words.append(token.with_groups)
    return " ".join(words)


def split_into_units(source: Source, *, is_test_file: bool) -> dict[str, Unit] | None:
    """None if the file has no grammar, does not parse, or keeps C code in its comments."""
    language = language_of(source.file)
    if language is None or not source.outline.parses or '\nimport "C"' in source.text:
        return None
    return _Splitter(source, language, is_test_file=is_test_file).split()


class _Splitter:
    """Gives each character of a file to one unit, the innermost first."""

    def __init__(self, source: Source, language: Language, *, is_test_file: bool) -> None:
        self._source = source
        self._text = source.text
        self._is_test_file = is_test_file
        self._is_csharp = language.name == "cs"
        self._root = language.parse(source.text)
        self._matches = language.find("tests", self._root) + language.find("units", self._root)
        self._mentions = blank(source.text, self._spans_of("annotation"))
        self._units: dict[str, Unit] = {HEADER: Unit("header", "")}
        self._taken: list[Span] = []
        self._directives: list[str] = []
        self._prose: list[Span] = []  # the comments and docstrings that a test runner reads

    def split(self) -> dict[str, Unit]:
        self._take_comments()
        if self._is_test_file:
            self._take_test_calls()
        self._take_functions()
        self._take_imports()
        self._take_other_top_level_code()
        if self._is_csharp:
            self._take_conditions()
        for unit in self._units.values():
            if unit.spans:
                self._describe(unit)
        return self._units

    def _take_comments(self) -> None:
        """Most go to no unit. Those that a tool reads go to the header, and those of a Go example stay in it."""
        examples = []
        if self._is_test_file and self._source.file.endswith(".go"):
            examples = [spans[0] for name, spans in self._source.parts.items() if name.startswith("Example")]
        for start, end in self._source.outline.comments:
            text = self._text[start:end]
            if any(first <= start < last for first, last in examples):
                self._prose.append((start, end))
            elif _DIRECTIVE.search(text) or (text.startswith(_READ_BY_THE_COMPILER) and not self._is_csharp):
                self._add(HEADER, Unit("header", ""), [(start, end)])
                line = self._source.line_of(start)
                self._directives += self._source.lines[line : line + 2]  # so that moving it to other code is a change
            else:
                self._take(self._with_space_before(start, end))
        for start, end in self._spans_of("docstring"):
            if not self._is_test_file and ">>>" not in self._text[start:end]:
                self._take(self._with_space_before(start, end))
            else:
                self._prose.append((start, end))

    def _take_test_calls(self) -> None:
        groups: list[tuple[int, str]] = []  # the end and the key of each call around the current one
        calls = []
        for match in sorted(self._having("title"), key=lambda match: match["test"][0].start_byte):
            start, end = match["test"][0].byte_range
            while groups and groups[-1][0] <= start:
                groups.pop()
            group = groups[-1][1] if groups else HEADER
            title = self._text_of(match["title"][0])
            is_literal = re.fullmatch(r"""["'`][^%$\\]*["'`]""", title) and match["title"][0].type.endswith("string")
            key = f"{group} {code_of(self._source, [match['title'][0].byte_range])}".strip()
            calls.append((key, Unit("test", "", group=group, title=title[1:-1] if is_literal else None), (start, end)))
            groups.append((end, key))
        for key, unit, span in reversed(calls):
            self._add(key, unit, [span])

    def _take_functions(self) -> None:
        test_ends = {end for _, end in self._spans_of("test")}
        for scope, spans in self._source.parts.items():
            if scope == REST:
                continue
            *owners, name = scope.split(".")
            unit = Unit("function", "", names=[name], owner=owners[-1] if owners else "")
            if self._is_test_file and spans[0][1] in test_ends:
                unit.role = "test"
            if scope == "init":
                unit.names = self._initialized_names() or unit.names
            if not owners:
                unit.registrars = _REGISTRAR.findall(self._text[slice(*spans[0])].partition("def ")[0])
            self._add(scope, unit, spans)

    def _initialized_names(self) -> list[str]:
        """The variables that Go's `init` functions set, if they do nothing else."""
        names = []
        for match in self._having("initializer"):
            for statement in match["initializer"][0].named_children:
                if statement.type in ("short_var_declaration", "comment"):
                    continue
                target = self._text_of(statement).partition("=")[0]
                if statement.type != "assignment_statement" or "." in target:  # that may be another package's
                    return []
                names += _WORD.findall(target)
        return names

    def _take_imports(self) -> None:
        """One unit for each name, so that importing another name changes none of them."""
        bindings = self._spans_of("binding")
        for start, end in self._spans_of("import"):
            own = [span for span in bindings if start <= span[0] and span[1] <= end]
            statement = blank(self._source.code[start:end], [(first - start, last - start) for first, last in own])
            origin = " ".join(re.sub(r"[,;(){}]", " ", statement).split())
            for binding in [" ".join(self._text[slice(*span)].split()) for span in own] or [""]:
                key = f"{origin} {binding}".strip()
                words = sorted(words_in(binding))
                if binding.startswith(("_ ", "'", '"./', '"../')):  # it is there for its side effects
                    self._units[key] = Unit("statement", key, words=words)
                elif words and not binding.startswith((". ", "using ")) and not binding.endswith("*;"):
                    self._units[key] = Unit("import", key, names=words, words=sorted(words_in(key)))
                else:
                    self._units[key] = Unit("header", key, words=sorted(words_in(key)))
            self._take((start, end))

    def _take_other_top_level_code(self) -> None:
        names: dict[int, list[str]] = defaultdict(list)
        for match in self._having("declaration"):
            names[match["declaration"][0].start_byte].append(self._text_of(match["name"][0]))
        unused = {start for start, _ in self._spans_of("unused")}
        test_ends = {end for _, end in self._spans_of("test") if self._is_test_file and not names}
        for node in self._root.named_children:
            spans = self._untaken(node.byte_range)
            text = "".join(self._text[slice(*span)] for span in spans).strip()
            if not text:
                continue
            written, text = text, code_of(self._source, spans) or text
            declared = [name for name in names[node.start_byte] if name != "_"]
            if node.start_byte in unused:
                self._add(f"unused {short_hash(text)}", Unit("declaration", ""), spans)
            elif node.end_byte in test_ends:  # a class of tests, which concerns only them
                self._add(f"tests {short_hash(text)}", Unit("header", ""), spans)
            elif declared:
                self._add(f"={declared[0]}", Unit("declaration", "", names=declared), spans)
            else:
                self._add(
                    f"statement {short_hash(text)}", Unit("statement", "", names=_ASSIGNED_NAME.findall(written)), spans
                )

    def _take_conditions(self) -> None:
        """An `#if` decides what is compiled, and the grammar does not see the top-level code of its later branches."""
        if conditions := list(_CSHARP_DIRECTIVE.finditer(self._text)):
            unseen = [self._text[slice(*span)].strip() for span in self._untaken((0, len(self._text)))]
            self._directives += filter(None, [*(condition[0].strip() for condition in conditions), *unseen])
            self._units[HEADER].digest = self._units[HEADER].layout = value_digest(self._directives)[:16]

    def _describe(self, unit: Unit) -> None:
        pieces = [self._text[slice(*span)] for span in unit.spans]
        if unit is self._units[HEADER]:
            pieces = self._directives
            unit.digest = unit.layout = value_digest(pieces)[:16]
        else:
            prose = [self._text[slice(*span)] for span in self._prose if unit.offset_of(span[0]) is not None]
            unit.digest = value_digest([code_of(self._source, unit.spans), prose])[:16]
            unit.layout = short_hash("".join(pieces))
        unit.has_call = bool(_MAY_BE_A_CALL.search("".join(pieces)))
        unit.words = sorted(words_in(" ".join([unit.owner, *(self._mentions[slice(*span)] for span in unit.spans)])))

    def _add(self, key: str, unit: Unit, spans: Iterable[Span]) -> None:
        unit = self._units.setdefault(key, unit)
        for span in spans:
            pieces = self._untaken(span)
            unit.spans = sorted(unit.spans + pieces)
            self._take(self._with_space_before(*span))

    def _take(self, span: Span) -> None:
        for piece in self._untaken(span):
            bisect.insort(self._taken, piece)

    def _untaken(self, span: Span) -> list[Span]:
        position, end = span
        pieces = []
        for index in range(max(bisect_left(self._taken, (position, position)) - 1, 0), len(self._taken)):
            taken_start, taken_end = self._taken[index]
            if taken_start >= end:
                break
            if taken_start > position:
                pieces.append((position, taken_start))
            position = max(position, taken_end)
        if position < end:
            pieces.append((position, end))
        return pieces

    def _with_space_before(self, start: int, end: int) -> Span:
        """So that the code around a comment, a method or a test reads the same with and without it."""
        while start and self._text[start - 1].isspace():
            start -= 1
        return start, end

    def _having(self, capture: str) -> list[Captures]:
        return [match for match in self._matches if capture in match]

    def _spans_of(self, capture: str) -> list[Span]:
        return [(match[capture][0].start_byte, match[capture][-1].end_byte) for match in self._having(capture)]

    def _text_of(self, node: "tree_sitter.Node") -> str:
        return self._text[node.start_byte : node.end_byte]
