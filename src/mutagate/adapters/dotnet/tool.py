"""Whether Stryker.NET is installed and can run here, and what its log says."""

import re
from pathlib import Path

from mutagate.adapters.base import UNKNOWN_TOOLCHAIN, Toolchain
from mutagate.adapters.detection import folders_up_to
from mutagate.adapters.dotnet.msbuild import major_of, settings_above
from mutagate.project.job import Job
from mutagate.system.errors import Code, MutagateError, NotRun, RedBaseline, Unsupported
from mutagate.system.process.runner import Outcome
from mutagate.system.progress import Progress
from mutagate.system.versions import require_version

MANIFEST_NAMES = (".config/dotnet-tools.json", "dotnet-tools.json")

_INSTALL = "Run `dotnet tool install --global dotnet-stryker`, or `dotnet tool restore` where a manifest lists it."
_LEAST_SDK = {4: 8, 5: 10}  # for each major version of the tool
_PHASES = {
    "Analysis starting": "analysing the projects",
    "Building": "building",
    "Initial test run started": "running the tests without mutants",
    "mutants created": "compiling the mutants",
    "Capture mutant coverage": "measuring which tests reach each mutant",
}


class DotCounter:
    """Reports progress from the tool's output, which names each phase, and has one character for each tested mutant."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._done = 0
        self._total = 0

    def read(self, output: str) -> None:
        for text in re.findall("|".join(_PHASES), output):
            self._progress(_PHASES[text])
        if total := re.search(r"(\d+) +total mutants will be tested", output):
            self._total = int(total[1])
            output = output[total.end() :]
        if self._total:
            self._done += sum(map(len, re.findall(r"^[.ST]+$", output, re.MULTILINE)))
            self._progress("testing mutants", min(self._done, self._total), self._total)


def toolchain(job: Job, sdk: str) -> Toolchain:
    """The project files pin the packages, and a change to one of those counts as any other does."""
    version = None if job.port.gate.command else _installed_version(job)
    if version is None:  # or an SDK that cannot list its tools as JSON; the run itself will tell
        return UNKNOWN_TOOLCHAIN
    version = supported(version)
    if problem := why_sdk_cannot_run(version, sdk):
        raise Unsupported(Code.UNSUPPORTED_VERSION, problem)
    return Toolchain(version, [version, sdk, settings_above(job.port.workspace.root)])


def why_sdk_cannot_run(version: str, sdk: str) -> str | None:
    least = _LEAST_SDK[major_of(version)]
    if major_of(sdk) >= least:
        return None
    remedy = "Allow a newer SDK in global.json"
    if major_of(sdk) >= _LEAST_SDK[4]:
        remedy += ", or use Stryker.NET 4.16"
    return f"Stryker.NET {version} needs the .NET {least} SDK, and `dotnet` picks {sdk} here. {remedy}."


def find_manifest(root: Path, folder: Path) -> Path | None:
    for parent in folders_up_to(root, folder):
        for name in MANIFEST_NAMES:
            if (parent / name).is_file():
                return parent / name
    return None


def _installed_version(job: Job) -> str | None:
    all_listed = True
    for scope in ([], ["-g"]):
        listing = job.runner.capture(["dotnet", "tool", "list", *scope, "--format", "json"], job.port.workdir)
        if tool := re.search(r'\{[^{}]*"dotnet-stryker"[^{}]*\}', listing.stdout):
            version = re.search(r'"version":\s*"([^"]+)"', tool[0])
            return version[1] if version else None
        if listing.exit_code or '"data"' not in listing.stdout:
            all_listed = False
    if all_listed:
        raise NotRun(Code.TOOL_MISSING, f"Stryker.NET is not installed. {_INSTALL}")
    return None


def check_log(job: Job, outcome: Outcome) -> None:
    log = " ".join(outcome.output.split())  # errors come wrapped at 80 columns
    if 'Run "dotnet tool restore" to make the "dotnet-stryker"' in log:  # SDK 10.0.401 sometimes exits with 0 after it
        message = f"Stryker.NET is in the manifest, but not restored. Run `dotnet tool restore` in {job.port.path}."
        raise NotRun(Code.TOOL_MISSING, message)
    if outcome.exit_code and re.search("specified command or file was not found|No .NET SDKs were found", log):
        raise NotRun(Code.TOOL_MISSING, f"Stryker.NET is not installed. {_INSTALL}")
    if failing := re.search(r"Initial testrun has failing tests\.(?: (\S+))?|\d+ tests are failing", log):
        raise RedBaseline(failing[1] or "", job.runner.excerpt(outcome.output))
    if outcome.exit_code and "Test discovery failed" in log and "testhost" in log:
        raise MutagateError(
            Code.NO_TESTS,
            "Stryker.NET's default runner found no test host. A project on MSTest.Sdk, TUnit or xUnit v3 needs "
            "`-t mtp`: set `args: [-t, mtp]` in the gate file.",
        )


def dry_run(job: Job) -> None:
    """A manifest's tool is listed even when it is not restored, so it has to be started."""
    outcome = job.runner.run([*job.command("dotnet", "stryker"), "--help"], job.port.workdir)
    check_log(job, outcome)
    if outcome.exit_code:
        raise job.runner.failure(Code.TOOL_MISSING, "Stryker.NET does not start. Fix the error below", outcome)


def supported(version: str) -> str:
    remedy = "Run `dotnet tool update dotnet-stryker --version 5.1.0`."
    return require_version("Stryker.NET", version, (4, 16), (6,), remedy)
