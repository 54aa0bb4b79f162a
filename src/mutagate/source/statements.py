"""Where a file's statements are, and which of its code has logic in it."""

from typing import TYPE_CHECKING

from mutagate.source.languages import Language, language_of

if TYPE_CHECKING:
    import tree_sitter

_STATEMENTS = (
    r"(?!import_|future_import_|export_|pass_|empty_|global_|labeled_)\w+_statement"
    r"|(short_var|var|const|let|lexical|local_variable)_declaration|arrow_expression_clause"
)
_LOGIC = (
    r"(if|for|foreach|for_in|enhanced_for|while|do|try|match|select|\w*switch)_(statement|expression)"
    r"|(binary|unary|prefix_unary|postfix_unary|conditional|ternary|update|call|invocation)_expression"
    r"|(binary|boolean|comparison|not|unary)_operator|augmented_assignment\w*|compound_assignment_expr"
    r"|(inc|dec)_statement|call|method_invocation|\w+_comprehension"
)
_NOT_LOGIC = ("raise_statement", "throw_statement", "throw_expression", "type")


def statement_offsets(language: Language, root: "tree_sitter.Node") -> list[int]:
    """Where each statement starts. Imports and docstrings do not count."""
    offsets = []
    for node in language.nodes_of_kind(_STATEMENTS, root):
        is_bare_constant = node.type == "expression_statement" and node.children[0].type in ("string", "ellipsis")
        if not is_bare_constant:
            offsets.append(node.start_byte)
    return sorted(offsets)


def logic_offsets(file: str, text: str) -> list[int]:
    """Where each branch, loop, operator and call starts. A stub that only raises an error has none."""
    language = language_of(file)
    if language is None:
        return []
    nodes = language.nodes_of_kind(_LOGIC, language.parse(text))
    return sorted(node.start_byte for node in nodes if not _is_in_raise_or_annotation(node))


def _is_in_raise_or_annotation(node: "tree_sitter.Node") -> bool:
    while node.parent:
        node = node.parent
        if node.type in _NOT_LOGIC:
            return True
    return False
