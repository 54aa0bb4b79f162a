"""Texts that only people read: the messages of errors and warnings, and help. And the changes that only reword one."""

import builtins
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from mutagate.triage.syntax import (
    Argument,
    Site,
    Syntax,
    ancestors,
    descendants,
    function_around,
    is_field,
    is_string,
    parent_type,
)

if TYPE_CHECKING:
    from tree_sitter import Node

Purpose = Literal["error", "warning", "help"]

_JOINS_TEXT = ("binary_operator", "binary_expression", "parenthesized_expression", "concatenated_string")
_FORMATTING_CALL = re.compile(r".*\.(format|Format|Sprintf)|format", re.DOTALL)
_PASSES_TEXT_ON = ("interpolation", "template_substitution", "tuple", "attribute", "keyword_argument", "argument_list")
_ASSIGNMENTS = ("assignment", "augmented_assignment", "variable_declarator", "augmented_assignment_expression")

_RAISES = ("raise_statement", "throw_statement", "throw_expression")
_RAISING_CALLS = ("errors.New", "fmt.Errorf", "panic", "unreachable")  # Go and Rust have no statement for it
_ERROR_TYPE = re.compile(r"([A-Z]\w*)?(Error|Exception)")
_BASE_CONSTRUCTORS = ("super", "super().__init__")
_WARNING_CALL = re.compile(
    r"(warnings\.)?warn(_explicit)?|console\.(warn|error)|process\.emitWarning|Console\.Error\..*"
)
_STANDARD_ERROR = re.compile(r"file\s*=\s*sys\.stderr|os\.Stderr")

_DECLARES_AN_OPTION = re.compile(
    r"add_?(argument|argument_group|parser|subparsers|option)|(Argument|Option)Parser"
    r"|[Oo]ption(<.*>)?|[Aa]rgument(<.*>)?|command|group|Typer|\w*Field"
)
_HELP_KEYWORDS = ("help", "short_help", "help_text", "description", "epilog", "usage", "title", "metavar")
_GO_FLAG = re.compile(r"(.*\.)?(p?flags?|fs|\w*Flags\(\))\.(Bool|Duration|Float\d+|Int\d*|String|Uint\d*|Var|Func)\w*")
_GO_COMMAND = re.compile(r"cobra\.Command|cli\.\w+")
_HELP_KEYS = ("Short", "Long", "Example", "Usage", "Description", "description", "describe", "desc")
_COMMAND_LINE_PACKAGE = re.compile(r"""from ["'](commander|yargs|cac|citty|sade)["'/]""")
_HELP_POSITIONS = {"description": 0, "summary": 0, "epilog": 0, "option": 1, "requiredOption": 1, "argument": 1}

_TEXT_LITERAL = re.compile(r"""[a-zA-Z$@]{0,2}["'`].*""", re.DOTALL)
_PYTHON_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+#.\d]*[a-zA-Z]|\{[^{}]*\}")
_NEEDS_A_NUMBER = re.compile(r"%(?:\(\w+\))?[-+#.\d]*[^sr(%]|\{[^{}]*[:.\[][^{}]*\}")


class Message(NamedTuple):
    """An expression that makes a text for people."""

    node: "Node"
    purpose: Purpose
    may_be_none: bool  # what receives it takes None as well


def wraps_an_error(site: Site) -> bool:
    """With Go's `%w`, which callers can tell."""
    return "%w" in site.original


def message_around(site: Site) -> Message | None:
    if wraps_an_error(site):
        return None
    for node in site.expressions:
        if node.type == "keyword_argument" and site.replaces(node):
            node = node.named_children[-1]
        message = _message(node, site.syntax, seen=())
        if message and (message.purpose == "help" or _is_text(node, site.syntax) or _holds_text(node, site.syntax)):
            return message
    return None


def reworded_message(site: Site) -> Message | None:
    """The message around a change, if the change can alter its words and nothing else."""
    message = message_around(site)
    if message is None or site.node is None:
        return None
    if message.purpose == "help" and site.replacement in ("", "None") and site.start <= message.node.start_byte:
        return message
    if message.purpose != "help" and not _is_prose(message.node, site.syntax):
        return None
    if site.replacement == "None":
        is_harmless = message.may_be_none if site.replaces(message.node) else _is_only_printed(site, message)
    else:
        is_harmless = _rewords_a_literal(site, message)
    return message if is_harmless else None


def _message(node: "Node", syntax: Syntax, seen: tuple[str, ...]) -> Message | None:
    """`seen` has the variables that the text has already been followed through."""
    parent = node.parent
    if parent is None:
        return None
    if argument := syntax.argument(node):
        return _as_argument(node, argument, syntax)
    if parent.type == "assert_statement" and node != parent.named_children[0]:
        return Message(node, "error", may_be_none=True)
    if parent.type in _ASSIGNMENTS and node == parent.named_children[-1]:
        return _as_variable(node, parent.named_children[0], syntax, seen)
    return Message(node, "help", may_be_none=True) if _is_help_property(node, syntax) else None


def _as_argument(node: "Node", argument: Argument, syntax: Syntax) -> Message | None:
    call = argument.call
    is_alone = len(call.arguments) == 1
    if _is_help_argument(argument, syntax):
        return Message(node, "help", may_be_none=True)
    if argument.keyword not in ("", "message", "msg"):
        return None
    if _WARNING_CALL.fullmatch(call.callee):
        return Message(node, "warning", may_be_none=True) if argument.position == 0 else None
    if any(_STANDARD_ERROR.fullmatch(syntax.text(other)) for other in call.arguments) and "print" in call.name.lower():
        return Message(node, "warning", may_be_none=True)
    if not _makes_an_error(argument, syntax):
        return None
    if not is_alone and is_string(node) and " " not in syntax.text(node):  # it is more likely a code than a message
        return None
    return Message(node, "error", may_be_none=is_alone and hasattr(builtins, call.callee))


def _makes_an_error(argument: Argument, syntax: Syntax) -> bool:
    call = argument.call
    if call.callee in _BASE_CONSTRUCTORS:
        owner = syntax.source.scope_at(call.node.start_byte).split(".")[-2:][0]
        return bool(_ERROR_TYPE.fullmatch(owner))
    is_error_type = syntax.language != "go" and _ERROR_TYPE.fullmatch(call.name)
    return bool(is_error_type) or call.callee in _RAISING_CALLS or parent_type(call.node) in _RAISES


def _is_help_argument(argument: Argument, syntax: Syntax) -> bool:
    call = argument.call
    if argument.keyword:
        is_a_models_field = call.name.endswith("Field") and argument.keyword != "help_text"
        is_for_help = argument.keyword in _HELP_KEYWORDS and not is_a_models_field
        return is_for_help and bool(_DECLARES_AN_OPTION.fullmatch(call.name))
    if syntax.language == "go":
        position = 1 if call.name.endswith("Func") else len(call.arguments) - 1
        return argument.position == position > 0 and bool(_GO_FLAG.fullmatch(call.callee))
    return argument.position == _HELP_POSITIONS.get(call.name) and _is_command_line_code(syntax)


def _is_help_property(node: "Node", syntax: Syntax) -> bool:
    """As in `cobra.Command{Short: "..."}`."""
    pair = node.parent.parent if node.parent and node.parent.type == "literal_element" else node.parent
    if pair is None or pair.type not in ("pair", "keyed_element"):
        return False
    if syntax.text(pair.named_children[0]) not in _HELP_KEYS or node.end_byte != pair.end_byte:
        return False
    literal = pair.parent.parent if pair.parent else None
    if literal and literal.type == "composite_literal":
        return bool(_GO_COMMAND.fullmatch(syntax.text(literal.child_by_field_name("type"))))
    return _is_command_line_code(syntax)


def _is_command_line_code(syntax: Syntax) -> bool:
    return bool(_COMMAND_LINE_PACKAGE.search(syntax.source.code))


def _as_variable(value: "Node", target: "Node", syntax: Syntax, seen: tuple[str, ...]) -> Message | None:
    """As in `message = "..."`, where the function does nothing with `message` but raise it."""
    name, function = syntax.text(target), function_around(target)
    if target.type != "identifier" or function is None or name in seen:
        return None
    uses = []
    for mention in syntax.mentions(name, function):
        if not _is_assigned(mention):
            texts = list(_texts_around(mention, syntax))
            use = _message(texts[-1], syntax, (*seen, name))
            if use is None:
                return None
            uses.append(use._replace(may_be_none=use.may_be_none and len(texts) == 1))
    if not uses:
        return None
    is_appended_to = any(parent_type(mention).startswith("augmented") for mention in syntax.mentions(name, function))
    return Message(value, uses[0].purpose, not is_appended_to and all(use.may_be_none for use in uses))


def _is_assigned(identifier: "Node") -> bool:
    parent = identifier.parent
    return parent is not None and parent.type in _ASSIGNMENTS and identifier == parent.named_children[0]


def _holds_text(node: "Node", syntax: Syntax) -> bool:
    return any(_is_text(value, syntax) for value in _values_of(node, syntax))


def _values_of(node: "Node", syntax: Syntax) -> list["Node"]:
    """What a function assigns to one of its variables."""
    function = function_around(node)
    if node.type != "identifier" or function is None:
        return []
    assigned = filter(_is_assigned, syntax.mentions(syntax.text(node), function))
    return [target.parent.named_children[-1] for target in assigned if target.parent]


def _texts_around(node: "Node", syntax: Syntax) -> Iterator["Node"]:
    """The node, and each larger text that is made by joining or formatting it."""
    yield node
    for outer in ancestors(node.parent):
        call = syntax.call(outer)
        if outer.type in _JOINS_TEXT or is_string(outer) or (call and _FORMATTING_CALL.fullmatch(call.callee)):
            if _is_comparison(outer, syntax):
                return
            yield outer
        elif outer.type not in _PASSES_TEXT_ON:
            return


def _is_comparison(node: "Node", syntax: Syntax) -> bool:
    operator = node.child_by_field_name("operator")
    return operator is not None and syntax.text(operator) not in ("+", "%")


def _is_text(node: "Node", syntax: Syntax) -> bool:
    waiting = [node]
    while waiting:
        part = waiting.pop()
        call = syntax.call(part)
        if is_string(part) or (call and _FORMATTING_CALL.fullmatch(call.callee)):
            return True
        if part.type in _JOINS_TEXT and not _is_comparison(part, syntax):
            waiting += part.named_children
    return False


def _is_prose(message: "Node", syntax: Syntax) -> bool:
    """A single word, such as "ENOENT" or the name of a parameter, is something that callers compare."""
    for value in _values_of(message, syntax) or [message]:
        if any(is_string(node) and " " in syntax.text(node) for node in descendants(value)):
            return True
    return False


def _rewords_a_literal(site: Site, message: Message) -> bool:
    literal = next(filter(is_string, site.expressions), None)
    if literal is None or not site.replaces(literal) or not _TEXT_LITERAL.fullmatch(site.replacement):
        return False
    if message.node not in _texts_around(literal, site.syntax) and not _is_a_separator(literal, site.syntax):
        return False
    if site.syntax.language != "python":
        return True
    return _PYTHON_PLACEHOLDER.findall(site.original) == _PYTHON_PLACEHOLDER.findall(site.replacement)


def _is_a_separator(literal: "Node", syntax: Syntax) -> bool:
    """As in `", ".join(names)` and `names.join(", ")`."""
    call = syntax.call(literal.parent.parent) if literal.parent else None
    return call is not None and call.name == "join"


def _is_only_printed(site: Site, message: Message) -> bool:
    """Whether None, in the place of a value, would be printed like any other. `%d` and `len` would raise."""
    syntax, value = site.syntax, site.node
    if value is None or not site.replaces(value) or _NEEDS_A_NUMBER.search(_templates_of(message.node, syntax)):
        return False
    argument = syntax.argument(value)
    if argument:
        return argument.call.callee in ("type", "repr", "str") or argument.call.name == "format"
    return parent_type(value) in ("interpolation", "tuple") or (
        is_field(value, "right") and _is_formatted(value, syntax)
    )


def _is_formatted(operand: "Node", syntax: Syntax) -> bool:
    return operand.parent is not None and syntax.text(operand.parent.child_by_field_name("operator")) == "%"


def _templates_of(message: "Node", syntax: Syntax) -> str:
    parts = ("string_content", "format_specifier")
    texts = [syntax.text(node) for node in descendants(message) if node.type in parts]
    return " ".join(f"{{{text}}}" if text.startswith(":") else text for text in texts)
