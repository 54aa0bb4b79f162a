"""The facts about `tool: mutmut`, which has two runners."""

import json
from pathlib import Path

from mutagate.adapters.base import Abilities, Adapter, ToolSpec
from mutagate.adapters.mutmut import config
from mutagate.adapters.mutmut.callers import python_callers
from mutagate.adapters.mutmut.environment import Environment
from mutagate.adapters.mutmut.gate import MutmutGate, uses_own_runner
from mutagate.adapters.mutmut.mutmut_run import MutmutRun
from mutagate.adapters.mutmut.own_runner import OwnRunner
from mutagate.adapters.mutmut.project import layout
from mutagate.adapters.mutmut.results import STATS, read_results
from mutagate.core.mutant import ToolResult
from mutagate.core.rules import Verify
from mutagate.project.copies.tree import CopyRules
from mutagate.project.gate_file import MutationGate
from mutagate.project.job import Job
from mutagate.project.port import Port
from mutagate.project.walk import GeneratedFolders
from mutagate.system.errors import Code, MutagateError


def _open(job: Job) -> Adapter:
    if job.port.gate.config:
        message = "mutmut reads only pyproject.toml or setup.cfg in `workdir`. Remove `config`."
        raise MutagateError(Code.UNSUPPORTED_OPTION, message)
    if uses_own_runner(job.port.gate):
        return OwnRunner(job)
    return MutmutRun(job)


def _parse(port: Port, report: Path) -> ToolResult:
    result = read_results(port, report, {})
    result.notes.append("mutmut keeps old verdicts after a test changes, unless `mutants/` was deleted before its run.")
    return result


def _dry_run(job: Job) -> None:
    if uses_own_runner(job.port.gate):
        OwnRunner(job).dry_run()


def _default_verify(gate: MutationGate) -> Verify | None:
    """Our own runner already confirms each kill and each timeout with the project's tests."""
    if uses_own_runner(gate):
        return None
    return Verify()


def _abilities(gate: MutationGate) -> Abilities:
    if uses_own_runner(gate):
        return Abilities("mutants", uses_lab=True, traces_tests=True)
    return Abilities()


def _how_to_skip(gate: MutationGate, tests: str) -> str:
    test = tests.partition(", ")[0]
    option = f"--ignore={test}" if test.endswith(".py") else f"--deselect={test if '::' in test else 'FILE::TEST'}"
    return f"add {json.dumps(option, ensure_ascii=False)} to `{'test' if gate.test else 'args'}` in the gate file"


SPEC = ToolSpec(
    how_to_skip=_how_to_skip,
    sources=config.SOURCES,
    generated=GeneratedFolders(
        names=("__pycache__", ".nox", ".tox", ".hypothesis", "*.egg-info"), marker_files=("pyvenv.cfg", STATS)
    ),
    gate_type=MutmutGate,
    open=_open,
    install=lambda job: Environment(job).build(),
    parse=_parse,
    configs={"pyproject.toml": "tool.mutmut", "setup.cfg": "mutmut"},
    suppression=r"#\s*pragma:.*\bno mutate",
    copy_rules=CopyRules(leftovers=GeneratedFolders(marker_files=(STATS,))),
    default_verify=_default_verify,
    abilities=_abilities,
    doctest_files=config.doctest_files,
    baseline_hint=(
        "`mutmut run` runs them in a partial copy, several times in one process. Set `runner: mutagate`, which does "
        'neither; or add the files that they need to mutmut\'s `also_copy`, and set `process_isolation = "forkserver"`.'
    ),
    edition_2_adds="decorated functions and top-level code are then mutated too, and a function with no mutant fails",
    language="python",
    detect=layout.detect,
    dry_run=_dry_run,
    callers=python_callers,
)
