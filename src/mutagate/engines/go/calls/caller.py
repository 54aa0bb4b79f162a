"""Calling one Go package in a private copy, and running the tests that are written for it."""

import contextlib
import json
import re
import uuid
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from mutagate.core.mutant import Mutant
from mutagate.engines.go.analysis import SITES_PER_PACKAGE, AnalysedPackage
from mutagate.engines.go.binary import OFF, BinaryResult, Switch, TestBinary
from mutagate.engines.go.calls import glue
from mutagate.engines.go.calls.catalogue import GoCatalogue, Signature
from mutagate.engines.go.calls.writing import SpelledScript, TableWriter, variables_of
from mutagate.engines.go.suite import replacements_for
from mutagate.engines.go.toolchain import Go
from mutagate.lab.trial import Limits
from mutagate.project.copies.workplace import Workplace
from mutagate.search.caller import CannotCall, Location, Outcome, RunScripts, Test, TestFile, unused_name
from mutagate.search.scripts import RecordedCall, Script
from mutagate.system.files import MIB

_SECONDS_FOR_SCRIPTS = 5
_SECONDS_FOR_TESTS = 60
_MOST_STOPPED_SCRIPTS = 2
_STOPPED = Outcome(problem="it takes too long", is_stopped=True)


class GoCaller:
    """One binary holds the original and, behind the engine's switches, nearly all the mutants."""

    def __init__(self, go: Go, analysed: AnalysedPackage, workplace: Workplace, seconds: float) -> None:
        """`analysed` has all mutants of the functions concerned. The tests are recorded for at most `seconds`."""
        self._go = go
        self._package = structs.replace(analysed.package, test_go_files=[*analysed.package.test_go_files, "ours"])
        self._pending = {item.mutant.edit_key: item for item in analysed.pending}
        self._workplace = workplace
        self._request, self._answer = go.job.scratch / "request.json", go.job.scratch / "answer.jsonl"
        self._catalogue = GoCatalogue(go, analysed.package)
        self.notes: list[str] = []
        go.job.progress("building the package")
        self._switched = self._serving_binary(analysed.overlay, has_switches=bool(analysed.overlay))
        signatures = msgspec.convert(self._ask(self._switched, OFF, {"op": "describe"}), list[Signature])
        self.functions = self._catalogue.functions(signatures)
        self._writer = TableWriter(self._catalogue.declarations.name, self.functions, self._catalogue.taken_names)
        go.job.progress("recording the calls of the tests")
        self.recorded = self._record(seconds) if analysed.package.has_tests else []

    def location(self, mutant: Mutant) -> Location:
        regions = self._go.job.port.checkout[mutant.file].outline.regions
        function = next(
            (item for item in regions if item.kind == "function" and item.start <= mutant.start < item.end), None
        )
        if function is None:
            return Location(frozenset(), frozenset())
        around: set[int] = set()
        for item in self._pending.values():
            is_inside = item.mutant.file == mutant.file and function.start <= item.mutant.start < function.end
            if is_inside and item.planned.plan == "switched":
                around.update(map(_point, filter(None, (item.planned.site, item.planned.edge))))
        planned = self._pending[mutant.edit_key].planned
        own = [_point(planned.edge or planned.site)] if planned.plan == "switched" else []
        return Location(frozenset(own), frozenset(around))

    def run_original(self, scripts: list[Script]) -> list[Outcome]:
        return self._run(self._switched, OFF, scripts)

    @contextlib.contextmanager
    def mutated(self, mutant: Mutant) -> Iterator[RunScripts]:
        item = self._pending.get(mutant.edit_key)
        if item is None:
            raise CannotCall("the engine no longer makes this mutant")
        if item.planned.plan == "switched":
            yield lambda scripts: self._run(self._switched, Switch(item.planned.site, item.planned.choice), scripts)
            return
        binary = self._serving_binary(replacements_for(self._go, item), has_switches=False)
        yield lambda scripts: self._run(binary, OFF, scripts)
        binary.discard()

    def shown(self, test: Test) -> str:
        return self._writer.shown(test, self._spelled([test])[0])

    def test_file(self, tests: list[Test]) -> TestFile:
        job = self._go.job
        text, names = self._writer.file_text(tests, self._spelled(tests))
        gofmt = Path(self._go.settings["GOROOT"], "bin", "gofmt")
        formatted = job.runner.check([str(gofmt), self._saved(text)], job.scratch).stdout
        folder = Path(self._package.dir).relative_to(job.port.root)
        return TestFile(unused_name(job.port.root, (folder / "*_test.go").as_posix()), formatted, names)

    def failing_tests(self, file: TestFile, times: int) -> Collection[str]:
        binary = self._binary_with(file, {})
        if errors := binary.build(self._workplace, logged=False):
            return _tests_at(file, map(int, re.findall(r"\.go:(\d+):", errors.output))) or file.names
        tables = "|".join(dict.fromkeys(name.partition("/")[0] for name in file.names))
        failing: set[str] = set()
        for _ in range(times):
            result = self._run_tests(binary, f"^({tables})$")
            failed = set(re.findall(r"--- FAIL: (\S+)", result.outcome.stdout)).intersection(file.names)
            failing.update(failed or (() if result.passed else file.names))
        binary.discard()
        return failing

    def fails_with(self, file: TestFile, name: str, mutant: Mutant) -> bool:
        binary = self._binary_with(file, replacements_for(self._go, self._pending[mutant.edit_key]))
        if binary.build(self._workplace, logged=False):
            return False
        result = self._run_tests(binary, f"^{name.replace('/', '$/^')}$")
        binary.discard()
        return result.ending == "failed"

    def is_found_by_the_test_command(self, file: TestFile) -> bool:
        pattern = self._go.flags.run.partition("/")[0]
        return all(re.search(pattern, name.partition("/")[0]) for name in file.names)

    def _run_tests(self, binary: TestBinary, pattern: str) -> BinaryResult:
        result = binary.run(self._workplace, None, OFF, self._limits(_SECONDS_FOR_TESTS), [f"-test.run={pattern}"])
        self._workplace.restore()
        return result

    def _binary_with(self, file: TestFile, replacements: Mapping[str, str]) -> TestBinary:
        added = {str(self._go.job.port.root / file.file): self._saved(file.text)}
        return TestBinary(self._go, self._package, {**replacements, **added})

    def _serving_binary(self, replacements: Mapping[str, str], *, has_switches: bool) -> TestBinary:
        catalogue = self._catalogue
        place = self._package.import_path, self._request, self._answer
        test = glue.serving_test(catalogue.declarations, catalogue.callable, *place, has_switches=has_switches)
        added = {f"{self._package.dir}/mutagate_calls_test.go": self._saved(test)}
        binary = TestBinary(self._go, self._package, {**replacements, **added, **self._harness()})
        if errors := binary.build(self._workplace, logged=False):
            raise CannotCall(f"it does not build.\n{self._go.job.runner.excerpt(errors.output)}")
        return binary

    def _record(self, seconds: float) -> list[RecordedCall]:
        output = Path(self._saved(""))
        replacements = self._harness()
        for source in self._catalogue.sources:
            if text := glue.recording_source(source, self._catalogue.callable, self._package.import_path, output):
                replacements[str(self._go.job.port.root / source.file)] = self._saved(text)
        binary = TestBinary(self._go, self._package, replacements)
        if binary.build(self._workplace, logged=False):
            self.notes.append(f"The calls that the tests of {self._package.import_path} make could not be recorded.")
            return []
        binary.run(self._workplace, None, OFF, self._limits(seconds), ["-test.parallel=1"])
        self._workplace.restore()
        recorded = msgspec.convert(_lines_of(output), list[RecordedCall])
        return [structs.replace(item, call=self._catalogue.with_names(item.call, self.functions)) for item in recorded]

    def _harness(self) -> dict[str, str]:
        sources = [path for path in Path(__file__).with_name("harness").glob("*.go") if "_test" not in path.name]
        return {f"{self._package.dir}/{glue.HARNESS}/{path.name}": str(path) for path in sources}

    def _run(self, binary: TestBinary, switch: Switch, scripts: list[Script]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for _ in range(_MOST_STOPPED_SCRIPTS):  # a script that ends its process takes no other with it
            if len(outcomes) < len(scripts):
                answers = self._ask(binary, switch, {"op": "run", "scripts": self._encoded(scripts[len(outcomes) :])})
                outcomes += [*msgspec.convert(answers, list[Outcome]), _STOPPED]
        outcomes += [_STOPPED] * len(scripts)
        return list(map(self._catalogue.with_steady_facts, scripts, outcomes))

    def _spelled(self, tests: list[Test]) -> list[SpelledScript]:
        request = {"op": "spell", "scripts": self._encoded([test.script for test in tests])}
        return msgspec.convert(self._ask(self._switched, OFF, request), list[SpelledScript])

    def _encoded(self, scripts: list[Script]) -> list[list[dict[str, Any]]]:
        encoded = []
        for script in scripts:
            calls = []
            for call, names in zip(
                script, variables_of(script, self.functions, self._catalogue.taken_names), strict=True
            ):
                order = [parameter.name for parameter in self.functions[call.function].parameters]
                arguments = sorted(call.arguments, key=lambda argument: order.index(argument.name))
                calls.append({"function": call.function, "arguments": arguments, "variables": names})
            encoded.append(calls)
        return encoded

    def _ask(self, binary: TestBinary, switch: Switch, request: object) -> list[Any]:
        for path in (self._request, self._answer):
            path.unlink(missing_ok=True)
        self._request.write_bytes(msgspec.json.encode(request))
        flags = [f"-test.run=^{glue.TEST_NAME}$"]
        result = binary.run(self._workplace, None, switch, self._limits(_SECONDS_FOR_SCRIPTS), flags)
        if not self._answer.exists():
            raise CannotCall(f"its test binary does not start.\n{self._go.job.runner.excerpt(result.outcome.output)}")
        return _lines_of(self._answer)

    def _limits(self, seconds: float) -> Limits:
        return Limits(seconds, seconds, self._go.job.port.gate.memory_mb * MIB)

    def _saved(self, text: str) -> str:
        path = self._go.job.scratch / f"{uuid.uuid4().hex[:12]}.go"
        path.write_text(text, "utf-8")
        return str(path)


def _point(site: int) -> int:
    """Its position among the package's sites."""
    return site % SITES_PER_PACKAGE - 1


def _lines_of(path: Path) -> list[Any]:
    """A process that was stopped may have left half a line."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]


def _tests_at(file: TestFile, lines: Iterator[int]) -> list[str]:
    """The rows of the tables that hold these lines."""
    tables = set()
    for line in lines:
        tables.update(re.findall(r"^func (\w+)", "\n".join(file.text.split("\n")[:line]), re.MULTILINE)[-1:])
    return [name for name in file.names if name.partition("/")[0] in tables]
