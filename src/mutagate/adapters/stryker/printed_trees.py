"""Both Strykers replace a node of the syntax tree, and report it as text. That text needs its parentheses back.

`a || b && c` can stand for `(a || b) && c`, and the `a + b` that replaces `checked(a + b)` is one operand.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mutagate.core.mutant import Mutant, replace_span
from mutagate.source.languages import language_of

if TYPE_CHECKING:
    from tree_sitter import Node

# What an operator next to it can pull apart.
_LOOSE = re.compile(
    r"(binary|conditional|ternary|is|is_pattern|as|cast|(prefix_)?unary|range|await|switch|with|sequence)_expression"
    r"|(or|and|negated)_pattern"
)
# What binds its operands.
_BINDING = re.compile(
    rf"{_LOOSE.pattern}|(member|member_access|element_access|conditional_access|subscript|non_null)_expression"
    r"|(postfix_unary|call|invocation)_expression|interpolation"
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?:if|elif|else|endif)\b.*", re.MULTILINE)


def replace_node(text: str, mutant: Mutant, *, is_printed_with_parentheses: bool = True) -> str:
    node = node_of(text, mutant)
    replacement = mutant.replacement.strip()
    if node and not is_printed_with_parentheses:
        replacement = _with_operands_in_parentheses(text, node, replacement)
    if _needs_parentheses(node, mutant):
        replacement = f"({replacement}\n)" if "//" in replacement.rpartition("\n")[2] else f"({replacement})"
    return replace_span(text, mutant, replacement)


def node_of(text: str, mutant: Mutant) -> "Node | None":
    """The outermost node that has the mutant's very span."""
    language = language_of(mutant.file)
    if language is None:
        return None
    with_every_branch = _DIRECTIVE.sub(lambda directive: " " * len(directive[0]), text)
    for variant in dict.fromkeys([text, with_every_branch]):
        node = language.parse(variant).descendant_for_byte_range(mutant.start, mutant.end)
        if node and node.byte_range == (mutant.start, mutant.end):
            while node.parent and node.parent.byte_range == node.byte_range:
                node = node.parent
            return node
    return None


def _needs_parentheses(node: "Node | None", mutant: Mutant) -> bool:
    """Only an operand that could be pulled apart gets them: around a part of `a?.b.c` they would change it."""
    language = language_of(mutant.file)
    if node is None or node.parent is None or language is None:  # such as in a Vue file
        return mutant.mutator.startswith(("Logical", "Bitwise")) and not re.search(r"[&|^?]=", mutant.replacement)
    if node.type.endswith("_pattern"):
        return bool(_LOOSE.fullmatch(node.type))
    code = mutant.replacement.strip()
    printed = language.parse(f"f({code}\n);").descendant_for_byte_range(2, 2 + len(code))
    return bool(printed and _BINDING.fullmatch(node.parent.type) and _LOOSE.fullmatch(_innermost(printed).type))


def _with_operands_in_parentheses(text: str, node: "Node", replacement: str) -> str:
    """The parts of the original that the replacement repeats were whole subtrees in it too."""
    taken: list[tuple[int, int]] = []
    loose: list[tuple[int, int]] = []
    pending = list(_operands(node))
    while pending:
        operand = max(pending, key=lambda other: other.end_byte - other.start_byte)  # a short one may recur in it
        pending.remove(operand)
        place = _first_free_place(text[operand.start_byte : operand.end_byte], replacement, taken)
        if place is None:
            pending += _operands(operand)
            continue
        taken.append(place)
        if _LOOSE.fullmatch(operand.type) and place != (0, len(replacement)):
            loose.append(place)
    for start, end in sorted(loose, reverse=True):
        replacement = f"{replacement[:start]}({replacement[start:end]}){replacement[end:]}"
    return replacement


def _operands(node: "Node") -> Iterator["Node"]:
    for child in _innermost(node).named_children:
        if not child.is_extra and not child.type.endswith(("statement", "block")):
            yield _innermost(child)


def _innermost(node: "Node") -> "Node":
    """An argument, for one, is a node around an expression of the same span."""
    while node.named_child_count == 1 and node.named_children[0].byte_range == node.byte_range:
        node = node.named_children[0]
    return node


def _first_free_place(code: str, replacement: str, taken: list[tuple[int, int]]) -> tuple[int, int] | None:
    pattern = r"\s*".join(map(re.escape, code.split()))
    for match in re.finditer(rf"(?:(?<!\w)|(?!\w))({pattern})(?:(?!\w)|(?<!\w))", replacement):
        if all(match.end() <= start or end <= match.start() for start, end in taken):
            return match.span()
    return None
