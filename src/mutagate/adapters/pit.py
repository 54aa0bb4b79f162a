"""PIT, through Maven. It mutates bytecode, so a mutant has a line and a description, but no span or replacement."""

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from mutagate.adapters.base import Adapter, Toolchain, age_notes, known_status, require_version
from mutagate.core.mutant import Mutant, Status, ToolResult
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.source.file import Source
from mutagate.system import files
from mutagate.system.errors import MutagateError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_STATUSES: dict[str, Status] = {
    "KILLED": "killed",
    "SURVIVED": "survived",
    "NO_COVERAGE": "no_coverage",
    "TIMED_OUT": "timeout",
    "NON_VIABLE": "invalid",
    "MEMORY_ERROR": "crashed",
    "RUN_ERROR": "crashed",
    "EQUIVALENT": "ignored",
    "NOT_STARTED": "pending",
    "STARTED": "pending",
}
_UNSAFE_SETTING = re.compile(r"<(skipFailingTests|withHistory)>\s*true|<(historyInputFile)>")


class Pit(Adapter[MutationGate]):
    language = "java"
    suffixes = (".java", ".kt")
    tests = ("**/src/test",)
    not_sources = ("**/@(package|module)-info.java",)
    suppression = r"@(DoNotMutate|CoverageIgnore)\b"
    applies_as_text = False

    def prepare(self) -> Toolchain:
        self.refuse_args(["-DwithHistory", "-DhistoryInputFile", "-DskipFailingTests"], "lets stale or red tests count")
        for pom in (file for file in self.port.files if file.endswith("pom.xml")):
            if unsafe := _UNSAFE_SETTING.search(self.port.checkout[pom].text):
                raise MutagateError(f"{pom}: `{unsafe[1] or unsafe[2]}` lets stale or red tests count. Remove it.")
        self.probe([*self.command("mvn"), "--version"], "Install Maven and a JDK.")
        # Maven settles on the versions of PIT and of snapshots only as it runs, so no result is reused.
        return Toolchain(None, None)

    def run(self, selection: Selection | None) -> ToolResult:
        """Always tests all: -DtargetClasses would replace the pom's own list, or be overruled by it."""
        before = self._reports()
        argv = [*self.command("mvn"), "--batch-mode", "test-compile", "org.pitest:pitest-maven:mutationCoverage"]
        argv += [
            "-DoutputFormats=XML",
            "-DtimestampedReports=false",
            *([f"-Dthreads={self.job.workers}"] if self.job.workers else []),
        ]
        self.job.progress("running PIT")
        outcome = self.runner.run([*argv, *self.args], self.port.workdir)
        version = re.search(r"pitest(?:-maven(?:-plugin)?)?:(\d\S*?):mutationCoverage", outcome.output)
        findings = ToolResult(
            tool_version=version and require_version("PIT", version[1], (1, 15), (2,), "Use PIT 1.25.")
        )
        fresh = [path for path, stamp in self._reports().items() if before.get(path) != stamp]
        for report in fresh or [self.job.scratch / "none"]:
            findings.mutants += self.fresh_report(report, outcome).mutants
        return findings

    @classmethod
    def parse(cls, port: Port, report: Path) -> ToolResult:
        sources = cls.source_files(port)
        located: dict[tuple[str, str], Source] = {}
        indexed = []
        for element in _mutations(report):
            package = element.findtext("mutatedClass", "").rpartition(".")[0]
            key = (package, element.findtext("sourceFile", ""))
            if key not in located:
                located[key] = _source(port, sources, *key, report)
            indexed.append(_mutant(element, located[key], report))
        ranks: Counter[tuple[str, int, str, str]] = Counter()
        for _, mutant in sorted(indexed, key=lambda item: item[0]):
            ranks[mutant.file, mutant.start, mutant.mutator, mutant.replacement] += 1
            mutant.rank = ranks[mutant.file, mutant.start, mutant.mutator, mutant.replacement]
        return ToolResult(
            [mutant for _, mutant in indexed], notes=age_notes(port, report, (s.file for s in located.values()))
        )

    @classmethod
    def detect(cls, folder: Path) -> dict[str, object] | None:
        return {} if (folder / "pom.xml").is_file() else None

    def _reports(self) -> dict[Path, int]:
        """Each module writes its own; one shared folder would keep only the last."""
        modules = {(self.port.root / file).parent for file in self.port.files if file.endswith("pom.xml")}
        found = (path for module in modules | {self.port.workdir} for path in module.glob("target/**/mutations.xml"))
        return {path: path.stat().st_ctime_ns for path in sorted(found)}


def _mutations(report: Path) -> list["Element"]:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(files.read_bytes(report, files.MAX_REPORT_BYTES), forbid_dtd=True)
    except DefusedXmlException:
        raise MutagateError(f"{report}: XML entities and DTDs are refused. Use PIT's own mutations.xml.") from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise MutagateError(f"{report}: the report is cut short or not XML ({error}). Run PIT again.") from None
    if root.tag != "mutations":
        raise MutagateError(f"{report}: not a PIT report. Name its mutations.xml.")
    return list(root)


def _source(port: Port, sources: list[str], package: str, name: str, report: Path) -> Source:
    named = [file for file in sources if f"/{file}".endswith(f"/{name}")]
    found = [file for file in named if f"/{file}".endswith(f"/{package.replace('.', '/')}/{name}")] or named
    if len(found) > 1:  # the same class in several modules: a report lies under its own
        module = files.within(port.root, Path(str(report.resolve()).rpartition("/target/")[0]))
        found = [file for file in found if file.startswith(f"{module}/src/")]
    if len(found) != 1:
        raise MutagateError(f"{report}: no single file of {port.path} is `{name}` of `{package}`. Check `path`.")
    return port.checkout[found[0]]


def _mutant(element: "Element", source: Source, report: Path) -> tuple[tuple[list[str | int], int], Mutant]:
    """The mutant, after its place in the bytecode, which only orders it."""
    number, index = element.findtext("lineNumber", ""), element.findtext("indexes/index", "0")
    if not re.fullmatch(r"\d{1,9} \d{1,9}", f"{number} {index}") or not 0 < int(number) <= len(source.lines):
        raise MutagateError(f"{report}: {source.file} has no line `{number}`, so the report is old. Run PIT again.")
    text, start = source.lines[int(number) - 1], source.line_starts[int(number) - 1]
    killer = element.findtext("killingTest") or element.findtext("killingTests") or ""
    mutant = Mutant(
        source.file,
        start + len(text) - len(text.lstrip()) if text.strip() else start,
        start + len(text.rstrip()),
        element.findtext("mutator", "").rpartition(".")[2],
        # Lambdas are numbered through the class, so adding one would rename the others.
        re.sub(r"(lambda\$\w+)\$\d+", r"\1", element.findtext("description", "")),
        known_status(_STATUSES, element.get("status", ""), report),
        killed_by=tuple(killer.split("|")) if killer else (),
    )
    method = re.split(r"(\d{1,9})", element.findtext("mutatedMethod", "") + element.findtext("methodDescription", ""))
    return ([int(part) if place % 2 else part for place, part in enumerate(method)], int(index)), mutant
