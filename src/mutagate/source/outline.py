"""Where a file's scopes and comments are."""

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from mutagate.source.languages import Captures, Language, language_of
from mutagate.source.statements import statement_offsets

if TYPE_CHECKING:
    import tree_sitter

Span = tuple[int, int]
RegionKind = Literal["function", "type", "variable"]

_KINDS: tuple[RegionKind, ...] = ("function", "type", "variable")
_LIKELY_COMMENT = re.compile(r"^[ \t]*(?://|#|/\*|\*(?=[\s/]|$)).*", re.MULTILINE)
_NOT_NEWLINE = re.compile(".")
_WRAPPERS = ("export_statement", "lexical_declaration", "variable_declaration", "decorated_definition")


class Region(NamedTuple):
    """One definition. Overloads are several regions with one name."""

    name: str  # dotted
    kind: RegionKind
    start: int
    end: int
    body: Span


class Outline(NamedTuple):
    """The definitions and comments of a file."""

    regions: list[Region]  # in source order, outer before inner
    comments: list[Span]
    statements: list[int]  # where each starts
    parses: bool


def outline(file: str, text: str) -> Outline:
    language = language_of(file)
    if language is None:
        return Outline([], [comment.span() for comment in _LIKELY_COMMENT.finditer(text)], [], parses=True)
    root = language.parse(text)
    matches = language.find("scopes", root)
    comments = sorted(match["comment"][0].byte_range for match in matches if "comment" in match)
    regions = [region for region, _ in _regions(matches, text)]
    return Outline(regions, comments, statement_offsets(language, root), parses=not root.has_error)


def separable_functions(file: str, text: str) -> list[Region]:
    """The outermost functions that no mutant straddles, each with its `export` or its decorators."""
    language = language_of(file)
    if language is None:
        return []
    root = language.parse(text)
    if root.has_error:
        return []
    functions = []
    for region, node in _regions(language.find("scopes", root), text):
        if region.kind == "function" and _only_in_containers(node, language):
            while node.parent and node.parent.type in _WRAPPERS and _is_alone(node):
                node = node.parent
            functions.append(region._replace(start=node.start_byte, end=node.end_byte))
    return functions


def blank(text: str, spans: list[Span]) -> str:
    """`text` with spaces for `spans`, so that every offset and line stays where it was."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], _NOT_NEWLINE.sub(" ", text[start:end])]
            done = end
    return "".join([*pieces, text[done:]])


class _Definition(NamedTuple):
    """One match of a query for scopes."""

    kind: RegionKind
    node: "tree_sitter.Node"
    names: list["tree_sitter.Node"]
    body: Span


def _definitions(matches: list[Captures]) -> list[_Definition]:
    """In source order, outer before inner."""
    definitions = []
    for match in matches:
        for kind in _KINDS:
            if kind not in match:
                continue
            node = match[kind][0]
            names = [*match.get("owner", ()), *match["name"]]
            body = (names[-1].end_byte, node.end_byte)
            if "body" in match:
                body = match["body"][0].byte_range
            definitions.append(_Definition(kind, node, names, body))
    return sorted(definitions, key=lambda item: (item.node.start_byte, -item.node.end_byte, _KINDS.index(item.kind)))


def _regions(matches: list[Captures], text: str) -> list[tuple[Region, "tree_sitter.Node"]]:
    regions = []
    enclosing: list[Region] = []
    for definition in _definitions(matches):
        start, end = definition.node.byte_range
        while enclosing and enclosing[-1].end <= start:
            enclosing.pop()
        names = []
        if enclosing:
            outer = enclosing[-1]
            # `const f = function g() {}` is matched up to three times, and is one scope.
            if definition.body == outer.body or (start, end) == (outer.start, outer.end):
                continue
            names.append(outer.name)
        for name in definition.names:
            names.append("".join(text[name.start_byte : name.end_byte].split()).strip("'\""))
        region = Region(".".join(names), definition.kind, start, end, definition.body)
        enclosing.append(region)
        regions.append((region, definition.node))
    return regions


def _only_in_containers(node: "tree_sitter.Node", language: Language) -> bool:
    containers = language.containers.split()
    while node.parent:
        node = node.parent
        if node.type not in containers:
            return False
    return True


def _is_alone(node: "tree_sitter.Node") -> bool:
    return node.parent is not None and sum(child.type == node.type for child in node.parent.named_children) == 1
