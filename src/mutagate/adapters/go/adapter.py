"""MutantOutcome a port's packages, and their mutants."""

import itertools
import json
import typing
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from mutagate.adapters import elements
from mutagate.adapters.base import Adapter, Toolchain, default_workers
from mutagate.adapters.go.binary import BinaryRunner
from mutagate.adapters.go.package_run import Analysis, PackageRun, Planned
from mutagate.adapters.go.toolchain import Go, Package, fingerprint, go_settings, split_flags
from mutagate.core.mutant import LeftOut, Mutant, ToolResult
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.source.text import decode
from mutagate.system import files
from mutagate.system.errors import MutagateError

Operator = Literal[
    "ConditionalBoundary",
    "ConditionalNegation",
    "Arithmetic",
    "UnarySign",
    "IncrementDecrement",
    "Logical",
    "Bitwise",
    "Assignment",
    "BitwiseAssignment",
    "SelfAssignment",
    "LoopControl",
    "ConditionTrue",
    "ConditionFalse",
    "NegationRemoval",
    "BooleanLiteral",
    "IntegerLiteral",
    "CallRemoval",
    "ErrorToNil",
    "BranchRemoval",
]

Pairs = list[tuple[Planned, Mutant]]


class GoGate(MutationGate, kw_only=True):
    operators: list[Operator] | None = None
    ignore_noise: bool = True
    isolate: bool = False
    importers: bool = False
    memory_mb: Annotated[int, Meta(gt=0)] = 2048


class GoEngine(Adapter[GoGate]):
    gate_type = GoGate
    language = "go"
    suffixes = (".go",)
    tests = ("**/*_test.go",)
    not_sources = ("**/@(testdata|vendor)", "**/[._]*")
    unmutated_hint = "no operator applies to it"

    def prepare(self) -> Toolchain:
        flags = split_flags(self.args)
        settings = go_settings(self, self.command("go"))
        self._go = Go(self.job, self.command("go"), settings, flags)
        return Toolchain(settings["GOVERSION"].removeprefix("go"), fingerprint(self, settings))

    def run(self, selection: Selection | None) -> ToolResult:
        selection = selection or Selection.whole(self.port.checkout, self.mutable())
        findings, workers = ToolResult(), self.job.workers or default_workers()
        self.job.progress("finding mutants")
        packages = self._packages()
        analysed = [(package, *found) for package in packages if (found := self._analyse(package, selection, findings))]
        total, done = sum(len(pending) for _, pending, _ in analysed), itertools.count(1)

        def tick() -> None:
            self.job.progress("testing mutants", min(next(done), total), total)

        with ThreadPoolExecutor(workers) as pool:
            try:
                for package, pending, overlay in analysed:
                    findings.notes += self._test(package, packages, pending, overlay, pool, tick)
            except BaseException:
                self.runner.cancel()
                pool.shutdown(cancel_futures=True)
                raise
        return findings

    @classmethod
    def parse(cls, port: Port, report: Path) -> ToolResult:
        """The engine writes no report of its own, but `--format elements` makes one."""
        return elements.read_report(port, report)

    @classmethod
    def detect(cls, folder: Path) -> dict[str, object] | None:
        return {} if (folder / "go.mod").is_file() or (folder / "go.work").is_file() else None

    def _test(
        self,
        package: Package,
        packages: list[Package],
        pending: Pairs,
        overlay: dict[str, str],
        pool: Executor,
        tick: Callable[[], None],
    ) -> list[str]:
        testers = [package, *(_importers(package, packages) if self.gate.importers else ())]
        suites = [
            BinaryRunner(self._go, tester, self.gate.memory_mb * files.MIB) for tester in testers if tester.has_tests
        ]
        campaign = PackageRun(self._go, package, suites, pool, self.job.workers or default_workers())
        campaign.run(pending, overlay, tick)
        return campaign.notes

    def _packages(self) -> list[Package]:
        """Those of every module under the workdir, whether or not a go.work joins them."""
        workdir = self.port.workdir
        paths = [Path(path) for path in self.port.below_workdir() if Path(path).name == "go.mod"]
        folders = {
            workdir / path.parent
            for path in paths
            if not any(part in ("testdata", "vendor") or part[0] in "._" for part in path.parts)
        }
        if any((folder / "go.mod").is_file() for folder in (workdir, *workdir.parents)):
            folders.add(workdir)
        if not folders:
            raise MutagateError(f"no go.mod in {workdir}. Correct `path`, or run `go mod init` there.")
        return [package for folder in sorted(folders) for package in self._go.packages(folder) if package.dir]

    def _analyse(
        self, package: Package, selection: Selection, findings: ToolResult
    ) -> tuple[Pairs, dict[str, str]] | None:
        """Adds the package's mutants to `findings`. Returns those that need testing, and the instrumented files."""
        compiled = [*package.go_files, *package.cgo_files]
        real = {
            name: files.within(self.port.root, Path(package.dir, name))
            for name in (*compiled, *package.ignored_go_files)
        }
        wanted = {name: file for name, file in real.items() if file and file in selection.parts}
        findings.left_out += [
            LeftOut(file, None, "build constraints exclude it") for name, file in wanted.items() if name not in compiled
        ]
        if not wanted.keys() & set(compiled):
            return None
        analysis = self._ask_engine(package, compiled, list(wanted))
        findings.left_out += [LeftOut(wanted[name], None, "it is generated") for name in analysis.generated]
        if analysis.problem:
            if self._go.build(package, None)[0] is None:
                raise MutagateError(f"{package.import_path} does not compile: {analysis.problem}. Mend that first.")
            findings.notes.append(
                f"{package.import_path} could not be analysed, so each mutant was built apart: {analysis.problem}"
            )
        contents = {name: Path(package.dir, name).read_bytes() for name in wanted}
        pending = []
        for planned in analysis.mutants:
            start, end = (len(decode(contents[planned.file][:offset])) for offset in (planned.start, planned.end))
            mutant = Mutant(
                wanted[planned.file], start, end, planned.operator, planned.replacement, "pending", planned.detail
            )
            if selection.contains(mutant.file, start):
                findings.mutants.append(mutant)
                if planned.plan == "invalid" or planned.plan == "ignored":
                    mutant.status = planned.plan
                else:
                    pending.append((planned, mutant))
        return (pending, analysis.overlay) if pending else None

    def _ask_engine(self, package: Package, compiled: list[str], wanted: list[str]) -> Analysis:
        out = self.job.scratch / files.value_digest(package.dir)[:12]
        out.mkdir()
        request = {
            "Dir": package.dir,
            "ImportPath": package.import_path,
            "Files": compiled,
            "TestFiles": package.test_go_files,
            "SeenOutside": bool(package.x_test_go_files) or self.gate.importers,
            "Mutate": wanted,
            "Exports": self._go.exports(package),
            "GoVersion": f"go{package.module.go_version}" if package.module else "",
            "GoArch": self._go.settings.get("GOARCH"),
            "Operators": self.gate.operators if self.gate.operators is not None else typing.get_args(Operator),
            "KeepNoise": not self.gate.ignore_noise,
            "Isolate": self.gate.isolate,
            "Out": str(out),
        }
        (out / "request.json").write_text(json.dumps(request))
        return self._go.answer([str(self._go.engine()), str(out / "request.json")], Path(package.dir), Analysis)


def _importers(package: Package, packages: list[Package]) -> list[Package]:
    """The other packages whose test binaries link this one."""
    reaching = {package.import_path}
    while more := {other.import_path for other in packages if reaching.intersection(other.imports)} - reaching:
        reaching |= more
    uses = ((other, {other.import_path, *other.test_imports, *other.x_test_imports}) for other in packages)
    return [other for other, imported in uses if other is not package and imported & reaching]
