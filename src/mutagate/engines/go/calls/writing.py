"""The text of a file of table tests. Scripts that differ only in their literals are rows of one table."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from mutagate.search.caller import Fact, Test
from mutagate.search.scripts import Call, Function, Script, results_used_by

ERR = "err"

_HEADER = "// These tests pin what the code does today. Check that each result is the right one.\n\n"
_STRING = re.compile(r'"(?:\\.|[^"\\])*"')
_STANDARD_IMPORTS = {name: name for name in ("errors", "reflect", "strings", "testing", "time")}
_KEYWORDS = "break case chan const continue default defer else for func go goto if import interface map package range"
_RESERVED = {*_KEYWORDS.split(), "return", "select", "struct", "switch", "type", "var", "fallthrough", "name", "len"}
_RESERVED |= {*_STANDARD_IMPORTS, ERR, "got", "want", "t", "tt", "tests", "value", "string", "nil", "true", "false"}
_COMPARABLE = re.compile(r"bool|string|u?int\d*|float\d+")


class SpelledArgument(Struct, frozen=True):
    """An argument as source code. harness/serve.go has this type and the next."""

    code: str
    type: str  # only of a literal


class SpelledScript(Struct):
    """The arguments of each call, and the path of each package that they name."""

    calls: list[list[SpelledArgument]]
    imports: dict[str, str]


class _Column(NamedTuple):
    """A field of a table's rows."""

    name: str
    type: str


def variables_of(script: Script, functions: Mapping[str, Function], taken: Collection[str]) -> list[list[str]]:
    """The names of each call's results. `taken` are those that the package has."""
    used = {*_RESERVED, *taken}
    variables = []
    for number, call in enumerate(script, 1):
        names = []
        for index, types in enumerate(functions[call.function].makes):
            if types[:1] == ["error"] and ERR not in names:
                names.append(ERR)
            elif number == len(script):
                names.append(f"got{index + 1}" if index else "got")
            else:
                noun = types[0].rpartition(".")[2] if types else "value"
                names.append(_unused(noun.lower() if noun.isupper() else noun[0].lower() + noun[1:], used))
        variables.append(names)
    return variables


class TableWriter:
    """Writes the tests for one package."""

    def __init__(self, package: str, functions: Mapping[str, Function], taken: Collection[str]) -> None:
        """`taken` has the names that the package and its tests declare."""
        self._package = package
        self._functions = functions
        self._taken = taken

    def shown(self, test: Test, spelled: SpelledScript) -> str:
        statements = self._statements(test, spelled, [[item.code for item in call] for call in spelled.calls])
        return "\n".join(statement for statement in statements if not statement.startswith("if "))

    def file_text(self, tests: list[Test], spelled: list[SpelledScript]) -> tuple[str, list[str]]:
        """Before gofmt, with the name of each test as `go test -run` has it."""
        tests = [self._with_the_error_checked(test) for test in tests]
        tables: dict[object, list[int]] = defaultdict(list)
        for position, (test, code) in enumerate(zip(tests, spelled, strict=True)):
            arguments = tuple(tuple(item.type or item.code for item in call) for call in code.calls)
            probes = tuple((fact.probe, fact.type) for fact in test.facts)
            tables[tuple(call.function for call in test.script), arguments, probes].append(position)
        names, used, definitions = [""] * len(tests), set(self._taken), []
        for positions in tables.values():
            subject = tests[positions[0]].script[-1].function.removeprefix("&").split(".")
            name = _unused(f"Test{''.join(word[0].upper() + word[1:] for word in subject)}Cases", used)
            definitions.append(self._table(name, [(tests[position], spelled[position]) for position in positions]))
            for row, position in enumerate(positions, 1):
                names[position] = f"{name}/case_{row}"
        code_of_tests = "\n\n".join(definitions)
        imports = _imports(code_of_tests, spelled)
        return f"{_HEADER}package {self._package}\n\nimport (\n{imports}\n)\n\n{code_of_tests}\n", names

    def _with_the_error_checked(self, test: Test) -> Test:
        probe = f"{ERR} != nil"
        if ERR not in variables_of(test.script, self._functions, self._taken)[-1]:
            return test
        others = [fact for fact in test.facts if fact.probe != probe]
        is_expected = any(fact.probe.startswith("errors.") for fact in others)
        own = [fact for fact in test.facts if fact.probe == probe] or [
            Fact(probe, json.dumps(is_expected), type="bool")
        ]
        return Test(test.script, own + others)

    def _table(self, name: str, rows: list[tuple[Test, SpelledScript]]) -> str:
        test, spelled = rows[0]
        used = set(_RESERVED) - {"want", "value"}
        columns, arguments = [], []
        for call, items in zip(test.script, spelled.calls, strict=True):
            words = []
            for parameter, item in zip(self._functions[call.function].parameters, items, strict=False):
                if item.type:
                    columns.append(_Column(_unused(parameter.name, used), item.type))
                words.append(f"tt.{columns[-1].name}" if item.type else item.code)
            arguments.append(words)
        wanted = [_Column(_unused(_name_for(fact), used), fact.type) for fact in test.facts]
        lines = [f"func {name}(t *testing.T) {{", "tests := []struct {", "name string"]
        lines += [f"{column.name} {column.type}" for column in columns + wanted]
        lines.append("}{")
        for number, (row, code) in enumerate(rows, 1):
            values = [item.code for call in code.calls for item in call if item.type] + [
                fact.value for fact in row.facts
            ]
            cells = "".join(f", {column.name}: {value}" for column, value in zip(columns + wanted, values, strict=True))
            lines.append(f'{{name: "case {number}"{cells}}},')
        lines += ["}", "for _, tt := range tests {", "t.Run(tt.name, func(t *testing.T) {"]
        lines += self._statements(test, spelled, arguments)
        lines += map(_assertion, test.facts, wanted)
        return "\n".join([*lines, "})", "}", "}"])

    def _statements(self, test: Test, spelled: SpelledScript, arguments: list[list[str]]) -> Iterator[str]:
        variables = variables_of(test.script, self._functions, self._taken)
        needed = {variables[result.call][result.index] for call in test.script for result in results_used_by(call)}
        needed.update(word for fact in test.facts for word in re.findall(r"(?<![\w.])\w+", fact.probe))
        declared: set[str] = set()
        for number, call in enumerate(test.script):
            expression = self._expression(call, spelled.calls[number], arguments[number])
            names = [name if name in needed or name == ERR else "_" for name in variables[number]]
            if set(names) - declared - {"_"}:
                yield f"{', '.join(names)} := {expression}"
            else:
                yield f"{', '.join(names)} = {expression}" if names else expression
            declared.update(names)
            if ERR in names and number < len(test.script) - 1:
                yield f"if {ERR} != nil {{\nt.Fatal({ERR})\n}}"

    def _expression(self, call: Call, spelled: list[SpelledArgument], words: list[str]) -> str:
        function = self._functions[call.function]
        words = list(words)
        if words and function.parameters[len(words) - 1].style == "variadic" and spelled[-1].type:
            words[-1] += "..."
        if function.is_method and spelled[0].type and not words[0].startswith("tt."):
            words[0] = f"{spelled[0].type}({words[0]})"
        if call.function.startswith("&"):
            return f"&{words[0]}"
        if function.is_method:
            return f"{words[0].lstrip('*&')}.{call.function.partition('.')[2]}({', '.join(words[1:])})"
        return f"{call.function}({', '.join(words)})"


def _assertion(fact: Fact, column: _Column) -> str:
    wanted, label = f"tt.{column.name}", json.dumps(fact.probe)
    probe = f"({fact.probe})" if " " in fact.probe.rpartition(")")[2] else fact.probe
    differs = f"value != {wanted}" if _COMPARABLE.fullmatch(fact.type) else f"!reflect.DeepEqual(value, {wanted})"
    if fact.probe.isidentifier():
        return f'if {differs.replace("value", probe, 1)} {{\nt.Errorf("got %#v, want %#v", {probe}, {wanted})\n}}'
    if fact.probe == f"{ERR} != nil":
        return f'if {probe} != {wanted} {{\nt.Fatalf("error: %v, want one: %v", {ERR}, {wanted})\n}}'
    return f'if value := {fact.probe}; {differs} {{\nt.Errorf("%s is %#v, want %#v", {label}, value, {wanted})\n}}'


def _name_for(fact: Fact) -> str:
    if fact.probe == f"{ERR} != nil":
        return "wantErr"
    words = [word for word in re.findall(r"[^\W\d]\w*", fact.probe) if not re.fullmatch(r"got\d*|nil", word)]
    return "want" + "".join(word[0].upper() + word[1:] for word in words[-1:])


def _imports(code: str, spelled: list[SpelledScript]) -> str:
    known = dict(_STANDARD_IMPORTS)
    for script in spelled:
        known |= script.imports
    named = set(re.findall(r"(?<![\w.])(\w+)\.[A-Z]", _STRING.sub("", code)))
    return "\n".join(json.dumps(path) for name, path in known.items() if name in named)


def _unused(name: str, used: set[str]) -> str:
    """Adds it to `used`."""
    numbered, number = name, 1
    while numbered in used:
        number += 1
        numbered = f"{name}{number}"
    used.add(numbered)
    return numbered
