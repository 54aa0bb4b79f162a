"""The tests behind the proofs of equivalence. Each checks the conditions of its argument, and in doubt says no."""

import ast
import re
from typing import TYPE_CHECKING

from mutagate.triage.syntax import Site, Syntax, ancestors, descendants, function_around, is_field, parent_type

if TYPE_CHECKING:
    from tree_sitter import Node

_TYPING_MODULES = ("typing", "typing_extensions")
_CODEC = re.compile(r"utf[-_]?(8|16|32)(-sig|-?[lb]e)?|(us-)?ascii|latin[-_]?1|iso-8859-\d+|cp\d+", re.IGNORECASE)
_CODEC_POSITIONS = {"encode": 0, "decode": 0, "read_text": 0, "write_text": 1, "bytes": 1, "str": 1}
_TESTS_A_CONDITION = ("if_statement", "elif_clause", "while_statement")
_LOOKS_AT_VARIABLES = re.compile(r"\b(locals|vars|eval|exec|global|nonlocal)\b")
_GO_COUNTS = re.compile(r"(strings|bytes)\.(Replace|SplitN|SplitAfterN)")
_NEGATIVE_NUMBER = re.compile(r"-\s*[1-9]\d*")


def changes_the_type_of_a_cast(site: Site) -> bool:
    syntax, node = site.syntax, site.node
    argument = syntax.argument(node) if node and syntax.language == "python" and site.replaces(node) else None
    if node is None or argument is None or argument.position != 0 or argument.keyword:
        return False
    if site.replacement != "None" and _text_of(site.replacement) is None:
        return False
    has_effects = any(inner.type in ("call", "list_splat") for inner in descendants(node))
    return not has_effects and _is_typing_cast(argument.call.callee, syntax)


def _is_typing_cast(callee: str, syntax: Syntax) -> bool:
    """The name has one import, from `typing`, and all its other uses are calls or attributes."""
    name, dot, attribute = callee.partition(".")
    if re.search(r"^\s*from \S+ import \*", syntax.source.code, re.MULTILINE) or attribute != ("cast" if dot else ""):
        return False
    bindings = []
    for mention in syntax.mentions(name):
        is_imported_from = mention.parent is not None and is_field(mention.parent, "module_name")
        if not (is_field(mention, "function") or is_field(mention, "object") or is_imported_from):
            bindings.append(mention)
    return len(bindings) == 1 and _imported_name(bindings[0], syntax) in [
        module if dot else f"{module}.cast" for module in _TYPING_MODULES
    ]


def _imported_name(identifier: "Node", syntax: Syntax) -> str:
    """The dotted name that an import binds to this identifier; empty if it is bound otherwise."""
    imported = identifier.parent
    if imported is None or imported.parent is None:
        return ""
    name = syntax.text(imported.child_by_field_name("name") if imported.type == "aliased_import" else imported)
    if imported.parent.type == "import_from_statement":
        return f"{syntax.text(imported.parent.child_by_field_name('module_name'))}.{name}"
    return name if imported.parent.type == "import_statement" else ""


def respells_a_codec(site: Site) -> bool:
    syntax, node = site.syntax, site.node
    argument = syntax.argument(node) if node and syntax.language == "python" and site.replaces(node) else None
    old, new = _text_of(site.original), _text_of(site.replacement)
    if argument is None or old is None or new is None or not _CODEC.fullmatch(old) or old.lower() != new.lower():
        return False
    call = argument.call
    if call.name not in _CODEC_POSITIONS or re.search(rf"\b(def|class) {call.name}\b", syntax.source.code):
        return False
    is_on_own_object = call.callee.partition(".")[0] in ("self", "cls", "super()") and call.callee.count(".") == 1
    is_the_codec = argument.keyword == "encoding" or (
        not argument.keyword and argument.position == _CODEC_POSITIONS[call.name]
    )
    return is_the_codec and not is_on_own_object


def makes_a_flag_none(site: Site) -> bool:
    syntax, node = site.syntax, site.node
    if (site.original, site.replacement) != ("False", "None") or node is None or node.parent is None:
        return False
    assignment, function = node.parent, function_around(node)
    if assignment.type != "assignment" or parent_type(assignment) != "expression_statement" or function is None:
        return False
    target = assignment.named_children[0]
    owner = next(outer for outer in ancestors(target) if outer.type.endswith("_definition"))
    if target.type != "identifier" or owner != function or _LOOKS_AT_VARIABLES.search(syntax.text(function)):
        return False
    for mention in syntax.mentions(syntax.text(target), function):
        is_assigned = parent_type(mention) == "assignment" and is_field(mention, "left")
        if not is_assigned and not _only_its_truth_is_tested(mention):
            return False
    return True


def _only_its_truth_is_tested(expression: "Node") -> bool:
    parent = expression.parent
    while parent and parent.type in ("boolean_operator", "parenthesized_expression"):  # these pass the value on
        expression, parent = parent, parent.parent
    if parent is None:
        return False
    if parent.type == "conditional_expression":
        return expression == parent.named_children[1]
    return parent.type in ("not_operator", "if_clause") or (
        parent.type in _TESTS_A_CONDITION and is_field(expression, "condition")
    )


def keeps_a_count_negative(site: Site) -> bool:
    syntax = site.syntax
    if syntax.language != "go":
        return False
    for node, argument in site.arguments():
        call = argument.call
        if not _GO_COUNTS.fullmatch(call.callee) or argument.position != len(call.arguments) - 1:
            continue
        text = syntax.source.text
        mutated = text[node.start_byte : site.start] + site.replacement + text[site.end : node.end_byte]
        are_negative = _NEGATIVE_NUMBER.fullmatch(syntax.text(node)) and _NEGATIVE_NUMBER.fullmatch(mutated)
        return bool(are_negative) and _is_standard_package(call.callee.partition(".")[0], syntax)
    return False


def _is_standard_package(name: str, syntax: Syntax) -> bool:
    """The file imports it under its own name, and gives that name to nothing else."""
    is_imported = re.search(rf'^(import)?\s*"{name}"\s*$', syntax.source.code, re.MULTILINE)
    return bool(is_imported) and all(is_field(mention, "operand") for mention in syntax.mentions(name))


def _text_of(literal: str) -> str | None:
    """None for anything but a plain Python string."""
    if not literal.startswith(("'", '"')):
        return None
    try:
        value = ast.literal_eval(literal)
    except (ValueError, SyntaxError):
        return None
    return value if isinstance(value, str) else None
