"""`tool: go`: finding a port's packages and their mutants, and testing them package by package."""

import itertools
import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import cast

from mutagate.adapters.base import Abilities, Toolchain, ToolSpec
from mutagate.adapters.detection import Detection, Search, is_auxiliary
from mutagate.adapters.elements import read_report
from mutagate.adapters.go.callers import go_callers
from mutagate.adapters.go.package_run import PackageRun
from mutagate.core.mutant import LeftOut, ToolResult
from mutagate.core.rules import Verify
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.engines.go.analysis import Analyser, PendingMutant
from mutagate.engines.go.edits import apply_keeping_names
from mutagate.engines.go.gate import GoGate
from mutagate.engines.go.hints import hint_for_output
from mutagate.engines.go.modules import Modules
from mutagate.engines.go.settings import GO_SOURCES, GO_TEST, enclosing_module, go_fingerprint, go_settings
from mutagate.engines.go.suite import GoSuite
from mutagate.engines.go.suites import Suites
from mutagate.engines.go.toolchain import Go, Package
from mutagate.lab.lab import Lab
from mutagate.lab.opening import open_lab
from mutagate.project.globs import Globs
from mutagate.project.job import Job
from mutagate.project.selection import Selection
from mutagate.system.process.pool import worker_pool
from mutagate.system.text import truncate


class GoEngine:
    """The adapter for our own Go engine. It tests exactly the selection."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._gate = cast(GoGate, job.port.gate)
        settings = go_settings(job, job.command("go"))
        self._go = Go(job, settings)
        self._modules = Modules(self._go)
        self.toolchain = Toolchain(settings["GOVERSION"].removeprefix("go"), go_fingerprint(job.port, settings))

    def mutable_files(self) -> Collection[str]:
        return GO_SOURCES.files(self._job.port)

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        job = self._job
        job.progress("finding mutants")
        self._go.run_only([test.name for test in selection.only_tests])
        analyser = Analyser(self._go, self._modules, selection)
        left_out = self._outside_the_workspace(selection) + self._ignored_by_go_mod(selection)
        yield ToolResult(left_out=left_out, notes=self._notes_on_tagged_tests())
        with worker_pool(job.runner, job.worker_count) as pool:
            analysed = list(pool.map(analyser.analyse, self._modules.packages))
            overlay = {}
            pending: dict[object, PendingMutant] = {}
            for item in analysed:
                overlay.update(item.overlay)
                pending.update({waiting.mutant.edit_key: waiting for waiting in item.pending})
                yield item.settled
            suites = Suites(self._go, overlay, pending, pool)
            labs: dict[GoSuite, Lab] = {}

            def lab_for(suite: GoSuite) -> Lab:
                if suite not in labs:
                    selection.earlier.learn(suite.observed())
                    last_killers = selection.earlier.likely_killers
                    labs[suite] = open_lab(job, suite, suite.trace.workplaces, suite.trace.flaky, last_killers)
                return labs[suite]

            done = itertools.count(1)
            for item in analysed:
                testers = self._suites_for(item.package, suites, selection)
                in_order = sorted(item.pending, key=lambda waiting: not selection.is_urgent(waiting.mutant))
                for mutant in PackageRun(self._go, item.package, lab_for, pool).run(in_order, testers):
                    job.progress("testing mutants", min(next(done), len(pending)), len(pending))
                    yield ToolResult([mutant])
            yield ToolResult(notes=suites.notes + [note for lab in labs.values() for note in lab.notes()])

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        patterns = self._modules.test_patterns()
        if not patterns:
            return SuiteLauncher(default_command=[])
        folders = {package.import_path: Path(package.dir) for package in self._modules.packages}
        # `go test` passes on all that follows a flag which it does not know, so the packages come first.
        command = [*copy.command("go"), *GO_TEST, *patterns, *copy.args]
        return SuiteLauncher(command, hint_for_output=partial(hint_for_output, self._job.port, folders))

    def _suites_for(self, package: Package, suites: Suites, selection: Selection) -> Iterator[GoSuite]:
        for tester in self._testers_of(package, selection):
            if tester is package:
                yield suites.of(tester)
            elif suite := suites.of_importer(tester):
                yield suite

    def _testers_of(self, package: Package, selection: Selection) -> list[Package]:
        testers = [package] if package.has_tests else []
        if self._gate.importers:
            testers += self._modules.importers_of(package)
        if not selection.only_tests:
            return testers
        folders = {(self._job.port.root / test.file).parent for test in selection.only_tests}
        return [tester for tester in testers if Path(tester.dir) in folders]

    def _outside_the_workspace(self, selection: Selection) -> list[LeftOut]:
        if self._go.settings.get("GOWORK") in ("", "off"):
            return []
        left_out = []
        for file in selection.files:
            module = enclosing_module((self._job.port.root / file).parent)
            if module and self._modules.packages_by_module.get(module) == []:
                left_out.append(LeftOut(file, None, "go.work does not list its module; `edition: 2` tests it"))
        return left_out

    def _ignored_by_go_mod(self, selection: Selection) -> list[LeftOut]:
        left_out = []
        for module in self._modules.packages_by_module:
            patterns = self._go.ignored_folders(module)
            for file in selection.files if patterns else ():
                path = self._job.port.root / file
                if path.is_relative_to(module) and Globs(patterns).match(path.relative_to(module).as_posix()):
                    left_out.append(LeftOut(file, None, "go.mod ignores its folder", needs_no_mutant=True))
        return left_out

    def _notes_on_tagged_tests(self) -> list[str]:
        excluded = []
        for package in self._modules.packages:
            for name in package.ignored_go_files:
                if name.endswith("_test.go"):
                    excluded.append(self._modules.file_of(package, name) or name)
        if not excluded:
            return []
        names = truncate(", ".join(excluded), 300)
        return [f"Build constraints exclude these tests, so they kill nothing: {names}. `args` takes `-tags`."]


def _detect(folder: Path, search: Search) -> list[Detection]:
    if not (folder / "go.mod").is_file() and not (folder / "go.work").is_file():
        return []
    exclude: list[str] = []
    for inner in sorted({parent for file in search.files(folder) if file.suffix == ".go" for parent in file.parents}):
        # A Go package is often called `driver`, so only programs are left out.
        if (
            not any(map(inner.is_relative_to, exclude))
            and is_auxiliary(inner.name)
            and _holds_only_programs(folder / inner)
        ):
            exclude.append(inner.as_posix())
    return [Detection({"exclude": exclude} if exclude else {})]


def _holds_only_programs(folder: Path) -> bool:
    return all(re.search(rb"^package main\b", file.read_bytes(), re.MULTILINE) for file in folder.rglob("*.go"))


SPEC = ToolSpec(
    sources=GO_SOURCES,
    gate_type=GoGate,
    open=GoEngine,
    parse=read_report,  # the engine writes no report of its own, but `--format elements` makes one
    apply=apply_keeping_names,
    default_verify=lambda _: Verify(kills=0),  # the lab has already proved each kill
    abilities=lambda _: Abilities("mutants", uses_lab=True),
    edition_2_adds="every function then gets a mutant, and one that leaves a name unused counts",
    language="go",
    detect=_detect,
    callers=go_callers,
)
