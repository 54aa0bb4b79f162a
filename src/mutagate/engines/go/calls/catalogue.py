"""The functions of a Go package, as the search knows them."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, structs

from mutagate.engines.go.calls.declarations import Declaration, PackageDeclarations, reaches_outside
from mutagate.engines.go.toolchain import Go, Package
from mutagate.search.caller import ERROR, Outcome
from mutagate.search.scripts import Argument, Call, Function, Literal, Parameter, Script, Value

_DECLARED = re.compile(r"^(?:func|type|var|const) (\w+)", re.MULTILINE)


class _ParameterType(Struct):
    """What reflection tells of a parameter."""

    type: str
    samples: list[Value]
    is_variadic: bool


class Signature(Struct):
    """What reflection tells of a function. harness/serve.go has the same type."""

    key: str
    parameters: list[_ParameterType]
    makes: list[list[str]]


class GoCatalogue:
    """Joins what the source says with what reflection does."""

    def __init__(self, go: Go, package: Package) -> None:
        port = go.job.port
        folder = Path(package.dir).relative_to(port.root)
        self.sources = [port.checkout[(folder / name).as_posix()] for name in package.compiled_files]
        dependencies = go.dependencies(package)
        names = {dependency.import_path: dependency.name for dependency in dependencies}
        self.declarations = PackageDeclarations(self.sources, names, _unsafe_among(dependencies))
        self._problems = {function.key: self._problem_of(function) for function in self.declarations.functions}
        self.callable = [function for function in self.declarations.functions if not self._problems[function.key]]
        self._unsteady = {function.key for function in self.callable if self.declarations.is_unsteady(function)}
        tests = [port.checkout[(folder / name).as_posix()] for name in package.test_go_files + package.x_test_go_files]
        self.taken_names = {name for source in self.sources + tests for name in _DECLARED.findall(source.code)}
        self.taken_names.update(self.declarations.types)

    def functions(self, signatures: list[Signature]) -> dict[str, Function]:
        by_key = {signature.key: signature for signature in signatures}
        functions = {}
        for declared in self.declarations.functions:
            functions[declared.key] = Function(
                key=declared.key,
                name=declared.key,
                is_public=declared.is_public,
                is_method="." in declared.key,
                file=declared.source.file,
                line=declared.source.line_of(declared.node.start_byte) + 1,
                problem=self._problems[declared.key],
            )
            if declared.key in by_key:
                _add_signature(functions[declared.key], by_key[declared.key], declared.parameter_names)
        for name in self.declarations.types:
            functions[f"&{name}"] = Function(key=f"&{name}", name=f"&{name}", is_public=name[0].isupper())
            _add_signature(functions[f"&{name}"], by_key[f"&{name}"], [name[0].lower() + name[1:]])
        return functions

    def with_names(self, call: Call, functions: Mapping[str, Function]) -> Call:
        """The recorder knows only the positions of the arguments."""
        arguments = []
        for parameter, argument in zip(
            functions[call.function].parameters if call.function in functions else [], call.arguments, strict=False
        ):
            if not (parameter.is_optional and argument.value == Literal("[]")):
                arguments.append(Argument(parameter.name, argument.value))
        return Call(call.function, tuple(arguments))

    def with_steady_facts(self, script: Script, outcome: Outcome) -> Outcome:
        """A value that comes from the clock or from chance may be another tomorrow."""
        if not any(call.function in self._unsteady for call in script):
            return outcome
        facts = [fact for fact in outcome.facts if fact.probe == ERROR or fact.probe.endswith(" != nil")]
        return structs.replace(outcome, facts=facts)

    def _problem_of(self, function: Declaration) -> str:
        if function.is_generic:
            return "it is generic"
        if effect := self.declarations.effect_of(function):
            return f"it may start a process, use the network or touch files, through {effect}"
        return ""


def _add_signature(function: Function, signature: Signature, names: list[str]) -> None:
    function.makes = [types[:1] + sorted(set(types[1:])) for types in signature.makes]
    for position, (name, known) in enumerate(zip(names, signature.parameters, strict=True)):
        style = "variadic" if known.is_variadic else ""
        if function.is_method and position == 0:
            style = "receiver"
        function.parameters.append(
            Parameter(name or f"arg{position}", known.type, known.samples, known.is_variadic, style)
        )


def _unsafe_among(dependencies: list[Package]) -> set[str]:
    """Those from outside the standard library that import something unsafe. `go list` puts imports first."""
    unsafe: set[str] = set()
    for dependency in dependencies:
        if not dependency.standard and any(reaches_outside(path) or path in unsafe for path in dependency.imports):
            unsafe.add(dependency.import_path)
    return unsafe
