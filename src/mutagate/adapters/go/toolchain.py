"""The `go` command: listing packages, and building test binaries."""

import contextlib
import json
import os
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct, structs

from mutagate.adapters.base import Job
from mutagate.adapters.go.flags import Flags
from mutagate.system.errors import Code
from mutagate.system.process.runner import Outcome

T = TypeVar("T")

# The compiler and the linker live for a moment, and spend a third of it collecting garbage.
_BUILD_ENV = {"GOGC": "400"}
_NO_DEBUG_INFO = {"-ldflags": "-s -w", "-gcflags": "-dwarf=false"}
_COMPILE_ERROR = re.compile(r"\.\w+:\d+(:\d+)?: ")


class Module(Struct, rename="pascal"):
    """A module, as `go list` describes it."""

    go_version: str = "1.16"


class Package(Struct, rename="pascal"):
    """A package, as `go list` describes it."""

    import_path: str
    dir: str = ""
    go_files: list[str] = []
    cgo_files: list[str] = []
    ignored_go_files: list[str] = []
    test_go_files: list[str] = []
    x_test_go_files: list[str] = []
    imports: list[str] = []
    test_imports: list[str] = []
    x_test_imports: list[str] = []
    export: str = ""
    module: Module | None = None

    @property
    def compiled_files(self) -> list[str]:
        return [*self.go_files, *self.cgo_files]

    @property
    def has_tests(self) -> bool:
        return bool(self.test_go_files or self.x_test_go_files)


class Build(NamedTuple):
    """The result of compiling a package with its tests."""

    binary: Path | None  # None if the code does not compile. For a package with no tests, no file is there
    outcome: Outcome


class Go:
    """The `go` command, with the user's settings and flags."""

    def __init__(self, job: Job, settings: Mapping[str, str], flags: Flags) -> None:
        self.job = job
        self.settings = settings
        self.flags = flags
        self._command = job.command("go")
        user_flags = " ".join([*flags.build, settings.get("GOFLAGS", "")])
        self._no_debug_info = [f"{flag}={value}" for flag, value in _NO_DEBUG_INFO.items() if flag not in user_flags]

    def packages(self, module: Path) -> list[Package]:
        return [package for package in self._list(module, ["./..."]) if package.dir]

    def exports(self, package: Package) -> dict[str, str]:
        """The export data of what the package, its tests and the switch import."""
        paths = sorted({*package.imports, *package.test_imports, "os", "strconv", "strings"} - {"C"})
        imported = self._list(Path(package.dir), ["-export", *paths])
        return {other.import_path: other.export for other in imported}

    def build(self, package: Package, overlay: Path | None, *, logged: bool = True) -> Build:
        runner = self.job.runner
        binary = self.job.scratch / f"{uuid.uuid4().hex[:12]}.test"
        argv = list(self._command)
        if package.has_tests:
            argv += ["test", "-c", "-vet=off", "-o", str(binary)]
        else:
            argv += ["build", "-o", os.devnull]
        argv += [*self._no_debug_info, *self.flags.build]
        if overlay:
            argv.append(f"-overlay={overlay}")
        start = runner.run if logged else runner.capture
        outcome = start([*argv, "."], Path(package.dir), env=_BUILD_ENV)
        if outcome.exit_code == 0 and (binary.exists() or not package.has_tests):
            return Build(binary, outcome)
        if outcome.exit_code and not outcome.stopped and _COMPILE_ERROR.search(outcome.output):
            return Build(None, outcome)
        raise runner.failure(
            Code.BUILD_FAILED, f"go could not build {package.import_path}. Fix the errors below", outcome
        )

    def overlay(self, replacements: Mapping[str, str]) -> Path:
        path = self.job.scratch / f"{uuid.uuid4().hex[:12]}.json"
        path.write_text(json.dumps({"Replace": replacements}))
        return path

    def read_json(self, argv: list[str], cwd: Path, shape: type[T], *, stream: bool = False) -> T:
        """The JSON that a command prints; with `stream`, its objects one after another as a list."""
        runner = self.job.runner
        outcome = runner.capture(argv, cwd)
        text = outcome.stdout
        if stream:
            text = "[" + text.replace("}\n{", "},{") + "]"
        if outcome.exit_code == 0 and (outcome.stdout or outcome.stderr):
            with contextlib.suppress(msgspec.DecodeError):
                return msgspec.json.decode(text, type=shape)
        program = Path(argv[0]).name
        remedy = f"Check that `go vet ./...` passes in {cwd}"
        if outcome.stopped:
            raise runner.failure(Code.COMMAND_TIMEOUT, f"`{program}` was stopped at the `timeout`. {remedy}", outcome)
        message = f"`{program}` gave no answer (exit {outcome.exit_code}). {remedy}"
        raise runner.failure(Code.COMMAND_FAILED, message, outcome)

    def _list(self, cwd: Path, arguments: list[str]) -> list[Package]:
        fields = [field.encode_name for field in structs.fields(Package)]
        if "-export" not in arguments:  # asking for this field compiles the packages
            fields.remove("Export")
        argv = [*self._command, "list", "-e", f"-json={','.join(fields)}", *self.flags.build, *arguments]
        return self.read_json(argv, cwd, list[Package], stream=True)
