"""What a span of code stands in: the arguments of a call, or the message of a raised error."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mutagate.source.file import Source
from mutagate.source.languages import language_of

if TYPE_CHECKING:
    from tree_sitter import Node

_CALL = re.compile(r"call|(call|invocation|new|object_creation)_expression|method_invocation|macro_invocation")
_ARGUMENTS = ("argument_list", "arguments", "token_tree")
_ENDS_THE_SEARCH = re.compile(r"\w*block|lambda\w*|arrow_function|closure_expression")
_RAISES = ("raise_statement", "throw_statement", "throw_expression")
_RAISING_CALLS = ("errors.New", "fmt.Errorf", "panic", "unreachable")  # Go and Rust have no statement for it
_TEXT = re.compile(r"\w*string(_literal|_expression)?")
_JOINS_TEXT = ("binary_operator", "binary_expression", "parenthesized_expression", "argument")
_FORMATTING_CALL = re.compile(r".*\.(format|Format|Sprintf)|format", re.DOTALL)


class Surroundings:
    """The syntax around the spans of one file. In a language that has no grammar, nothing is around them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        language = language_of(source.file)
        self._root = language.parse(source.text) if language else None

    def calls(self, start: int, end: int) -> list[str]:
        """The calls that the span is, or is in the arguments of, from the inside out. A callback is not in one."""
        start, end = self._without_layout(start, end)
        callees = []
        for node in self._nodes_around(start, end):
            arguments = _arguments_of(node)
            if arguments and (arguments.start_byte <= start or (start, end) == node.byte_range):
                callees.append(self._callee(node, arguments))
        return callees

    def is_error_message(self, start: int, end: int) -> bool:
        if "%w" in self._source.text[start:end]:  # Go's verb for wrapping an error, which callers can tell
            return False
        for node in self._nodes_around(*self._without_layout(start, end)):
            if self._is_text(node) and (self._is_argument_of_error(node) or self._is_assigned_and_raised(node)):
                return True
        return False

    def _without_layout(self, start: int, end: int) -> tuple[int, int]:
        """A tool that removes an argument or a statement takes the comma or the semicolon along."""
        text = self._source.text[start:end]
        start += len(text) - len(text.lstrip(", \t\n"))
        return start, start + len(text.strip(",; \t\n"))

    def _nodes_around(self, start: int, end: int) -> Iterator["Node"]:
        node = self._root.descendant_for_byte_range(start, end) if self._root else None
        while node and not _ENDS_THE_SEARCH.fullmatch(node.type):
            yield node
            node = node.parent

    def _callee(self, call: "Node", arguments: "Node") -> str:
        text = self._source.code[call.start_byte : arguments.start_byte].removeprefix("new ")
        return "".join(text.split()).rstrip("!").replace("?.", ".")

    def _is_text(self, node: "Node") -> bool:
        while node.type in _JOINS_TEXT and node.named_children:
            node = node.named_children[0]
        if arguments := _arguments_of(node):
            return bool(_FORMATTING_CALL.fullmatch(self._callee(node, arguments)))
        return bool(_TEXT.fullmatch(node.type))

    def _is_argument_of_error(self, text: "Node") -> bool:
        """Beside other arguments, a single word is more likely a code than a message."""
        arguments = text.parent
        if arguments is None or arguments.parent is None or arguments.type not in _ARGUMENTS:
            return False
        if arguments.named_child_count > 1 and " " not in self._source.text[text.start_byte : text.end_byte]:
            return False
        call = arguments.parent
        return self._callee(call, arguments) in _RAISING_CALLS or bool(call.parent and call.parent.type in _RAISES)

    def _is_assigned_and_raised(self, text: "Node") -> bool:
        """As in `message = "..."`, followed by `raise ValueError(message)`."""
        assignment = text.parent
        if assignment is None or assignment.parent is None or assignment.type != "assignment":
            return False
        following = assignment.parent.next_named_sibling
        if following is None or following.type not in _RAISES:
            return False
        name = self._source.code[slice(*assignment.children[0].byte_range)]
        return bool(re.search(rf"[(,]\s*{re.escape(name)}\s*[,)]", self._source.code[slice(*following.byte_range)]))


def _arguments_of(node: "Node") -> "Node | None":
    if not _CALL.fullmatch(node.type):
        return None
    return next((child for child in node.children if child.type in _ARGUMENTS), None)
