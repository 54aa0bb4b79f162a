"""Questions about a file's syntax tree. The grammars name most nodes alike, so one answer serves all languages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mutagate.core.mutant import Mutant
from mutagate.source.file import Source
from mutagate.source.languages import language_of

if TYPE_CHECKING:
    from tree_sitter import Node

_CALL = re.compile(r"call|(call|invocation|new|object_creation)_expression|method_invocation|macro_invocation")
_ARGUMENT_LISTS = ("argument_list", "arguments", "token_tree")
_WRAPS_AN_ARGUMENT = ("argument", "keyword_argument")
_STARTS_OTHER_CODE = re.compile(r"\w*block|lambda\w*|arrow_function|closure_expression")
_FUNCTION = re.compile(r"(function|method|constructor|accessor)_(definition|declaration)|function_expression")
_STRING = re.compile(r"\w*string(_literal|_expression)?")


class Call(NamedTuple):
    """A call, or the construction of an object."""

    node: "Node"
    callee: str  # without spaces, as in `self.log.info`
    argument_list: "Node"

    @property
    def name(self) -> str:
        return self.callee.rpartition(".")[2]

    @property
    def arguments(self) -> list["Node"]:
        return [child for child in self.argument_list.named_children if not child.is_extra]


class Argument(NamedTuple):
    """The place of an expression among the arguments of a call."""

    call: Call
    position: int
    keyword: str


class Syntax:
    """The tree of one file. In a language that has no grammar there are no nodes."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._language = language_of(source.file)
        self.language = self._language.name if self._language else ""

    @cached_property
    def root(self) -> "Node | None":
        return self._language.parse(self.source.text) if self._language else None

    def text(self, node: "Node | None") -> str:
        return self.source.code[node.start_byte : node.end_byte] if node else ""

    def call(self, node: "Node | None") -> Call | None:
        if node is None or not _CALL.fullmatch(node.type):
            return None
        for child in node.children:
            if child.type in _ARGUMENT_LISTS:
                callee = self.source.code[node.start_byte : child.start_byte].removeprefix("new ")
                return Call(node, "".join(callee.split()).rstrip("!").replace("?.", "."), child)
        return None

    def argument(self, node: "Node") -> Argument | None:
        """None unless the node is a whole argument, with or without its keyword."""
        if node.parent and node.parent.type in _WRAPS_AN_ARGUMENT and node == node.parent.named_children[-1]:
            node = node.parent
        call = self.call(node.parent.parent) if node.parent and node.parent.type in _ARGUMENT_LISTS else None
        if call is None or node not in call.arguments:
            return None
        keyword = self.text(node.child_by_field_name("name")) if node.type in _WRAPS_AN_ARGUMENT else ""
        return Argument(call, call.arguments.index(node), keyword)

    def mentions(self, name: str, within: "Node | None" = None) -> list["Node"]:
        """The identifiers with this text, apart from the names of attributes and of keyword arguments."""
        start, end = within.byte_range if within else (0, len(self.source.text))
        return [node for node in self._identifiers.get(name, []) if start <= node.start_byte < end]

    @cached_property
    def _identifiers(self) -> dict[str, list["Node"]]:
        by_name = defaultdict(list)
        if self._language and self.root:
            for node in self._language.nodes_of_kind("identifier|shorthand_property_identifier", self.root):
                is_keyword = parent_type(node) == "keyword_argument" and is_field(node, "name")
                if not is_keyword and not is_field(node, "attribute"):
                    by_name[self.text(node)].append(node)
        return by_name


class Site:
    """A mutant in the tree of its file."""

    def __init__(self, mutant: Mutant, syntax: Syntax) -> None:
        self.mutant = mutant
        self.syntax = syntax
        # A tool that removes an argument or a statement takes the comma or the semicolon along.
        replaced = syntax.source.text[mutant.start : mutant.end]
        self.original = replaced.strip(",; \t\n")
        self.start = mutant.start + replaced.find(self.original)
        self.end = self.start + len(self.original)
        self.replacement = mutant.replacement.strip()

    @cached_property
    def node(self) -> "Node | None":
        """The smallest that holds the change."""
        root = self.syntax.root
        return root.named_descendant_for_byte_range(self.start, self.end) if root else None

    def replaces(self, node: "Node") -> bool:
        return node.byte_range == (self.start, self.end)

    def lies_in(self, node: "Node") -> bool:
        return node.start_byte <= self.start and self.end <= node.end_byte

    @cached_property
    def expressions(self) -> list["Node"]:
        """The nodes around the change, from the inside out, as far as its statement. A callback is other code."""
        nodes = []
        for node in ancestors(self.node):
            if _STARTS_OTHER_CODE.fullmatch(node.type):
                break
            nodes.append(node)
        return nodes

    def calls(self) -> list[Call]:
        """Those that the change replaces, or is in the arguments of, from the inside out."""
        calls = filter(None, map(self.syntax.call, self.expressions))
        return [call for call in calls if call.argument_list.start_byte <= self.start or self.replaces(call.node)]

    def arguments(self) -> Iterator[tuple["Node", Argument]]:
        """Each argument that holds the change, from the inside out."""
        for node in self.expressions:
            if argument := self.syntax.argument(node):
                yield node, argument


def ancestors(node: "Node | None") -> Iterator["Node"]:
    """The node itself comes first."""
    while node:
        yield node
        node = node.parent


def descendants(node: "Node") -> Iterator["Node"]:
    """The node itself comes first."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        yield current
        waiting += current.named_children


def function_around(node: "Node") -> "Node | None":
    return next((ancestor for ancestor in ancestors(node) if _FUNCTION.fullmatch(ancestor.type)), None)


def parent_type(node: "Node") -> str:
    return node.parent.type if node.parent else ""


def is_field(node: "Node", field: str) -> bool:
    return node.parent is not None and node.parent.child_by_field_name(field) == node


def is_string(node: "Node") -> bool:
    return bool(_STRING.fullmatch(node.type))
