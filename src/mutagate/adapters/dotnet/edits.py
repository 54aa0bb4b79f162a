"""Writing a mutant into C# so that it is the one which Stryker.NET ran.

The tool gives every function a last `return default`, and its `out` parameters a first value. Its report shows neither.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mutagate.adapters.stryker.printed_trees import node_of, replace_node
from mutagate.core.mutant import Mutant, replace_span

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTION = re.compile(
    r"(method|constructor|destructor|accessor|(conversion_)?operator)_declaration"
    r"|local_function_statement|lambda_expression|anonymous_method_expression"
)
# Without one of these, or with another condition for an endless loop, a function's end can be reached.
_DECIDES_THE_FLOW = re.compile(r"\b(return|throw|yield|break|continue|goto|true|false)\b")
_NO_RESULT = re.compile(r"void|([\w.]+\.)?(Value)?Task")


def apply(text: str, mutant: Mutant) -> str:
    if mutant.replacement.strip() == ";":  # after an `if`, that would be a warning
        mutated = replace_span(text, mutant, "{ }")
    else:
        mutated = replace_node(text, mutant, is_printed_with_parentheses=False)
    function = _function_around(node_of(text, mutant))
    body = function and next((child for child in function.named_children if child.type == "block"), None)
    if function is None or body is None or not body.start_byte <= mutant.start < body.end_byte:
        return mutated
    start, end = body.start_byte + 1, body.end_byte + len(mutated) - len(text) - 1
    first = "".join(f" {name} = default;" for name in _out_parameters(function, text))
    last = _last_statement(function, body, text) if _DECIDES_THE_FLOW.search(text, mutant.start, mutant.end) else ""
    return f"{mutated[:start]}{first}{mutated[start:end]}{last}{mutated[end:]}"


def _function_around(node: "Node | None") -> "Node | None":
    node = node and node.parent
    while node and not _FUNCTION.fullmatch(node.type):
        node = node.parent
    return node


def _out_parameters(function: "Node", text: str) -> Iterator[str]:
    parameters = function.child_by_field_name("parameters")
    for parameter in parameters.named_children if parameters else ():
        name = parameter.child_by_field_name("name")
        if name and any(child.text == b"out" for child in parameter.children):
            yield text[name.start_byte : name.end_byte]


def _last_statement(function: "Node", body: "Node", text: str) -> str:
    own = list(_own_statements(body))
    if any(statement.type == "yield_statement" for statement in own):
        return " yield break; "
    returns_a_value = any(
        statement.type == "return_statement" and any(not child.is_extra for child in statement.named_children)
        for statement in own
    )
    return " return default; " if returns_a_value or _declares_a_result(function, text) else ""


def _declares_a_result(function: "Node", text: str) -> bool:
    """For a body that only throws."""
    if function.type == "accessor_declaration":
        return any(child.type == "get" for child in function.children)
    result = function.child_by_field_name("returns") or function.child_by_field_name("type")
    if result is None:
        return False
    name = text[result.start_byte : result.end_byte]
    is_async = any(child.text == b"async" for child in function.children)
    return name != "void" and not (is_async and _NO_RESULT.fullmatch(name))


def _own_statements(node: "Node") -> Iterator["Node"]:
    """Those of a body, without the functions inside it."""
    for child in node.named_children:
        if not _FUNCTION.fullmatch(child.type) and not child.type.endswith("expression"):
            yield child
            yield from _own_statements(child)
