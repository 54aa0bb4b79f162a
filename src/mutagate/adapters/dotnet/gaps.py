"""The C# code that Stryker.NET gives no tested mutant, and why."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from mutagate.adapters.dotnet import reasons
from mutagate.adapters.dotnet.msbuild import Project
from mutagate.core.mutant import LeftOut, Mutant, ToolResult
from mutagate.project.port import Port
from mutagate.source.file import Source
from mutagate.system.text import pluralize, truncate

NOTHING_TO_CHANGE = "Stryker.NET finds nothing to change in it"

_DIRECTIVE = re.compile(r"[ \t]*#[ \t]*(if|elif|else|endif)\b")
_CODE = re.compile(r"^(?!\s*(global\s+)?using\s+[\w.= ]+;).*(;|=>)")
_RAZOR_CODE = re.compile(rb"@(code|functions)\s*\{")
_SAFE_MODE_DETAIL = "dropped by safe mode, for another mutant that does not compile"
_MOST_CHARACTERS = 600


def explain_gaps(port: Port, result: ToolResult) -> ToolResult:
    """Made anew for each record, so that its line numbers never grow old in the store."""
    by_file: dict[str, list[Mutant]] = {item.file: [] for item in result.left_out if item.reason == NOTHING_TO_CHANGE}
    suppressed = []
    for mutant in result.mutants:
        by_file.setdefault(mutant.file, []).append(mutant)
        if mutant.status == "ignored" and reasons.is_ignored_by_config(mutant.detail):
            suppressed.append(port.checkout[mutant.file].location(mutant.start))
    gaps = ToolResult()
    for file, mutants in by_file.items():
        if source := port.checkout.find(file):
            gaps.left_out += _unmutated_branches(source, mutants)
    if suppressed:
        count, places = pluralize(len(suppressed), "mutant"), truncate(", ".join(suppressed), _MOST_CHARACTERS)
        gaps.notes.append(f"`ignore-mutations` and `ignore-methods` in the tool's config suppress {count}: {places}.")
    return gaps


def razor_notes(root: Path, all_files: Iterable[str], libraries: Iterable[Project]) -> list[str]:
    folders = [Path(library.path).parent for library in libraries]
    with_code = []
    for file in all_files:
        is_razor = file.endswith((".razor", ".cshtml")) and any(map(Path(file).is_relative_to, folders))
        if is_razor and _RAZOR_CODE.search((root / file).read_bytes()):
            with_code.append(file)
    if not with_code:
        return []
    names = truncate(", ".join(with_code), _MOST_CHARACTERS)
    return [f"Stryker.NET cannot mutate Razor's `@code`. Move it to a .razor.cs file to gate it: {names}."]


def mark_safe_mode(port: Port, mutants: list[Mutant], dropped: Iterable[str]) -> None:
    """The log names a function, a property or a file. The report gives these mutants the reason of any other."""
    words = {word for name in dropped for word in re.findall(r"\w+", name.replace(".cs", ""))}
    for mutant in mutants:
        if mutant.status == "invalid":
            names = [*port.checkout[mutant.file].scope_at(mutant.start).split(".")[-2:], Path(mutant.file).stem]
            if not words.isdisjoint(names):
                mutant.detail = _SAFE_MODE_DETAIL


def doubtful_invalid(mutants: list[Mutant]) -> list[Mutant]:
    """The tool blames an error on each mutant around the one that causes it, or on all in its function."""
    by_file = defaultdict(list)
    for mutant in mutants:
        if (mutant.tool_status or mutant.status) == "invalid":
            by_file[mutant.file].append(mutant)
    doubtful = []
    for invalid in by_file.values():
        spans = {(mutant.start, mutant.end) for mutant in invalid}
        for mutant in invalid:
            others = spans - {(mutant.start, mutant.end)}
            encloses_another = any(mutant.start <= start and end <= mutant.end for start, end in others)
            if encloses_another or mutant.detail == _SAFE_MODE_DETAIL:
                doubtful.append(mutant)
    return doubtful


def _unmutated_branches(source: Source, mutants: list[Mutant]) -> list[LeftOut]:
    mutated_lines = {source.line_of(mutant.start) for mutant in mutants}
    code_lines = source.code.split("\n")
    left_out = []
    for directive, lines in _branches(source):
        if mutated_lines.isdisjoint(lines) and any(_CODE.match(code_lines[line]) for line in lines):
            scope = source.scope_at(source.line_starts[lines[0]])
            reason = f"Stryker.NET made no mutant in this `#{directive}` branch; it compiles for one target framework"
            left_out.append(LeftOut(source.file, scope, reason, (lines[0] + 1, lines[-1] + 1), needs_no_mutant=True))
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
