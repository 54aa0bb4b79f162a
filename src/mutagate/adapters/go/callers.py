"""Opening each package of a Go port for the search for inputs."""

import contextlib
from collections.abc import Iterator
from functools import partial

from mutagate.core.mutant import Mutant
from mutagate.engines.go.analysis import AnalysedPackage, Analyser
from mutagate.engines.go.calls.caller import GoCaller
from mutagate.engines.go.modules import Modules
from mutagate.engines.go.settings import go_settings
from mutagate.engines.go.toolchain import Go
from mutagate.project.job import Job
from mutagate.project.selection import PartTarget, Selection
from mutagate.search.caller import Caller, Callers


def go_callers(job: Job, mutants: list[Mutant], recording_seconds: float) -> Callers:
    """All mutants of the functions concerned get a switch, since the switches also tell which branches a call takes."""
    go = Go(job, go_settings(job, job.command("go")))
    modules, checkout = Modules(go), job.port.checkout
    parts = dict.fromkeys(PartTarget(mutant.file, checkout[mutant.file].part_at(mutant.start)) for mutant in mutants)
    analyser = Analyser(go, modules, Selection(checkout, parts))
    for package in modules.packages:
        files = {modules.file_of(package, name) for name in package.compiled_files}
        if own := [mutant for mutant in mutants if mutant.file in files]:
            yield own, partial(_opened, go, analyser.analyse(package), recording_seconds)


@contextlib.contextmanager
def _opened(go: Go, analysed: AnalysedPackage, recording_seconds: float) -> Iterator[Caller]:
    with go.job.copies.lend() as workplace:
        yield GoCaller(go, analysed, workplace, recording_seconds)
