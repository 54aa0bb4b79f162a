"""mutmut's walk over a file, let into the code that it skips. Its API is private, so its version is pinned."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst
from libcst.metadata import PositionProvider
from mutmut.mutation import mutators
from mutmut.mutation.file_mutation import MutationVisitor
from mutmut.mutation.pragma_handling import IgnoredCode

_HAS_AN_OPERATOR = (cst.BinaryOperation, cst.UnaryOperation, cst.BooleanOperation, cst.ComparisonTarget, cst.AugAssign)
_TYPE_DEFINITIONS = ("TypeVar", "TypeVarTuple", "ParamSpec", "NewType")

_GENERIC_TYPES = ("Literal", "Union", "Optional", "Callable", "tuple", "list", "dict", "set", "Tuple", "List", "Dict")

# mutmut tries one operator on every node, which takes most of its time.
_OPERATORS = [
    (_HAS_AN_OPERATOR if operator is mutators.operator_swap_op else node_type, operator)
    for node_type, operator in mutators.mutation_operators
]


class NodeEdit(NamedTuple):
    """One node, and what replaces it."""

    node: cst.CSTNode
    replacement: cst.CSTNode
    ancestors: tuple[cst.CSTNode, ...]  # from the module down
    made_by_mutmut: bool  # whether `mutmut run` makes it too
    mutator: str = ""  # only for our own edits. The others are named by what they change


class EditCollector(MutationVisitor):
    """Collects the edits of a module in mutmut's order."""

    def __init__(self, ignored: IgnoredCode) -> None:
        super().__init__(_OPERATORS, ignored)  # type: ignore[arg-type]
        self.edits: list[NodeEdit] = []
        self.returns: list[NodeEdit] = []  # for the functions that get no other edit
        self._ancestors: list[cst.CSTNode] = []
        self._skipped_by_mutmut: set[cst.CSTNode] = set()
        self._not_behaviour: set[cst.CSTNode] = set()

    def on_visit(self, node: cst.CSTNode) -> bool:
        self._ancestors.append(node)
        if isinstance(node, (cst.BaseParenthesizableWhitespace, cst.TrailingWhitespace, cst.EmptyLine)):
            return False
        if self._skip_node_and_children(node):
            if not isinstance(node, cst.FunctionDef) or self._line_of(node) in self._ignored_node_lines:
                return False
            self._skipped_by_mutmut.add(node)
        self._not_behaviour.update(_parts_without_behaviour(node))
        if self._should_mutate_node(node):
            self._collect(node)
        return True

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self._ancestors.pop()

    def _line_of(self, node: cst.CSTNode) -> int | None:
        position = self.get_metadata(PositionProvider, node, None)
        return position.start.line if position else None

    def _collect(self, node: cst.CSTNode) -> None:
        self.mutations.clear()
        self._create_mutations(node)
        if not self.mutations and not isinstance(node, (cst.If, cst.BaseSmallStatement)):
            return
        ancestors = tuple(self._ancestors)
        has_behaviour = self._not_behaviour.isdisjoint(ancestors)
        for mutation in self.mutations:
            is_in_function = isinstance(mutation.contained_by_top_level_function, cst.FunctionDef)
            made_by_mutmut = is_in_function and self._skipped_by_mutmut.isdisjoint(ancestors)
            if made_by_mutmut or has_behaviour:
                self.edits.append(NodeEdit(node, mutation.mutated_node, ancestors, made_by_mutmut))
        if not has_behaviour or self._line_of(node) in self._ignored_pattern_lines:
            return
        for target, replacement, mutator in _own_edits(node):
            if target not in self._not_behaviour:
                self.edits.append(NodeEdit(target, replacement, ancestors, False, mutator))
        if result := _result_of(node):
            self.returns.append(NodeEdit(result, cst.Name("None"), ancestors, False, "ValueToNone"))


def _own_edits(node: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, cst.CSTNode, str]]:
    if isinstance(node, cst.If):
        # The condition is still computed, for its side effects and any `:=` in it.
        condition = node.test.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
        yield node.test, cst.BooleanOperation(condition, cst.Or(), cst.Name("True")), "ConditionTrue"
        yield node.test, cst.BooleanOperation(condition, cst.And(), cst.Name("False")), "ConditionFalse"
    elif isinstance(node, cst.Raise) and _last_name(node.exc) != "NotImplementedError":
        yield node, cst.Pass(node.semicolon), "RaiseRemoval"
    elif isinstance(node, cst.Expr) and isinstance(node.value, (cst.Call, cst.Await)):
        yield node, cst.Pass(node.semicolon), "CallRemoval"


def _result_of(node: cst.CSTNode) -> cst.BaseExpression | None:
    """What a statement returns or yields, unless that is None."""
    result: cst.BaseExpression | cst.From | None = None
    if isinstance(node, cst.Return):
        result = node.value
    elif isinstance(node, cst.Expr) and isinstance(node.value, cst.Yield):
        result = node.value.value
    if isinstance(result, cst.From):
        result = result.item
    return None if _last_name(result) == "None" else result


def _parts_without_behaviour(node: cst.CSTNode) -> list[cst.CSTNode]:
    """The node, or those parts of it, that are there for readers and type checkers."""
    if isinstance(node, cst.If):
        if _last_name(node.test) == "TYPE_CHECKING":
            return [node.test, node.body]
        if isinstance(node.test, cst.Comparison) and _last_name(node.test.left) == "__name__":
            return [node.test]  # forcing it would start the program on import
    if isinstance(node, cst.FunctionDef) and any(_last_name(item.decorator) == "overload" for item in node.decorators):
        return [node]
    if isinstance(node, cst.BaseSmallStatement) and _is_declaration(node):
        return [node]
    return []


def _is_declaration(node: cst.BaseSmallStatement) -> bool:
    if isinstance(node, cst.Expr):
        if isinstance(node.value, cst.Call) and isinstance(node.value.func, cst.Attribute):
            return _last_name(node.value.func.value) == "__all__"
        return isinstance(node.value, cst.BaseString)  # a docstring
    if isinstance(node, cst.Assign):
        is_alias = isinstance(node.value, cst.Subscript) and _last_name(node.value.value) in _GENERIC_TYPES
        is_type_variable = isinstance(node.value, cst.Call) and _last_name(node.value) in _TYPE_DEFINITIONS
        return is_alias or is_type_variable or _last_name(node.targets[0].target) == "__all__"
    if isinstance(node, cst.AnnAssign) and _last_name(node.annotation.annotation) == "TypeAlias":
        return True
    if isinstance(node, (cst.AugAssign, cst.AnnAssign)):
        return _last_name(node.target) == "__all__"
    return isinstance(node, cst.TypeAlias)


def _last_name(node: cst.CSTNode | None) -> str | None:
    """`c` for `c`, `a.b.c` and `a.b.c()`."""
    if isinstance(node, cst.Call):
        return _last_name(node.func)
    if isinstance(node, cst.Attribute):
        return node.attr.value
    if isinstance(node, cst.Name):
        return node.value
    return None
