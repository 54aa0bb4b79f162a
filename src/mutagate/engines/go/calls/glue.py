"""The Go code that joins a package to harness/: one that records its calls, and one that makes others."""

import json
from collections.abc import Iterator
from pathlib import Path

from mutagate.engines.go.calls.declarations import Declaration, PackageDeclarations, parameter_names, text_of
from mutagate.source.file import Source

HARNESS = "mutagatecalls"
TEST_NAME = "TestMutagateCalls"

_MOST_HITS = 2_000_000
_WITH_SWITCHES = f"""\
Reset: func() {{
    state := mutagateState
    state.seen, state.hits, state.limit, state.stopped = mutagateSwitch{{}}.seen, 0, {_MOST_HITS}, false
}},
Reached: func() ([]bool, int64) {{ return mutagateState.seen[:], mutagateState.hits }},
"""
_WITHOUT_SWITCHES = "Reset: func() {},\nReached: func() ([]bool, int64) { return nil, 0 },\n"
_TEST = """\
package {package}

import (
    mutagateTesting "testing"

    mutagateCalls "{path}/{harness}"
)

func {test}(_ *mutagateTesting.T) {{
    mutagatePort := mutagateCalls.Port{{
        Path: "{path}",
        Functions: map[string]interface{{}}{{{functions}}},
        Getters: map[string]bool{{{getters}}},
        Errors: map[string]interface{{}}{{{errors}}},
        {switches}
    }}
    if mutagateError := mutagateCalls.Serve(mutagatePort, {request}, {answer}); mutagateError != nil {{
        panic(mutagateError)
    }}
}}
"""


def serving_test(
    package: PackageDeclarations,
    callable_functions: list[Declaration],
    import_path: str,
    request: Path,
    answer: Path,
    *,
    has_switches: bool,
) -> str:
    functions = {function.key: function.expression for function in callable_functions}
    functions |= {f"&{name}": f"func(value {name}) *{name} {{ return &value }}" for name in package.types}
    getters = [function.key for function in callable_functions if not package.is_unsteady(function)]
    return _TEST.format(
        package=package.name,
        path=import_path,
        harness=HARNESS,
        test=TEST_NAME,
        functions="".join(f'\n"{key}": {expression},' for key, expression in functions.items()),
        getters="".join(f'\n"{key}": true,' for key in getters),
        errors="".join(f'\n"{name}": {name},' for name in package.error_variables),
        switches=_WITH_SWITCHES if has_switches else _WITHOUT_SWITCHES,
        request=json.dumps(str(request), ensure_ascii=False),
        answer=json.dumps(str(answer), ensure_ascii=False),
    )


def recording_source(source: Source, functions: list[Declaration], import_path: str, output: Path) -> str | None:
    """The file with a first statement in each function, and with names for all results. None if nothing changes."""
    edits: list[tuple[int, int, str]] = []
    for function in functions:
        if function.source is source and all(function.parameter_names):
            edits += _recording_edits(function, output)
    if not edits:
        return None
    root = next(function for function in functions if function.source is source).node.parent
    assert root
    clause = next(node for node in root.named_children if node.type == "package_clause")
    edits.append((clause.end_byte, clause.end_byte, f'; import mutagateCalls "{import_path}/{HARNESS}"'))
    text = source.text
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def _recording_edits(function: Declaration, output: Path) -> Iterator[tuple[int, int, str]]:
    source, body, result = function.source, *map(function.node.child_by_field_name, ("body", "result"))
    if body is None:
        return
    names = parameter_names(result, source) if result and result.type == "parameter_list" else [""] * bool(result)
    names = [name or f"mutagateResult{index}" for index, name in enumerate(names)]
    if result:
        types = [text_of(result, source)]
        if result.type == "parameter_list":
            types = []
            for declaration in (node for node in result.named_children if node.type != "comment"):
                count = len(declaration.children_by_field_name("name")) or 1
                types += [text_of(declaration.child_by_field_name("type"), source)] * count
        named = ", ".join(f"{name} {kind}" for name, kind in zip(names, types, strict=True))
        yield result.start_byte, result.end_byte, f"({named})"
    arguments = "".join(f", &{name}" for name in function.parameter_names)
    results = ", ".join(f"&{name}" for name in names)
    enter = f'mutagateCalls.Enter({json.dumps(str(output), ensure_ascii=False)}, "{function.key}"{arguments})'
    yield body.start_byte + 1, body.start_byte + 1, f"defer {enter}({results});"
