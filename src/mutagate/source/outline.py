"""Where a file's scopes and comments are."""

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from mutagate.source.languages import Captures, Language, language_of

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
    regions: list[Region]  # in source order, outer before inner
    comments: list[Span]
    parses: bool


def outline(file: str, text: str) -> Outline:
    language = language_of(file)
    if language is None:
        return Outline([], [found.span() for found in _LIKELY_COMMENT.finditer(text)], parses=True)
    root = language.parse(text)
    matches = language.find("scopes", root)
    comments = sorted(match["comment"][0].byte_range for match in matches if "comment" in match)
    return Outline([region for region, _ in _regions(matches, text)], comments, parses=not root.has_error)


def separable_functions(file: str, text: str) -> list[Region]:
    """The outermost functions that no mutant straddles, each with its `export` or its decorators."""
    language = language_of(file)
    if language is None or (root := language.parse(text)).has_error:
        return []
    found = []
    for region, node in _regions(language.find("scopes", root), text):
        if region.kind == "function" and _only_in_containers(node, language):
            while node.parent and node.parent.type in _WRAPPERS and _is_alone(node):
                node = node.parent
            found.append(region._replace(start=node.start_byte, end=node.end_byte))
    return found


def blank(text: str, spans: list[Span]) -> str:
    """`text` with spaces for `spans`, so that every offset and line stays where it was."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], _NOT_NEWLINE.sub(" ", text[start:end])]
            done = end
    return "".join([*pieces, text[done:]])


def _regions(matches: list[Captures], text: str) -> list[tuple[Region, "tree_sitter.Node"]]:
    candidates = [(kind, match[kind][0], match) for match in matches for kind in _KINDS if kind in match]
    candidates.sort(key=lambda item: (item[1].start_byte, -item[1].end_byte, _KINDS.index(item[0])))
    found = []
    enclosing: list[Region] = []
    for kind, node, match in candidates:
        start, end = node.byte_range
        names = [*match.get("owner", ()), *match["name"]]
        body = match["body"][0].byte_range if "body" in match else (names[-1].end_byte, end)
        while enclosing and enclosing[-1].end <= start:
            enclosing.pop()
        # `const f = function g() {}` is found up to three times, and is one scope.
        if enclosing and (body == enclosing[-1].body or (start, end) == (enclosing[-1].start, enclosing[-1].end)):
            continue
        own = ["".join(text[name.start_byte : name.end_byte].split()).strip("'\"") for name in names]
        enclosing.append(Region(".".join([outer.name for outer in enclosing[-1:]] + own), kind, start, end, body))
        found.append((enclosing[-1], node))
    return found


def _only_in_containers(node: "tree_sitter.Node", language: Language) -> bool:
    containers = language.containers.split()
    while node.parent:
        node = node.parent
        if node.type not in containers:
            return False
    return True


def _is_alone(node: "tree_sitter.Node") -> bool:
    return node.parent is not None and sum(child.type == node.type for child in node.parent.named_children) == 1
