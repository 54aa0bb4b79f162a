"""PIT, through Maven. It mutates bytecode, so a mutant has a line and a description, but no span or replacement."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN, Abilities, ToolSpec
from mutagate.adapters.detection import Detection, Search
from mutagate.adapters.report_checks import (
    age_notes,
    known_status,
    require_green_baseline,
    require_report,
    stale_report,
)
from mutagate.core.mutant import LeftOut, Mutant, Status, ToolResult
from mutagate.engines.by_edit.launcher import SuiteLauncher
from mutagate.project.copies.workplaces import copy_of
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.selection import Selection
from mutagate.project.source_rules import SourceRules
from mutagate.project.walk import GeneratedFolders
from mutagate.source.file import Source
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError
from mutagate.system.versions import require_version
from mutagate.system.xml_files import read_xml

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
_OUR_SETTINGS = {
    "outputFormats": "XML",
    "timestampedReports": "false",
    "mutationThreshold": "0",
    "coverageThreshold": "0",
    "testStrengthThreshold": "0",
    "maxSurviving": "-1",
}
_OVERRULING_SETTING = re.compile(rf"<({'|'.join(_OUR_SETTINGS)})>.*?</\1>", re.DOTALL)
_UNSAFE_SETTING = re.compile(r"<(skipFailingTests|withHistory)>\s*true|<(historyInputFile)>")


_SOURCES = SourceRules(
    suffixes=(".java", ".kt"), tests=("**/src/test",), not_sources=("**/@(package|module)-info.java",)
)


class Pit:
    """The adapter for PIT. It cannot narrow a run: -DtargetClasses would replace the pom's list, or lose to it."""

    # Maven settles on the versions of PIT and of snapshots only as it runs, so no result is reused.
    toolchain = UNKNOWN_TOOLCHAIN

    def __init__(self, job: Job) -> None:
        why = "lets old verdicts or failing tests count"
        job.refuse_args(["-DwithHistory", "-DhistoryInputFile", "-DskipFailingTests"], why)
        self._job = job
        self._poms = [file for file in job.port.files if file.endswith("pom.xml")]
        for pom in self._poms:
            if unsafe := _UNSAFE_SETTING.search(job.port.checkout[pom].text):
                raise MutagateError(Code.UNSUPPORTED_OPTION, f"{pom}: `{unsafe[1] or unsafe[2]}` {why}. Remove it.")
        job.probe([*job.command("mvn"), "--version"], "Install Maven and a JDK.")

    def mutable_files(self) -> Collection[str]:
        return _SOURCES.files(self._job.port)

    def run(self, selection: Selection) -> Iterator[ToolResult]:
        port = self._job.port
        yield ToolResult(left_out=self._modules_without_tests())
        if not any(_OVERRULING_SETTING.search(port.checkout[pom].text) for pom in self._poms):
            yield from self._run_maven(port)
            return
        # What a pom sets for the plugin wins over the command line, so it is removed, in a copy.
        with copy_of(port) as workplace:
            copy = port.in_copy(workplace.root)
            for pom in self._poms:
                (copy.root / pom).write_text(_OVERRULING_SETTING.sub("", port.checkout[pom].text), "utf-8")
            yield from self._run_maven(copy)

    def suite_launcher(self, copy: Job) -> SuiteLauncher:
        return SuiteLauncher([*copy.command("mvn"), "--batch-mode", "test", *copy.args])

    def _run_maven(self, port: Port) -> Iterator[ToolResult]:
        job = self._job
        old_stamps = self._report_stamps(port)
        argv = [*job.command("mvn"), "--batch-mode", "test-compile", "org.pitest:pitest-maven:mutationCoverage"]
        argv += [f"-D{name}={value}" for name, value in _OUR_SETTINGS.items()]
        if job.workers:
            argv.append(f"-Dthreads={job.workers}")
        job.progress("running PIT")
        outcome = job.runner.run([*argv, *job.args], port.workdir)
        version = None
        if logged := re.search(r"pitest(?:-maven(?:-plugin)?)?:(\d\S*?):mutationCoverage", outcome.output):
            version = require_version("PIT", logged[1], (1, 15), (2,), "Use PIT 1.25.")
        require_green_baseline(job, outcome, "did not pass without mutation")
        new_reports = [path for path, stamp in self._report_stamps(port).items() if old_stamps.get(path) != stamp]
        mutants = []
        for report in new_reports or [job.scratch / "missing"]:
            require_report(job, report, outcome)
            mutants += _parse(port, report).mutants
        yield ToolResult(mutants, tool_version=version)

    def _modules_without_tests(self) -> list[LeftOut]:
        port = self._job.port
        left_out = []
        for file in self.mutable_files():
            module, in_main, _ = f"/{file}".rpartition("/src/main/")
            if in_main and not (port.root / module.lstrip("/") / "src/test").is_dir():
                left_out.append(LeftOut(file, None, "its Maven module has no tests, so PIT skips it"))
        return left_out

    def _report_stamps(self, port: Port) -> dict[Path, int]:
        """Each module writes its own report; one shared folder would keep only the last."""
        modules = {port.workdir, *((port.root / pom).parent for pom in self._poms)}
        stamps = {}
        for module in sorted(modules):
            for path in sorted(module.glob("target/**/mutations.xml")):
                stamps[path] = path.stat().st_ctime_ns
        return stamps


def _parse(port: Port, report: Path) -> ToolResult:
    source_files = _SOURCES.files(port)
    sources: dict[tuple[str, str], Source] = {}
    ranks: Counter[tuple[str, int, str, str]] = Counter()
    mutants = []
    for element in sorted(_mutations(report), key=_bytecode_order):
        package = element.findtext("mutatedClass", "").rpartition(".")[0]
        name = element.findtext("sourceFile", "")
        if (package, name) not in sources:
            sources[package, name] = _source(port, source_files, package, name, report)
        mutant = _mutant(element, sources[package, name], report)
        key = (mutant.file, mutant.start, mutant.mutator, mutant.replacement)
        ranks[key] += 1
        mutant.rank = ranks[key]
        mutants.append(mutant)
    return ToolResult(mutants, notes=age_notes(port, report, mutants))


def _mutations(report: Path) -> list["Element"]:
    root = read_xml(report, Code.INVALID_REPORT, "Run PIT again, and name its mutations.xml.")
    if root.tag != "mutations":
        raise MutagateError(Code.INVALID_REPORT, f"{report}: not a PIT report. Name its mutations.xml.")
    return list(root)


def _bytecode_order(element: "Element") -> tuple[str, str]:
    """A sort key in which numbers compare by value, so that `lambda$2` comes before `lambda$10`."""

    def padded(text: str) -> str:
        return re.sub(r"\d+", lambda number: number[0].zfill(9), text)

    method = element.findtext("mutatedMethod", "") + element.findtext("methodDescription", "")
    return padded(method), padded(element.findtext("indexes/index", "0"))


def _source(port: Port, source_files: list[str], package: str, name: str, report: Path) -> Source:
    same_name = [file for file in source_files if f"/{file}".endswith(f"/{name}")]
    same_package = [file for file in same_name if f"/{file}".endswith(f"/{package.replace('.', '/')}/{name}")]
    candidates = same_package or same_name
    if len(candidates) > 1:  # the same class in several modules: a report lies under its own
        module = files.within(port.root, Path(str(report.resolve()).rpartition("/target/")[0]))
        candidates = [file for file in candidates if file.startswith(f"{module}/src/")]
    if len(candidates) != 1:
        message = f"{report}: no single file of {port.path} is `{name}` of `{package}`. Check `path`."
        raise MutagateError(Code.UNKNOWN_SOURCE, message)
    return port.checkout[candidates[0]]


def _mutant(element: "Element", source: Source, report: Path) -> Mutant:
    number = element.findtext("lineNumber", "")
    if not re.fullmatch(r"\d{1,9}", number) or not 0 < int(number) <= len(source.lines):
        raise stale_report(report, f"{source.file} has no line `{number}`")
    text = source.lines[int(number) - 1].rstrip()
    line_start = source.line_starts[int(number) - 1]
    killers = element.findtext("killingTest") or element.findtext("killingTests") or ""
    return Mutant(
        file=source.file,
        start=line_start + len(text) - len(text.lstrip()),
        end=line_start + len(text),
        mutator=element.findtext("mutator", "").rpartition(".")[2],
        # Lambdas are numbered through the class, so adding one would rename the others.
        replacement=re.sub(r"(lambda\$\w+)\$\d+", r"\1", element.findtext("description", "")),
        status=known_status(_STATUSES, element.get("status", ""), report),
        killed_by=tuple(filter(None, killers.split("|"))),
    )


def _detect(folder: Path, search: Search) -> list[Detection]:
    return [Detection()] if (folder / "pom.xml").is_file() else []


SPEC = ToolSpec(
    sources=_SOURCES,
    generated=GeneratedFolders(beside=(("target", "pom.xml"),)),
    open=Pit,
    abilities=lambda _: Abilities("nothing"),
    parse=_parse,
    apply=None,
    configs={"pom.xml": "", "build.gradle*": ""},
    suppression=r"@(DoNotMutate|CoverageIgnore)\b",
    language="java",
    detect=_detect,
)
