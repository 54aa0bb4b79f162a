"""Putting a mutant into functions that already exist, by replacing their code objects."""

from __future__ import annotations
import __future__

import gc
import os
from collections import defaultdict
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from .mutant_loader import Edit

Swap = tuple[FunctionType, CodeType]

_FUTURE_FLAGS = __future__.annotations.compiler_flag
_CODE_OF_SUSPENDED = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}


class CannotSwap(Exception):
    """The mutant needs its module to be imported anew."""


class LiveCode:
    """Every function of some files that exists after collection, the closures that decorators made included."""

    def __init__(self, files: list[str]) -> None:
        self._functions: dict[str, list[FunctionType]] = defaultdict(list)
        self._suspended: dict[str, list[CodeType]] = defaultdict(list)
        self._original_modules: dict[str, CodeType] = {}
        for item in gc.get_objects():
            if type(item) is FunctionType:
                self._functions[item.__code__.co_filename].append(item)
            elif type(item) in _CODE_OF_SUSPENDED:
                code = getattr(item, _CODE_OF_SUSPENDED[type(item)])
                self._suspended[code.co_filename].append(code)
        self._functions = _by_real_path(self._functions, files)
        self._suspended = _by_real_path(self._suspended, files)

    def swaps_for(self, edit: Edit) -> list[Swap]:
        function = edit.fields["function"]
        if function is None:
            raise CannotSwap
        lines = range(function["first_line"], function["last_line"] + 1)
        if any(code.co_firstlineno in lines for code in self._suspended[edit.path]):
            raise CannotSwap
        if edit.path not in self._original_modules:
            self._original_modules[edit.path] = compile(edit.original_source, edit.path, "exec", dont_inherit=True)
        module = self._original_modules[edit.path]
        old_codes = _codes_within(module, lines)
        new_codes = _codes_within(_compile_function(edit, module.co_flags & _FUTURE_FLAGS), lines)
        if list(map(_shape, old_codes)) != list(map(_shape, new_codes)):
            raise CannotSwap
        swaps = []
        for live in self._functions[edit.path]:
            if live.__code__.co_firstlineno in lines:
                if old_codes.count(live.__code__) != 1:  # such as code that a decorator rewrote
                    raise CannotSwap
                swaps.append((live, new_codes[old_codes.index(live.__code__)]))
        if not swaps:
            raise CannotSwap
        return swaps


def _by_real_path(by_filename: dict[str, list[Any]], files: list[str]) -> dict[str, list[Any]]:
    by_path: dict[str, list[Any]] = {path: [] for path in files}
    for filename, items in by_filename.items():
        by_path.get(os.path.realpath(filename), []).extend(items)
    return by_path


def _compile_function(edit: Edit, flags: int) -> CodeType:
    """Compiles only the mutated function, at its own lines and inside its classes, for `super()` and name mangling."""
    function = edit.fields["function"]
    source_lines = edit.mutated_source().split("\n")
    lines_after = edit.original_source.count("\n") + 1 - function["last_line"]
    body = source_lines[function["first_line"] - 1 : len(source_lines) - lines_after]
    lines = list(function["class_headers"])
    if (lines or body)[0][:1].isspace():
        lines.insert(0, "if 1:")
    lines += [""] * (function["first_line"] - 1 - len(lines))
    code: CodeType = compile("\n".join(lines + body), edit.path, "exec", flags, dont_inherit=True)
    return code


def _codes_within(parent: CodeType, lines: range) -> list[CodeType]:
    codes = []
    for constant in parent.co_consts:
        if isinstance(constant, CodeType):
            if constant.co_firstlineno in lines:
                codes.append(constant)
            codes += _codes_within(constant, lines)
    return codes


def _shape(code: CodeType) -> tuple[object, ...]:
    """What has to stay the same for a function object to take other code."""
    return code.co_name, code.co_freevars, code.co_flags
