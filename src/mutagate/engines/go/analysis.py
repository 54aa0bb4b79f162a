"""Asking the engine's Go half for the mutants of a package, and for the code that switches them."""

import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import msgspec
from msgspec import structs

from mutagate.core.mutant import LeftOut, Mutant, ToolResult
from mutagate.engines.go.engine_binary import engine_binary
from mutagate.engines.go.gate import GoGate
from mutagate.engines.go.modules import Modules
from mutagate.engines.go.protocol import Listing, PlannedMutant, Plans, Request
from mutagate.engines.go.toolchain import Go, Package
from mutagate.project.selection import Selection
from mutagate.source.text import normalize
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.line_channel import LineChannel

T = TypeVar("T")

SITES_PER_PACKAGE = 1_000_000


class PendingMutant(NamedTuple):
    """A mutant that is still to be tested, with the engine's plan for it."""

    package: Package
    planned: PlannedMutant
    mutant: Mutant


class AnalysedPackage(NamedTuple):
    """A package whose mutants are known, but not tested yet."""

    package: Package
    settled: ToolResult  # all that is known without running a test
    pending: list[PendingMutant]
    overlay: dict[str, str]


class Analyser:
    """Finds the selected mutants of a port's packages."""

    def __init__(self, go: Go, modules: Modules, selection: Selection) -> None:
        self._go = go
        self._modules = modules
        self._selection = selection
        self._gate = cast(GoGate, go.job.port.gate)
        self._engine = engine_binary(go.job, go.settings)
        self._numbers = itertools.count()
        self._exports: dict[str, dict[str, str]] = {}  # by the package that imports them
        for packages in modules.packages_by_module.values():
            if selected := list(filter(self._selected_files, packages)):
                self._exports |= dict.fromkeys((package.dir for package in selected), go.exports(selected))

    def analyse(self, package: Package) -> AnalysedPackage:
        analysed = AnalysedPackage(package, ToolResult(), [], {})
        selected = self._selected_files(package)
        for name in package.ignored_go_files:
            if name in selected:
                left_out = LeftOut(selected.pop(name), None, "build constraints exclude it")
                analysed.settled.left_out.append(structs.replace(left_out, needs_no_mutant=self._gate.has_edition_3))
        if not selected:
            return analysed
        with self._go.job.runner.open_channel([str(self._engine)], Path(package.dir), {}) as engine:
            listing = self._ask(engine, self._request(package, list(selected)), Listing)
            if listing.problem:
                analysed.settled.notes.append(self._explain_failed_analysis(package, listing.problem))
            for name, file in selected.items():
                is_generated = name in (listing.generated or ())
                reason = "it is generated" if is_generated else "no operator applies to it"
                # This stands for whatever in the file has no mutant.
                analysed.settled.left_out.append(LeftOut(file, None, reason, needs_no_mutant=is_generated))
            self._plan(engine, _as_mutants(listing.mutants or [], package, selected), analysed)
        return analysed

    def _plan(self, engine: LineChannel, mutants: list[Mutant], analysed: AnalysedPackage) -> None:
        """Sorts the selected mutants into the settled and the pending."""
        earlier = self._selection.earlier
        wanted = []
        for index in _indexes_kept_by(self._selection.select, mutants):
            if verdict := earlier.verdict_on(mutants[index]):
                analysed.settled.mutants.append(verdict)
            else:
                wanted.append(index)
        if not wanted:
            return
        plans = self._ask(engine, wanted, Plans)
        analysed.overlay.update(plans.overlay)
        for index, planned in zip(wanted, plans.mutants, strict=True):
            mutant = mutants[index]
            if planned.plan == "invalid":
                analysed.settled.mutants.append(structs.replace(mutant, status=planned.plan, detail=planned.detail))
            else:
                analysed.pending.append(PendingMutant(analysed.package, planned, mutant))

    def _selected_files(self, package: Package) -> dict[str, str]:
        """The package's selected files, by their names in its folder."""
        selected = {}
        for name in (*package.compiled_files, *package.ignored_go_files):
            file = self._modules.file_of(package, name)
            if file and file in self._selection.files:
                selected[name] = file
        return selected

    def _explain_failed_analysis(self, package: Package, problem: str) -> str:
        build = self._go.build(package, None)
        if build.binary is None:
            raise self._go.build_error(package, build.outcome)
        return f"{package.import_path} could not be analysed, so each mutant was built apart: {problem}"

    def _request(self, package: Package, names: list[str]) -> Request:
        gate = self._gate
        number = next(self._numbers)
        folder = self._go.job.scratch / f"package-{number}"
        folder.mkdir()
        has_importers = gate.importers and bool(self._modules.importers_of(package))
        return Request(
            dir=package.dir,
            import_path=package.import_path,
            files=package.compiled_files,
            test_files=package.test_go_files,
            seen_outside=bool(package.x_test_go_files) or has_importers,
            mutate=names,
            exports=self._exports[package.dir],
            go_version=f"go{package.module.go_version}" if package.module else "",
            go_arch=self._go.settings.get("GOARCH", ""),
            operators=gate.enabled_operators,
            keep_names=gate.has_edition_2,
            isolate=gate.isolate,
            first_site=number * SITES_PER_PACKAGE + 1,
            out=str(folder),
        )

    def _ask(self, engine: LineChannel, question: object, answer_type: type[T]) -> T:
        runner = self._go.job.runner
        try:
            answer = engine.ask(msgspec.json.encode(question).decode(), runner.timeout)
        except TimeoutError:
            message = f"finding the mutants took more than {runner.timeout:g} s. Raise `timeout`."
            raise MutagateError(Code.COMMAND_TIMEOUT, message) from None
        except EOFError:
            message = f"the Go engine ended early. Run the gate again.\n{runner.excerpt(engine.stderr)}"
            raise MutagateError(Code.COMMAND_FAILED, message) from None
        return msgspec.json.decode(answer, type=answer_type)


def _indexes_kept_by(select: Callable[[list[Mutant]], list[Mutant]], mutants: list[Mutant]) -> list[int]:
    kept = {mutant.edit_key for mutant in select(mutants)}
    return [index for index, mutant in enumerate(mutants) if mutant.edit_key in kept]


def _as_mutants(listed: list[PlannedMutant], package: Package, files: dict[str, str]) -> list[Mutant]:
    mutants = []
    for name, group in itertools.groupby(listed, key=lambda item: item.file):
        in_file = list(group)
        edges = [*(item.start for item in in_file), *(item.end for item in in_file)]
        offsets = _text_offsets(Path(package.dir, name).read_bytes(), edges)
        for item in in_file:
            start, end = offsets[item.start], offsets[item.end]
            mutants.append(
                Mutant(files[name], start, end, item.operator, item.replacement, "pending", marked_as=item.noise)
            )
    return mutants


def _text_offsets(content: bytes, byte_offsets: Iterable[int]) -> dict[int, int]:
    """Where each byte offset lies in the decoded text. The file is decoded only once, piece by piece."""
    offsets = {0: 0}
    for previous, current in itertools.pairwise(sorted({0, *byte_offsets})):
        offsets[current] = offsets[previous] + len(normalize(content[previous:current].decode()))
    return offsets
