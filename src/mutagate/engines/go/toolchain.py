"""The `go` command: listing packages, and building test binaries."""

import contextlib
import json
import os
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct, structs

from mutagate.engines.go.flags import split_flags
from mutagate.engines.go.hints import exclude_hint
from mutagate.engines.go.settings import enclosing_module
from mutagate.project.copies.workplace import Workplace
from mutagate.project.job import Job
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.runner import Outcome

# The compiler and the linker live for a moment, and spend a third of it collecting garbage.
_BUILD_ENV = {"GOGC": "400"}
_NO_DEBUG_INFO = {"-ldflags": "-s -w", "-gcflags": "-dwarf=false"}
# Without these, any import of `net` links cgo, which turns off the runtime's detection of deadlocks.
_PURE_GO_TAGS = ["netgo", "osusergo"]
# With a profile, `go` compiles every import again for the main package, and lists it under another name.
_NO_PROFILE = "-pgo=off"
_COMPILE_ERROR = re.compile(r"\.\w+:\d+(:\d+)?: ")


class Module(Struct, rename="pascal"):
    """A module, as `go list` describes it."""

    go_version: str = "1.16"


class Package(Struct, rename="pascal"):
    """A package, as `go list` describes it."""

    import_path: str
    name: str = ""
    standard: bool = False
    dir: str = ""
    go_files: list[str] = []
    cgo_files: list[str] = []
    ignored_go_files: list[str] = []
    test_go_files: list[str] = []
    x_test_go_files: list[str] = []
    imports: list[str] = []
    test_imports: list[str] = []
    x_test_imports: list[str] = []
    invalid_go_files: list[str] = []
    export: str = ""
    module: Module | None = None

    @property
    def compiled_files(self) -> list[str]:
        sources = [name for name in self.invalid_go_files if not name.endswith("_test.go")]
        return list(dict.fromkeys([*self.go_files, *self.cgo_files, *sources]))

    @property
    def has_tests(self) -> bool:
        return bool(self.test_go_files or self.x_test_go_files)


class Build(NamedTuple):
    """The result of compiling a package with its tests."""

    binary: Path | None  # None if the code does not compile. For a package with no tests, no file is there
    outcome: Outcome


class Go:
    """The `go` command, with the user's settings and flags."""

    def __init__(self, job: Job, settings: Mapping[str, str]) -> None:
        self.job = job
        self.settings = settings
        self.flags = split_flags(job.args, settings.get("GOFLAGS", ""))
        self.modules_outside_the_workspace: set[Path] = set()
        self._workplace_envs: dict[Workplace, dict[str, str]] = {}
        self._command = job.command("go")
        self._build_flags = [f"-tags={','.join(self.flags.tags + _PURE_GO_TAGS)}", _NO_PROFILE, *self.flags.build]
        user_flags = " ".join([*self.flags.build, settings.get("GOFLAGS", "")])
        self._no_debug_info = [f"{flag}={value}" for flag, value in _NO_DEBUG_INFO.items() if flag not in user_flags]

    def run_only(self, tests: list[str]) -> None:
        """With no tests, all run again. The user's own -run always stands."""
        self.flags = split_flags(self.job.args, self.settings.get("GOFLAGS", ""))
        if tests and not self.flags.run:
            self.flags = self.flags._replace(run=f"^({'|'.join(tests)})$")

    def env_in(self, folder: Path, workplace: Workplace | None = None) -> dict[str, str]:
        """For a folder of the user's tree, or for its counterpart in a workplace."""
        env = {}
        if workplace:
            if workplace not in self._workplace_envs:
                self._workplace_envs[workplace] = workplace.env(self.job.runner.env)
            env.update(self._workplace_envs[workplace])
        if self.modules_outside_the_workspace and enclosing_module(folder) in self.modules_outside_the_workspace:
            env["GOWORK"] = "off"
        return env

    def packages(self, module: Path) -> list[Package]:
        return [package for package in self._list(module, ["./..."]) if package.dir]

    def dependencies(self, package: Package) -> list[Package]:
        """Each comes after those that it imports."""
        return self._list(Path(package.dir), ["-deps", "."])

    def ignored_folders(self, module: Path) -> list[str]:
        """Globs, from the module's folder, for the `ignore` directives of its go.mod."""
        if not (module / "go.mod").is_file() or b"ignore" not in (module / "go.mod").read_bytes():
            return []
        answer = self.job.runner.check([*self.job.command("go"), "mod", "edit", "-json"], module).stdout
        paths = [directive["Path"] for directive in json.loads(answer).get("Ignore") or []]
        return [path.removeprefix("./") if path.startswith("./") else f"**/{path}" for path in paths]

    def exports(self, packages: list[Package]) -> dict[str, str]:
        """The export data of what some packages of one module, their tests and the switch import."""
        paths = {"os", "strconv", "strings"}
        for package in packages:
            paths.update(package.imports, package.test_imports)
        imported = self._list(Path(packages[0].dir), ["-export", *sorted(paths - {"C"})])
        return {other.import_path: other.export for other in imported}

    def build(
        self, package: Package, overlay: Path | None, workplace: Workplace | None = None, *, logged: bool = True
    ) -> Build:
        """A binary holds the paths of its sources, so one that is to run has to be built in a workplace."""
        runner = self.job.runner
        binary = self.job.scratch / f"{uuid.uuid4().hex[:12]}.test"
        argv = list(self._command)
        if package.has_tests:
            argv += ["test", "-c", "-vet=off", "-o", str(binary)]
        else:
            argv += ["build", "-o", os.devnull]
        argv += [*self._no_debug_info, *self._build_flags]
        if overlay:
            argv.append(f"-overlay={overlay}")
        start = runner.run if logged else runner.capture
        folder = Path(package.dir)
        env = _BUILD_ENV | self.env_in(folder, workplace)
        if workplace:
            argv, folder = list(map(workplace.mapped, argv)), workplace.path_of(folder)
        outcome = start([*argv, "."], folder, env=env)
        if outcome.exit_code == 0 and (binary.exists() or not package.has_tests):
            return Build(binary, outcome)
        if outcome.exit_code and not outcome.stopped and _COMPILE_ERROR.search(outcome.output):
            return Build(None, outcome)
        raise self.build_error(package, outcome)

    def build_error(self, package: Package, outcome: Outcome) -> MutagateError:
        remedy = f"Fix the errors below, or {exclude_hint(self.job.port, Path(package.dir))}"
        return self.job.runner.failure(Code.BUILD_FAILED, f"{package.import_path} does not build. {remedy}", outcome)

    def overlay(self, replacements: Mapping[str, str]) -> Path:
        path = self.job.scratch / f"{uuid.uuid4().hex[:12]}.json"
        path.write_text(json.dumps({"Replace": replacements}))
        return path

    def _list(self, cwd: Path, arguments: list[str]) -> list[Package]:
        runner = self.job.runner
        fields = [field.encode_name for field in structs.fields(Package)]
        if "-export" not in arguments:  # asking for this field compiles the packages
            fields.remove("Export")
        argv = [*self._command, "list", "-e", f"-json={','.join(fields)}", *self._build_flags, *arguments]
        outcome = runner.capture(argv, cwd, env=self.env_in(cwd))
        if outcome.exit_code == 0 and (outcome.stdout or outcome.stderr):
            with contextlib.suppress(msgspec.DecodeError):
                return msgspec.json.decode("[" + outcome.stdout.replace("}\n{", "},{") + "]", type=list[Package])
        remedy = f"Check that `go vet ./...` passes in {cwd}, or {exclude_hint(self.job.port, cwd)}"
        if outcome.stopped:
            raise runner.failure(Code.COMMAND_TIMEOUT, f"`go list` was stopped at the `timeout`. {remedy}", outcome)
        message = f"`go list` gave no answer (exit {outcome.exit_code}). {remedy}"
        raise runner.failure(Code.COMMAND_FAILED, message, outcome)
