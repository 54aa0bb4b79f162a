"""Writing a mutant into Go source so that it compiles, though it may drop the last use of a name.

Go refuses an unused variable, label or import. So what a mutant removes stays in the file, as code that never runs.
"""

import re
from typing import TYPE_CHECKING

from mutagate.core.mutant import Mutant, replace_span
from mutagate.source.languages import LANGUAGES

if TYPE_CHECKING:
    import tree_sitter

_FORCED = ("ConditionTrue", "ConditionFalse", "OperandRemoval")
_STATEMENT_REMOVALS = ("CallRemoval", "AssignmentRemoval", "SendRemoval", "ReceiveRemoval", "GoRemoval")
_HOLDS_STATEMENTS = ("statement_list", "block")
_LAST_FALLTHROUGH = re.compile(r"\bfallthrough$")


def apply_keeping_names(text: str, mutant: Mutant) -> str:
    original = text[mutant.start : mutant.end]
    if mutant.mutator in _FORCED:
        operator = "||" if mutant.replacement == "true" else "&&"
        return replace_span(text, mutant, f"({mutant.replacement} {operator} ({original}))")
    if mutant.mutator in _STATEMENT_REMOVALS:  # unlike an `if`, this can stand in the header of a loop
        return replace_span(text, mutant, f"_ = func() {{ {original} }}")
    if mutant.mutator == "BranchRemoval":
        dead_code = f"if false {{ {_LAST_FALLTHROUGH.sub('', original)} }}"
        return replace_span(text, mutant, f"{{ {dead_code} }}")
    if mutant.mutator in ("ErrorToNil", "ReturnValue"):
        return _with_dead_copy(text, mutant, "return_statement", "if false {{ {} }}")
    if mutant.mutator == "FieldRemoval":
        return _with_dead_copy(text, mutant, "composite_literal", "_ = func() {{ _ = {} }}")
    return replace_span(text, mutant)


def _with_dead_copy(text: str, mutant: Mutant, kind: str, template: str) -> str:
    """Copies the nearest node of a kind around the mutant to before its statement, or to the end of the file."""
    mutated = replace_span(text, mutant)
    node = LANGUAGES[".go"].parse(text).descendant_for_byte_range(mutant.start, mutant.end)
    while node and node.type != kind:
        node = node.parent
    if node is None:
        return mutated
    dead_code = template.format(text[node.start_byte : node.end_byte])
    statement = _enclosing_statement(node)
    if statement is None:
        return f"{mutated}\nvar {dead_code}\n"
    return f"{mutated[: statement.start_byte]}{dead_code}; {mutated[statement.start_byte :]}"


def _enclosing_statement(node: "tree_sitter.Node") -> "tree_sitter.Node | None":
    while node.parent:
        if node.parent.type in _HOLDS_STATEMENTS:
            return node
        node = node.parent
    return None
