"""A file's syntax tokens, without anything that a formatter may change.

Allowlists store hashes of the results, so none of these rules may ever change; docs/identity.md lists them.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from mutagate.source.languages import Language, language_of
from mutagate.source.spelling import canonical_number, canonical_string
from mutagate.source.text import squeeze

if TYPE_CHECKING:
    from tree_sitter import Node

# With parentheses gone, these nodes are what tells `(a + b) * c` from `a + b * c`.
_GROUP = re.compile(
    r"(binary|unary|boolean|comparison|not)_operator|await|lambda"
    r"|(binary|unary|prefix_unary|conditional|ternary|await|assignment|named|sequence|as|cast|range)_expression"
)
_HOLDS_STATEMENTS = re.compile(
    r"module|program|source_file|compilation_unit|block|(statement|switch|match)_block|(statement|declaration)_list"
    r"|(class|interface|switch|constructor)_body|field_declaration_list"
)
_CASE = re.compile(r"\w+_(case|section|default|statement_group)")
_STATEMENT = re.compile(r"\w+_(statement|declaration)")
_VERBATIM = re.compile(r"\w*(string|char|character|rune)_literal|regex|string_fragment|string_content")
_PARENTHESIZED = re.compile(r"parenthesized_\w+|tuple_pattern|with_clause|import_from_statement")
_TUPLES = ("tuple", "tuple_pattern", "expression_list", "pattern_list", "tuple_expression")
_FOR_HEADERS = ("for_statement", "for_clause", "empty_statement")  # the last is only entered in one of the others
_CLOSING = (")", "]", "}", ">")


@dataclass(slots=True)
class Token:
    """A word, literal or operator, in the spelling that every formatter agrees on."""

    text: str
    start: int
    end: int
    depth: int  # of indentation, in Python
    starts_statement: bool
    groups_opened: int = 0
    groups_closed: int = 0

    @property
    def with_groups(self) -> str:
        return "(" * self.groups_opened + self.text + ")" * self.groups_closed


@lru_cache(maxsize=256)  # a run reads a file anew for its plan, its store and its merge base
def tokenize(file: str, text: str) -> list[Token]:
    """Empty for a language that has no grammar."""
    language = language_of(file)
    if language is None:
        return []
    return _Tokenizer(language, text).run()


class _Tokenizer:
    """One walk of a syntax tree. It has a stack of its own, as a long chain of operators is a very deep tree."""

    def __init__(self, language: Language, text: str) -> None:
        self._root = language.parse(text)
        self._is_python = language.name == "python"
        self._text = text
        self._tokens: list[Token] = []
        self._read_until = 0
        self._depth = 0
        self._at_boundary = True

    def run(self) -> list[Token]:
        # A node comes twice: first to be entered, and then, with the index of its first token, to be left.
        stack: list[tuple[Node, Node, int | None]] = [(self._root, self._root, None)]
        while stack:
            node, parent, first_token = stack.pop()
            is_statement = _is_statement(node, parent)
            self._at_boundary |= is_statement
            if first_token is not None:
                self._leave(node, first_token)
            elif _is_layout(node, parent) or (self._is_python and _is_docstring(node)):
                self._read_unparsed(node.start_byte)
                self._read_until = node.end_byte
            else:
                first_token = len(self._tokens)
                children = self._enter(node, parent)
                if children or is_statement:
                    stack.append((node, parent, first_token))
                    stack += [(child, node, None) for child in reversed(children)]
        return self._tokens

    def _enter(self, node: "Node", parent: "Node") -> list["Node"]:
        """Returns the children that are still to be read."""
        kind = node.type
        if self._is_python and kind == "block":
            self._depth += 1
        if node.child_count and not _is_verbatim(kind) and (self._is_python or kind != "string"):
            return node.children
        if kind in ("string_start", "string_content", "string_end") and self._is_python:
            self._read_string_piece(node)
        elif kind == "jsx_text":
            for word in re.compile(r"\S+").finditer(self._text, *node.byte_range):
                self._add(word[0], *word.span())
        elif node.start_byte < node.end_byte:
            self._add(_spelling(node, parent, self._text[node.start_byte : node.end_byte]), *node.byte_range)
        return []

    def _leave(self, node: "Node", first_token: int) -> None:
        if self._is_python and node.type == "block":
            self._depth -= 1
        if _is_group(node) and len(self._tokens) - first_token > 1:
            self._tokens[first_token].groups_opened += 1
            self._tokens[-1].groups_closed += 1

    def _read_string_piece(self, node: "Node") -> None:
        """Python's adjacent strings are one token, up to an interpolation, since formatters join them."""
        text = self._text[node.start_byte : node.end_byte]
        before = node.prev_sibling
        if node.type == "string_start":
            if not _continues_a_string(node):
                prefix = "".join(letter for letter in "brt" if letter in text.lower())
                self._add(f'{prefix}"', *node.byte_range)
        elif before and before.type == "interpolation":
            self._add('"', node.start_byte, node.start_byte)
        if node.type == "string_content":
            self._tokens[-1].text += canonical_string(text)
        self._tokens[-1].end = self._read_until = node.end_byte

    def _add(self, text: str, start: int, end: int) -> None:
        self._read_unparsed(start)
        self._tokens.append(Token(text, start, end, self._depth, self._at_boundary))
        self._at_boundary = False
        self._read_until = end

    def _read_unparsed(self, until: int) -> None:
        """Text that no node holds is still code: the later branches of C#'s `#if`, for one."""
        start = self._read_until
        if start < until and not self._text[start:until].isspace():
            for line in re.compile(r"[^\s\\].*").finditer(self._text, start, until):
                self._tokens.append(Token(squeeze(line[0]), *line.span(), self._depth, starts_statement=False))


def _is_statement(node: "Node", parent: "Node") -> bool:
    if not node.is_named or node.is_extra:
        return False
    return _is_statement_within(node.type, parent.type)


@cache
def _is_statement_within(kind: str, parent_kind: str) -> bool:
    if _CASE.fullmatch(parent_kind):
        return bool(_STATEMENT.fullmatch(kind))
    return bool(_HOLDS_STATEMENTS.fullmatch(parent_kind))


@cache
def _is_verbatim(kind: str) -> bool:
    return bool(_VERBATIM.fullmatch(kind))


def _is_group(node: "Node") -> bool:
    if node.type in _TUPLES:  # the grammars give these names to a single item too
        return any(child.type == "," for child in node.children)
    return bool(_GROUP.fullmatch(node.type))


def _is_layout(node: "Node", parent: "Node") -> bool:
    kind = node.type
    if kind.endswith("comment") or kind in ("line_continuation", "\n"):
        return True
    if kind in (";", "empty_statement"):
        return parent.type not in _FOR_HEADERS
    if kind == ",":
        return _is_optional_comma(node, parent)
    if kind in ("(", ")"):
        return _has_optional_parentheses(parent)
    if kind in ("|", "&"):  # before the first member of a type that is on several lines
        return node.start_byte == parent.start_byte
    return kind == "jsx_expression" and node.text in (b'{" "}', b"{' '}")


def _is_optional_comma(comma: "Node", parent: "Node") -> bool:
    if parent.type in ("object_type", "interface_body"):
        return True
    following = comma.next_sibling
    while following and following.is_extra:
        following = following.next_sibling
    if following and following.type not in _CLOSING:
        return False
    makes_a_tuple = parent.type in _TUPLES and _item_count(parent) == 1
    return not makes_a_tuple and not (parent.type == "subscript" and _item_count(parent) == 2)


def _has_optional_parentheses(node: "Node") -> bool:
    owner = node.parent.type if node.parent else ""
    if node.type == "tuple":
        return _item_count(node) > 0
    if node.type in ("arguments", "argument_list"):
        return owner in ("new_expression", "class_definition") and _item_count(node) == 0
    if node.type == "formal_parameters":
        return owner == "arrow_function"
    return bool(_PARENTHESIZED.fullmatch(node.type))


def _item_count(node: "Node") -> int:
    return sum(not child.is_extra for child in node.named_children)


def _is_docstring(node: "Node") -> bool:
    if node.type != "expression_statement" or node.child_count != 1 or node.children[0].type != "string":
        return False
    return all(piece.type != "interpolation" for piece in node.children[0].children)


def _continues_a_string(string_start: "Node") -> bool:
    string = string_start.parent
    if string is None or string.parent is None or string.parent.type != "concatenated_string":
        return False
    return string.start_byte != string.parent.start_byte


def _spelling(node: "Node", parent: "Node", text: str) -> str:
    if node.type == "string" and node.is_named:
        content = canonical_string(text[1:-1])
        is_key = parent.child_by_field_name("key") == node or parent.child_by_field_name("name") == node
        return content if is_key else f'"{content}'
    if node.is_named and node.type in ("number", "float", "float_literal"):
        return canonical_number(text)
    if node.type in ("integer", "int_literal", "imaginary_literal"):
        return text.lower()
    return text
