"""The imports of a file of tests, as a person would write them."""

import ast
import builtins
import sys
from collections import defaultdict
from collections.abc import Collection

_LONGEST_LINE = 88
_OTHER_MODULES = {"datetime", "decimal", "fractions", "uuid", "unittest", "pytest"}


def with_imports(code: str, port_modules: Collection[str]) -> str:
    """`code` names everything with its module. What is the port's loses that, unless its name is taken."""
    tree = ast.parse(code)
    uses = _uses_of_modules(tree, {*port_modules, *_OTHER_MODULES})
    taken = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} | set(dir(builtins))
    whole_modules, names_by_module = set(), defaultdict(set)
    lines = [line.encode() for line in code.split("\n")]  # the tree counts columns in bytes
    for use in sorted(uses, key=lambda use: (use.lineno, use.col_offset), reverse=True):
        module, name = ast.unparse(use.value), use.attr
        is_ambiguous = name in taken or any(other.attr == name and ast.unparse(other.value) != module for other in uses)
        if module not in port_modules or is_ambiguous or name.lower().startswith("test"):  # pytest would collect it
            whole_modules.add(module)
            continue
        names_by_module[module].add(name)
        line = lines[use.lineno - 1]
        lines[use.lineno - 1] = line[: use.col_offset] + name.encode() + line[use.end_col_offset :]

    standard = [f"import {module}" for module in sorted(whole_modules) if module in sys.stdlib_module_names]
    own = [f"import {module}" for module in sorted(whole_modules) if module in port_modules]
    own += [_import_from(module, names) for module, names in sorted(names_by_module.items())]
    groups = [standard, ["import pytest"] if "pytest" in whole_modules else [], own]
    imports = "\n\n".join("\n".join(group) for group in groups if group)
    return imports + "\n\n\n" + b"\n".join(lines).decode()


def _uses_of_modules(tree: ast.AST, modules: Collection[str]) -> list[ast.Attribute]:
    """Of `package.module.name`, only the whole, and not `package.module` too."""
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute) and ast.unparse(node.value) in modules]
    inner = {node for use in uses for node in ast.walk(use.value)}
    return [use for use in uses if use not in inner]


def _import_from(module: str, names: set[str]) -> str:
    """As isort writes it: constants, then classes, then the rest, and one on each line if they are many."""
    ordered = sorted(names, key=lambda name: (not name.isupper(), not name[0].isupper(), name.lower()))
    one_line = f"from {module} import {', '.join(ordered)}"
    if len(one_line) <= _LONGEST_LINE:
        return one_line
    return "\n".join([f"from {module} import (", *(f"    {name}," for name in ordered), ")"])
