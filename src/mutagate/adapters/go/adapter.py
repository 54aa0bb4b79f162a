"""`tool: go`: finding a port's packages and their mutants, and testing them package by package."""

import itertools
import os
import typing
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple, cast

import msgspec
from msgspec import Meta

from mutagate.adapters.base import Job, SuiteLauncher, Toolchain, ToolSpec
from mutagate.adapters.elements import read_report
from mutagate.adapters.go.binary import BinaryRunner
from mutagate.adapters.go.engine_binary import engine_binary
from mutagate.adapters.go.flags import split_flags
from mutagate.adapters.go.package_run import PackageRun, PendingMutant
from mutagate.adapters.go.protocol import Analysis, Operator, PlannedMutant, Request
from mutagate.adapters.go.settings import GO_IGNORED, GO_SOURCES, GO_TEST, enclosing_module, go_fingerprint, go_settings
from mutagate.adapters.go.toolchain import Go, Package
from mutagate.core.mutant import LeftOut, Mutant, Status, ToolResult
from mutagate.core.rules import Verify
from mutagate.project.gate_file import MutationGate
from mutagate.project.selection import Selection
from mutagate.source.text import decode
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.hashing import value_digest
from mutagate.system.process.pool import worker_pool


class GoGate(MutationGate, kw_only=True):
    """A gate for `tool: go`."""

    operators: list[Operator] | None = None
    ignore_noise: bool = True
    isolate: bool = False
    importers: bool = False
    memory_mb: Annotated[int, Meta(gt=0)] = 2048


class _AnalysedPackage(NamedTuple):
    """A package whose mutants are known, but not tested yet."""

    package: Package
    settled: ToolResult  # all that is known without running a test
    pending: list[PendingMutant]
    overlay: dict[str, str]


class GoEngine:
    """The adapter for our own Go engine. It tests exactly the selection."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._gate = cast(GoGate, job.port.gate)
        flags = split_flags(job.args)
        settings = go_settings(job, job.command("go"))
        self._go = Go(job, settings, flags)
        self._listed: dict[Path, list[Package]] = {}
        self.toolchain = Toolchain(settings["GOVERSION"].removeprefix("go"), go_fingerprint(job.port, settings))

    def mutable_files(self) -> Collection[str]:
        return GO_SOURCES.files(self._job.port)

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        self._job.progress("finding mutants")
        packages = []
        for module in self._modules:
            packages += self._packages_in(module)
        yield ToolResult(left_out=self._outside_the_workspace(selection))
        analysed = [self._analyse(package, selection) for package in packages]
        total = sum(len(item.pending) for item in analysed)
        done = itertools.count(1)

        def count_one() -> None:
            self._job.progress("testing mutants", min(next(done), total), total)

        with worker_pool(self._job.runner, self._job.worker_count) as pool:
            for item in analysed:
                yield item.settled
                if item.pending:
                    package_run = PackageRun(self._go, item.package, self._test_binaries(item.package, packages), pool)
                    yield package_run.run(item.pending, item.overlay, count_one)

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        patterns = ["./..."]
        if self._go.settings.get("GOWORK") not in ("", "off"):  # `./...` matches nothing at a workspace's root
            workdir = self._job.port.workdir
            patterns = [
                f"./{os.path.relpath(module, workdir)}/..." for module in self._modules if self._packages_in(module)
            ]
        elif not enclosing_module(self._job.port.workdir):
            return SuiteLauncher(default_command=[])
        return SuiteLauncher([*copy.command("go"), *GO_TEST, *patterns, *copy.args])

    def _test_binaries(self, package: Package, packages: list[Package]) -> list[BinaryRunner]:
        """Those of the packages whose tests may kill this one's mutants."""
        candidates = [package]
        if self._gate.importers:
            candidates += _importers(package, packages)
        memory = self._gate.memory_mb * files.MIB
        return [BinaryRunner(self._go, candidate, memory) for candidate in candidates if candidate.has_tests]

    @cached_property
    def _modules(self) -> list[Path]:
        """The folder of every module under the workdir, whether or not a go.work joins them."""
        port = self._job.port
        modules = set()
        for path in map(Path, port.below_workdir()):
            if path.name == "go.mod" and not GO_IGNORED.match(path.as_posix()):
                modules.add(port.workdir / path.parent)
        if enclosing_module(port.workdir):
            modules.add(port.workdir)
        if not modules:
            raise MutagateError(Code.NO_PROJECT, f"no go.mod in {port.workdir}. Correct `path`, or run `go mod init`.")
        return sorted(modules)

    def _packages_in(self, module: Path) -> list[Package]:
        if module not in self._listed:
            self._listed[module] = self._go.packages(module)
        return self._listed[module]

    def _outside_the_workspace(self, selection: Selection) -> list[LeftOut]:
        if self._go.settings.get("GOWORK") in ("", "off"):
            return []
        left_out = []
        for file in selection.files:
            module = enclosing_module((self._job.port.root / file).parent)
            if module in self._modules and not self._packages_in(module):
                left_out.append(LeftOut(file, None, "go.work does not list its module"))
        return left_out

    def _analyse(self, package: Package, selection: Selection) -> _AnalysedPackage:
        settled = ToolResult()
        selected = self._selected_files(package, selection)
        for name in package.ignored_go_files:
            if name in selected:
                settled.left_out.append(LeftOut(selected[name], None, "build constraints exclude it"))
        if selected.keys().isdisjoint(package.compiled_files):
            return _AnalysedPackage(package, settled, [], {})
        analysis = self._ask_engine(package, list(selected))
        for name in selected.keys() & set(package.compiled_files):
            reason = "it is generated" if name in analysis.generated else "no operator applies to it"
            settled.left_out.append(LeftOut(selected[name], None, reason))  # for whatever in it has no mutant
        if analysis.problem:
            settled.notes.append(self._explain_failed_analysis(package, analysis.problem))
        contents = {name: Path(package.dir, name).read_bytes() for name in selected}
        pending = []
        for planned in analysis.mutants:
            mutant = _as_mutant(planned, selected[planned.file], contents[planned.file])
            if not selection.contains(mutant.file, mutant.start):
                continue
            if mutant.status == "pending":
                pending.append(PendingMutant(planned, mutant))
            else:
                settled.mutants.append(mutant)
        return _AnalysedPackage(package, settled, pending, analysis.overlay)

    def _selected_files(self, package: Package, selection: Selection) -> dict[str, str]:
        """The package's selected files, by their names in its folder."""
        selected = {}
        for name in (*package.compiled_files, *package.ignored_go_files):
            file = files.within(self._job.port.root, Path(package.dir, name))
            if file and file in selection.files:
                selected[name] = file
        return selected

    def _explain_failed_analysis(self, package: Package, problem: str) -> str:
        if self._go.build(package, None).binary is None:
            raise MutagateError(
                Code.BUILD_FAILED, f"{package.import_path} does not compile: {problem}. Fix that first."
            )
        return f"{package.import_path} could not be analysed, so each mutant was built apart: {problem}"

    def _ask_engine(self, package: Package, names: list[str]) -> Analysis:
        folder = self._job.scratch / value_digest(package.dir)[:12]
        folder.mkdir()
        operators = self._gate.operators
        request = Request(
            dir=package.dir,
            import_path=package.import_path,
            files=package.compiled_files,
            test_files=package.test_go_files,
            seen_outside=bool(package.x_test_go_files) or self._gate.importers,
            mutate=names,
            exports=self._go.exports(package),
            go_version=f"go{package.module.go_version}" if package.module else "",
            go_arch=self._go.settings.get("GOARCH", ""),
            operators=typing.get_args(Operator) if operators is None else operators,
            keep_noise=not self._gate.ignore_noise,
            isolate=self._gate.isolate,
            out=str(folder),
        )
        (folder / "request.json").write_bytes(msgspec.json.encode(request))
        argv = [str(engine_binary(self._job, self._go.settings)), str(folder / "request.json")]
        return self._go.read_json(argv, Path(package.dir), Analysis)


def _as_mutant(planned: PlannedMutant, file: str, content: bytes) -> Mutant:
    status: Status = "pending"
    if planned.plan == "invalid" or planned.plan == "ignored":
        status = planned.plan
    return Mutant(
        file=file,
        start=len(decode(content[: planned.start])),
        end=len(decode(content[: planned.end])),
        mutator=planned.operator,
        replacement=planned.replacement,
        status=status,
        detail=planned.detail,
    )


def _importers(package: Package, packages: list[Package]) -> list[Package]:
    """The other packages whose test binaries link this one."""
    reaching = {package.import_path}
    while more := {other.import_path for other in packages if reaching.intersection(other.imports)} - reaching:
        reaching |= more
    importers = []
    for other in packages:
        linked = {other.import_path, *other.test_imports, *other.x_test_imports}
        if other is not package and linked & reaching:
            importers.append(other)
    return importers


def _detect(folder: Path) -> dict[str, object] | None:
    return {} if (folder / "go.mod").is_file() or (folder / "go.work").is_file() else None


SPEC = ToolSpec(
    sources=GO_SOURCES,
    gate_type=GoGate,
    open=GoEngine,
    parse=read_report,  # the engine writes no report of its own, but `--format elements` makes one
    default_verify=lambda _: Verify(kills=0),  # the engine has already seen each killer pass, and fail twice
    proven_timeout=".",  # the engine tries each again itself
    baseline_hint="The engine runs each package's test binary by itself. Give it the same flags, in `args`.",
    language="go",
    detect=_detect,
)
