"""The text of a file of tests, for pytest or in the style of unittest."""

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Mapping

from mutagate.engines.python.calls.code import RESULT, ScriptCode, snake_case
from mutagate.engines.python.calls.imports import with_imports
from mutagate.search.caller import ERROR, Fact, Test
from mutagate.search.scripts import Function

_HEADER = '"""These tests pin what the code does today. Check that each result is the right one."""'
_CLASS = "SuggestedTest"


def script_code(test: Test, functions: Mapping[str, Function]) -> ScriptCode:
    """Only the arguments that the test looks at get a variable."""
    return ScriptCode(test.script, functions, {name for fact in test.facts for name in _names_in(fact.probe)})


def test_names(tests: list[Test], functions: Mapping[str, Function]) -> list[str]:
    names: list[str] = []
    seen: Counter[str] = Counter()
    for test in tests:
        function, fact = functions[test.script[-1].function], test.facts[0]
        subject = function.name.removeprefix(f"{function.module}.")
        optional = {parameter.name for parameter in function.parameters if parameter.is_optional}
        words = [subject, *(f"with {item.name}" for item in test.script[-1].arguments if item.name in optional)][:2]
        if fact.probe == ERROR:
            words.append(f"raises {fact.value.rpartition('.')[2]}")
        elif attribute := re.search(r"\.(\w+)\)?$", fact.probe):
            words.append(f"gives {attribute[1]}")
        name = "test_" + re.sub("_+", "_", snake_case(" ".join(words)).encode("ascii", "ignore").decode())
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_case_{seen[name]}")
    return names


def test_file_text(
    tests: list[Test], functions: Mapping[str, Function], port_modules: Collection[str], *, is_unittest: bool
) -> str:
    definitions = []
    for test, name in zip(tests, test_names(tests, functions), strict=True):
        body = "\n".join(_body(test, script_code(test, functions), is_unittest=is_unittest))
        definitions.append(f"def {name}({'self' if is_unittest else ''}):\n{textwrap.indent(body, '    ')}\n")
    code = "\n\n".join(definitions)
    if is_unittest:
        code = f"class {_CLASS}(unittest.TestCase):\n" + textwrap.indent("\n".join(definitions), "    ")
    return f"{_HEADER}\n\n{with_imports(code, port_modules)}"


def node_id(file: str, name: str, *, is_unittest: bool) -> str:
    return f"{file}::{_CLASS}::{name}" if is_unittest else f"{file}::{name}"


def _body(test: Test, code: ScriptCode, *, is_unittest: bool) -> list[str]:
    about_the_error = [fact for fact in test.facts if ERROR in _names_in(fact.probe)]
    if about_the_error:
        return [*code.preparation, *_expecting_an_error(code, about_the_error, is_unittest=is_unittest)]
    assertions = [_assertion(fact.probe, fact, is_unittest=is_unittest) for fact in test.facts]
    uses_the_result = any(RESULT in _names_in(fact.probe) for fact in test.facts)
    return [*(code.statements if uses_the_result else [*code.preparation, code.call]), *assertions]


def _expecting_an_error(code: ScriptCode, facts: list[Fact], *, is_unittest: bool) -> list[str]:
    kind = next((fact.value for fact in facts if fact.probe == ERROR), "Exception")
    fields = [fact for fact in facts if fact.probe != ERROR]
    context = f"self.assertRaises({kind})" if is_unittest else f"pytest.raises({kind})"
    raised = "raised.exception" if is_unittest else "raised.value"
    return [
        f"with {context}{' as raised' if fields else ''}:",
        f"    {code.call}" if code.call.endswith(")") or not code.has_result else f"    _ = {code.call}",
        *(_assertion(fact.probe.replace(ERROR, raised, 1), fact, is_unittest=is_unittest) for fact in fields),
    ]


def _assertion(probe: str, fact: Fact, *, is_unittest: bool) -> str:
    probe = re.sub(r"^list\(([\w.]+)\)\[0\]", r"next(iter(\1))", probe)
    if probe.endswith(" is not None"):
        return f"self.assertIsNotNone({probe.removesuffix(' is not None')})" if is_unittest else f"assert {probe}"
    is_identity = fact.type == "identity" or fact.value in ("None", "True", "False")
    if is_unittest:
        return f"self.{'assertIs' if is_identity else 'assertEqual'}({probe}, {fact.value})"
    return f"assert {probe} {'is' if is_identity else '=='} {fact.value}"


def _names_in(expression: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(expression)) if isinstance(node, ast.Name)}
