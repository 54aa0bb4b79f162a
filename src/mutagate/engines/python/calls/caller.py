"""Calling a Python port in a private copy, and running the tests that are written for it."""

import contextlib
import itertools
import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from mutagate.core.mutant import Mutant, replace_span
from mutagate.engines.by_edit.edits import edited_content
from mutagate.engines.python.calls.code import ScriptCode
from mutagate.engines.python.calls.writing import node_id, script_code, test_file_text, test_names
from mutagate.engines.python.launcher import PytestProject
from mutagate.engines.python.plugin_env import PACKAGE, plugin_env
from mutagate.project.copies.private_copy import PrivateCopy
from mutagate.project.job import Job
from mutagate.search.caller import CannotCall, Location, Outcome, RunScripts, Test, TestFile, unused_name
from mutagate.search.scripts import Function, RecordedCall, Script
from mutagate.source.statement_spans import statement_at, statement_spans
from mutagate.system.files import MIB
from mutagate.system.process.line_channel import LineChannel
from mutagate.system.process.runner import Outcome as CommandOutcome

_LINES_IN_A_FILE = 1_000_000
_TEST_SECONDS = 60
_TESTS_FAILED = 1


class _Recording(msgspec.Struct):
    """What plugins/calls/recorder.py writes."""

    calls: list[RecordedCall]
    imported: list[str]
    import_path: list[str]
    test_files: list[tuple[str, bool]]  # one for each test, with whether that is unittest's
    name_patterns: list[str]


class PythonCaller(contextlib.ExitStack):
    """`modules` has the name of each file's module."""

    def __init__(self, job: Job, project: PytestProject, modules: Mapping[str, str]) -> None:
        super().__init__()
        self._job = job
        self._project = project
        self._modules = modules
        self._memory_bytes = job.port.gate.memory_mb * MIB
        self.notes: list[str] = []

    def start(self, needed_modules: set[str], recording_seconds: float) -> None:
        job = self._job
        self._copy: PrivateCopy = self.enter_context(job.copies.spare_copy("calls"))
        self._folder = self._copy.path_of(job.port.workdir)
        env = plugin_env(job, self._project.python, [], self._project.import_roots)
        self._env = env | self._copy.env(job.runner.env | env) | {"PYTHONDONTWRITEBYTECODE": "1"}
        job.progress("recording the calls of the tests")
        self._recording = self._record(recording_seconds)
        self.recorded = self._recording.calls
        self._import_untested_modules(needed_modules - set(self._recording.imported))
        self._original = self.enter_context(self._server(None))
        functions = msgspec.convert(self._ask(self._original, {"op": "describe"}), list[Function])
        self.functions = {function.key: function for function in functions}
        if functions and not any(function.file in self._modules for function in functions):
            raise CannotCall("the tests do not import the port from a private copy")

    def location(self, mutant: Mutant) -> Location:
        source = self._job.port.checkout[mutant.file]
        first_point = _LINES_IN_A_FILE * list(self._modules).index(mutant.file) + 1

        def points(start: int, end: int) -> frozenset[int]:
            return frozenset(range(first_point + source.line_of(start), first_point + source.line_of(end) + 1))

        functions = [region for region in source.outline.regions if region.kind == "function"]
        around = next((region for region in functions if region.start <= mutant.start < region.end), None)
        if around is None:
            return Location(frozenset(), frozenset())
        if mutant.start < around.body[0]:  # such as a default
            return Location(frozenset(), points(around.start, around.end))
        statement = statement_at(statement_spans(source), mutant.start)
        start = source.token_index.tokens[statement.tokens[0]].start if statement else mutant.start
        return Location(points(min(start, mutant.start), mutant.end), points(around.start, around.end))

    def run_original(self, scripts: list[Script]) -> list[Outcome]:
        return self._run(self._original, scripts)

    @contextlib.contextmanager
    def mutated(self, mutant: Mutant) -> Iterator[RunScripts]:
        with self._server(mutant) as server:
            yield lambda scripts: self._run(server, scripts)

    def shown(self, test: Test) -> str:
        return "\n".join(script_code(test, self.functions).statements)

    def test_file(self, tests: list[Test]) -> TestFile:
        folders = Counter(Path(file).parent for file, _ in self._recording.test_files)
        folder = max(folders, key=folders.__getitem__, default=self._folder)
        pattern = next((name for name in self._recording.name_patterns if name.count("*") == 1), "test_*.py")
        place = folder.relative_to(self._copy.root) / PurePosixPath(pattern).name
        file = unused_name(self._job.port.root, place.as_posix())
        text = test_file_text(tests, self.functions, set(self._modules.values()), is_unittest=self._is_unittest)
        return TestFile(file, text, test_names(tests, self.functions))

    def failing_tests(self, file: TestFile, times: int) -> Collection[str]:
        """Each time with another order of sets and dictionaries, and in another time zone."""
        failing: set[str] = set()
        for seed, zone in zip(range(times), itertools.cycle(("UTC0", "EAST-13", "WEST+11"))):
            env = {"PYTHONHASHSEED": str(seed), "TZ": zone}
            outcome = self._run_pytest(file, ["-rfE", str(self._copy.root / file.file)], env)
            failed = set(re.findall(r"^(?:FAILED|ERROR) \S+::(\w+)", outcome.stdout, re.MULTILINE))
            failing.update(failed.intersection(file.names) or (file.names if outcome.exit_code else ()))
        return failing

    def fails_with(self, file: TestFile, name: str, mutant: Mutant) -> bool:
        self._copy.write(mutant.file, edited_content(self._job.port, mutant, replace_span))
        test = node_id(str(self._copy.root / file.file), name, is_unittest=self._is_unittest)
        return self._run_pytest(file, [test], {}).exit_code == _TESTS_FAILED

    def is_found_by_the_test_command(self, file: TestFile) -> bool:
        listing = self._run_pytest(file, [*map(self._copy.mapped, self._project.args), "--collect-only"], {})
        return PurePosixPath(file.file).name in listing.stdout

    @property
    def _is_unittest(self) -> bool:
        styles = [is_unittest for _, is_unittest in self._recording.test_files]
        return 2 * sum(styles) > len(styles)

    def _run_pytest(self, file: TestFile, args: list[str], env: dict[str, str]) -> CommandOutcome:
        self._copy.put(file.file, file.text.encode())
        argv = [*self._project.python, "-m", "pytest", "-p", "no:cacheprovider", "--color=no", "--tb=no", *args]
        try:
            return self._job.runner.capture(
                argv, self._folder, env=self._env | env, timeout=_TEST_SECONDS, memory=self._memory_bytes
            )
        finally:
            self._copy.put(file.file, None)
            self._copy.restore()

    def _record(self, seconds: float) -> _Recording:
        output = self._job.scratch / "recording.json"
        settings = {"modules": list(self._modules.values()), "seconds": seconds, "output": str(output)}
        plugins = f"{PACKAGE}.calls.recorder,{self._env['PYTEST_PLUGINS']}"
        env = self._env | {"PYTEST_PLUGINS": plugins, "MUTAGATE_RECORD_CALLS": json.dumps(settings)}
        argv = [*self._project.python, "-m", "pytest", *map(self._copy.mapped, self._project.args)]
        outcome = self._job.runner.capture(argv, self._folder, env=env | {"PYTHONHASHSEED": "0"})
        self._copy.restore()
        if not output.exists():
            raise CannotCall(f"the tests do not start.\n{self._job.runner.excerpt(outcome.output)}")
        return msgspec.convert(json.loads(output.read_bytes()), _Recording)

    def _import_untested_modules(self, wanted: set[str]) -> None:
        """Each is tried with its effects blocked first, since it may be a script."""
        if not wanted:
            return
        with self._server(None) as server:
            for module in sorted(wanted):
                if not module.endswith("__main__") and self._ask(server, {"op": "try importing", "module": module}):
                    self._recording.imported.append(module)
                else:
                    self.notes.append(f"No test imports {module}, and importing it fails or has an effect.")

    @contextlib.contextmanager
    def _server(self, mutant: Mutant | None) -> Iterator[LineChannel]:
        root, port = os.path.realpath(self._copy.root), self._job.port
        first_points = {f"{root}/{file}": _LINES_IN_A_FILE * number for number, file in enumerate(self._modules)}
        settings: dict[str, Any] = {"root": root, "memory": self._memory_bytes, "first_points": first_points}
        settings |= {"imported": self._recording.imported, "import_path": self._recording.import_path, "mutated": None}
        if mutant:
            mutated_file = self._job.scratch / "mutated.py"
            mutated_file.write_bytes(edited_content(port, mutant, replace_span))
            settings["mutated"] = [f"{root}/{mutant.file}", str(mutated_file)]
        argv = [*self._project.python, "-m", f"{PACKAGE}.calls.server"]
        bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(self._job.cache / "calls")}
        with self._job.runner.open_channel(
            argv, self._folder, self._env | bytecode | {"PYTHONHASHSEED": "0"}
        ) as server:
            self._ask(server, settings)
            yield server

    def _run(self, server: LineChannel, scripts: list[Script]) -> list[Outcome]:
        requests = []
        for script in scripts:
            code = ScriptCode(script, self.functions)
            requests.append({"modules": code.modules, "statements": code.statements, "observed": code.observed})
        request = {"op": "run", "scripts": [item | {"is_alone": len(scripts) == 1} for item in requests]}
        return msgspec.convert(self._ask(server, request), list[Outcome])

    def _ask(self, server: LineChannel, request: object) -> Any:
        try:
            return json.loads(server.ask(json.dumps(request), self._job.runner.timeout))
        except (EOFError, TimeoutError):
            raise CannotCall(f"the port cannot be imported.\n{self._job.runner.excerpt(server.stderr)}") from None
