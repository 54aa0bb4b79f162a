"""The `#if` branches of C# code that have no mutant. Stryker.NET compiles for one target framework only."""

import re
from collections.abc import Iterator

from mutagate.core.mutant import LeftOut, Mutant
from mutagate.source.file import Source

_DIRECTIVE = re.compile(r"[ \t]*#[ \t]*(if|elif|else|endif)\b")
_CODE = re.compile(r"^(?!\s*(global\s+)?using\s+[\w.= ]+;).*(;|=>)")


def unmutated_branches(source: Source, mutants: list[Mutant]) -> list[LeftOut]:
    mutated_lines = {source.line_of(mutant.start) for mutant in mutants}
    code_lines = source.code.split("\n")
    left_out = []
    for directive, lines in _branches(source):
        if mutated_lines.isdisjoint(lines) and any(_CODE.match(code_lines[line]) for line in lines):
            scope = source.scope_at(source.line_starts[lines[0]])
            reason = f"Stryker.NET made no mutant in this `#{directive}` branch; it compiles for one target framework"
            left_out.append(LeftOut(source.file, scope, reason, lines=(lines[0] + 1, lines[-1] + 1)))
    return left_out


def _branches(source: Source) -> Iterator[tuple[str, range]]:
    """Each branch's directive, and the lines between it and the next."""
    open_branches: list[tuple[str, int]] = []
    for number, line in enumerate(source.lines):
        directive = _DIRECTIVE.match(line)
        if directive is None:
            continue
        if directive[1] != "if" and open_branches:
            name, start = open_branches.pop()
            yield name, range(start + 1, number)
        if directive[1] != "endif":
            open_branches.append((directive[1], number))
