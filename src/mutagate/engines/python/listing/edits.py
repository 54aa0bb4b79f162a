"""Turning edits of syntax nodes into mutants, with the spans and names that `mutmut run` gives them."""

import re
from collections import Counter

import libcst as cst
from libcst.metadata import CodePosition, MetadataWrapper, PositionProvider, WhitespaceInclusivePositionProvider
from msgspec import structs
from mutmut.mutation.pragma_handling import IgnoredCode, PragmaParseError, PragmaVisitor

from mutagate.core.mutant import Mutant
from mutagate.engines.python.listing.diff import FunctionChange, change_between
from mutagate.engines.python.listing.listed_mutant import EnclosingFunction, ListedMutant
from mutagate.engines.python.listing.visitor import EditCollector, NodeEdit
from mutagate.source.file import Source
from mutagate.system.errors import Code, MutagateError


def list_mutants(source: Source, module_prefix: str, skip_patterns: list[str]) -> list[ListedMutant]:
    try:
        wrapper = MetadataWrapper(cst.parse_module(source.text), unsafe_skip_copy=True)
        collector = EditCollector(_ignored_code(source, wrapper, skip_patterns))
    except (cst.ParserSyntaxError, PragmaParseError, re.error) as error:
        message = f"{source.file} cannot be mutated. Fix the error below, or `exclude` the file.\n{error}"
        raise MutagateError(Code.CANNOT_MUTATE, message) from None
    wrapper.visit(collector)
    has_edits = {_innermost_function(edit) for edit in collector.edits}
    edits = collector.edits + [edit for edit in collector.returns if _innermost_function(edit) not in has_edits]
    converter = _EditConverter(source, wrapper, module_prefix)
    by_key: dict[object, ListedMutant] = {}
    for listed in map(converter.convert, edits):
        by_key.setdefault(listed.mutant.edit_key, listed)
    return list(by_key.values())


def _ignored_code(source: Source, wrapper: MetadataWrapper, patterns: list[str]) -> IgnoredCode:
    pragmas = PragmaVisitor(source.file)
    if "no mutate" in source.text:
        wrapper.visit(pragmas)
    pattern_lines = set()
    for number, line in enumerate(source.text.split("\n"), 1):
        if any(re.search(pattern, line) for pattern in patterns):
            pattern_lines.add(number)
    return IgnoredCode(pragmas.no_mutate_lines, pragmas.ignore_node_lines, pattern_lines)


class _EditConverter:
    """Converts the edits of one file, which must come in mutmut's order."""

    def __init__(self, source: Source, wrapper: MetadataWrapper, module_prefix: str) -> None:
        self._source = source
        self._module = wrapper.module
        self._module_prefix = module_prefix
        self._positions = wrapper.resolve(PositionProvider)
        self._padded_positions = wrapper.resolve(WhitespaceInclusivePositionProvider)
        self._counts: Counter[cst.FunctionDef] = Counter()

    def convert(self, edit: NodeEdit) -> ListedMutant:
        function = next((node for node in edit.ancestors if isinstance(node, cst.FunctionDef)), None)
        change = self._change(edit, function)
        mutant = Mutant(self._source.file, change.start, change.end, change.mutator, change.replacement, "pending")
        mutant.former = change.former
        if function and edit.made_by_mutmut:
            mutant.name = self._next_name(edit, function)
        statement = next(
            node for node in reversed(edit.ancestors) if isinstance(node, (cst.BaseSmallStatement, cst.BaseStatement))
        )
        position = self._positions[statement]
        enclosing = None
        if function and function.body in edit.ancestors:
            enclosing = self._enclosing_function(edit, function)
        return ListedMutant(mutant, (position.start.line, position.end.line), enclosing)

    def _change(self, edit: NodeEdit, function: cst.FunctionDef | None) -> FunctionChange:
        """With offsets into the file."""
        text = self._source.text
        start, end, replacement = self._text_edit(edit)
        if edit.mutator:
            if isinstance(edit.node, cst.BaseSmallStatement):
                position = self._positions[edit.node]
                return FunctionChange(self._offset(position.start), self._offset(position.end), "pass", edit.mutator)
            if text[start - 1].isalnum():  # as in `return(a)`
                replacement = f" {replacement}"
            return FunctionChange(start, end, replacement, edit.mutator)
        # As for mutmut's own results, the whole function is compared, and elsewhere only the node.
        first, last = start, end
        if function:
            first = text.index("def", self._offset(self._positions[function].start))
            last = max(end, self._offset(self._positions[function].end))
        prefix = "; "  # the comparison looks one token back
        change = change_between(prefix + text[first:last], prefix + text[first:start] + replacement + text[end:last])
        shift = first - len(prefix)
        former = change.former
        if former:
            former = structs.replace(former, start=former.start + shift, end=former.end + shift)
        return change._replace(start=change.start + shift, end=change.end + shift, former=former)

    def _text_edit(self, edit: NodeEdit) -> tuple[int, int, str]:
        node, replacement = edit.node, ""
        if isinstance(node, cst.Match) and isinstance(edit.replacement, cst.Match):
            [node] = set(node.cases) - set(edit.replacement.cases)  # rendering the others would lose their indentation
        else:
            replacement = self._module.code_for_node(edit.replacement)
        position = self._padded_positions[node]
        return self._offset(position.start), self._offset(position.end), replacement

    def _next_name(self, edit: NodeEdit, function: cst.FunctionDef) -> str:
        self._counts[function] += 1
        mangled = f"x_{function.name.value}"
        for owner in _classes_around(edit, function):
            mangled = f"xǁ{owner.name.value}ǁ{function.name.value}"
        return f"{self._module_prefix}{mangled}__mutmut_{self._counts[function]}"

    def _enclosing_function(self, edit: NodeEdit, function: cst.FunctionDef) -> EnclosingFunction:
        headers = []
        for owner in _classes_around(edit, function):
            start = self._offset(self._positions[owner].start)
            indentation = self._source.text[start - self._positions[owner].start.column : start]
            headers.append(f"{indentation}class {owner.name.value}:")
        first = function.decorators[0].decorator if function.decorators else function
        lines = self._positions[first].start.line, self._positions[function].end.line
        return EnclosingFunction(function.name.value, *lines, headers)

    def _offset(self, position: CodePosition) -> int:
        line_starts = self._source.line_starts
        if position.line > len(line_starts):  # libcst adds a last line end where the file has none
            return len(self._source.text)
        return line_starts[position.line - 1] + position.column


def _classes_around(edit: NodeEdit, function: cst.FunctionDef) -> list[cst.ClassDef]:
    outside = edit.ancestors[: edit.ancestors.index(function)]
    return [node for node in outside if isinstance(node, cst.ClassDef)]


def _innermost_function(edit: NodeEdit) -> cst.FunctionDef | None:
    return next((node for node in reversed(edit.ancestors) if isinstance(node, cst.FunctionDef)), None)
