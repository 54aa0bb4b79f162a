"""Why `mutmut run` makes no mutant of a function."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mutagate.adapters.mutmut.config import is_set
from mutagate.core.mutant import LeftOut, ToolResult
from mutagate.project.port import Port

_NEVER_MUTATED = ("__new__", "__getattribute__", "__setattr__")
_HIDING_SETTINGS = ("mutate_only_covered_lines", "do_not_mutate_patterns")

Function = ast.FunctionDef | ast.AsyncFunctionDef


def explain_skipped_code(port: Port, files: Iterable[str], settings: Mapping[str, Any]) -> ToolResult:
    result = ToolResult(notes=hiding_settings_notes(settings))
    for file in files:
        source = port.checkout[file]
        try:
            module = ast.parse(source.text)
        except (SyntaxError, ValueError):  # it may be newer than our Python; then no reason is given
            continue
        for function, reason in _skipped_functions(module):
            scope = source.scope_at(source.line_starts[function.lineno - 1] + function.col_offset)
            result.left_out.append(LeftOut(file, scope, reason))
    return result


def hiding_settings_notes(settings: Mapping[str, Any]) -> list[str]:
    notes = []
    for key in _HIDING_SETTINGS:
        if is_set(settings, key):
            notes.append(f"mutmut's `{key}` is set, so some lines have no mutant and are not tested. Remove it.")
    return notes


def _skipped_functions(module: ast.Module) -> Iterator[tuple[Function, str]]:
    reachable = list(module.body)
    for statement in module.body:
        if isinstance(statement, ast.ClassDef):
            reachable += statement.body
    for statement in reachable:
        if isinstance(statement, Function):
            if reason := _why_skipped(statement):
                yield statement, reason
        elif not (isinstance(statement, ast.ClassDef) and statement in module.body):
            for node in ast.walk(statement):
                if isinstance(node, Function):
                    yield node, "mutmut skips nested classes, and functions under `if`, `try` or `with`"


def _why_skipped(function: Function) -> str | None:
    decorators = [ast.unparse(decorator) for decorator in function.decorator_list]
    if decorators not in ([], ["staticmethod"], ["classmethod"]):
        return "mutmut skips decorated functions"
    if function.name in _NEVER_MUTATED:
        return f"mutmut skips `{function.name}`"
    return None
