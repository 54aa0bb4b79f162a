"""Testing mutants as they were at the merge base, in a private copy."""

import contextlib
from collections.abc import Callable, Iterator

import msgspec
from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.core.mutant import Mutant, TestId, ToolResult
from mutagate.core.observation import Observed
from mutagate.engines.by_edit.suite import CommandSuite
from mutagate.mutation.branch.port_diff import BranchSources
from mutagate.mutation.branch.since import gate_settings_at
from mutagate.mutation.session import PortSession, new_job
from mutagate.mutation.verification.checker import MutantChecker
from mutagate.mutation.verification.sampling import check_all
from mutagate.mutation.widening import as_the_tool_tests
from mutagate.project.gate_file import MutationGate
from mutagate.project.port import Port
from mutagate.project.selection import Selection, Target

# A branch that narrows the tests through these has to be compared with the tests as they were.
_HOW_TESTS_RUN = {"args": list[str], "env": dict[str, str], "importers": bool}
_RUNS_BEFORE_THE_FIRST_EDIT = 1.5  # one of the unmutated tests, and the start of one with a broken file


class _OnlyWanted:
    """Keeps an engine from testing the other mutants of the same statements."""

    def __init__(self, is_wanted: Callable[[Mutant], bool]) -> None:
        self._is_wanted = is_wanted

    def verdict_on(self, mutant: Mutant) -> Mutant | None:
        return None if self._is_wanted(mutant) else mutant

    def likely_killers(self, mutant: Mutant) -> list[TestId]:
        return []

    def learn(self, observed: Observed) -> None:
        """Nothing of the merge base is stored."""


def tested_at_base(
    session: PortSession, branch: BranchSources, targets: list[Target], is_wanted: Callable[[Mutant], bool]
) -> list[Mutant]:
    """The environment is that of the branch: the gate's set-up does not run again."""
    with _port_at(session, branch) as port, new_job(port, session.context, session.job.cache) as job:
        job.progress("testing survivors at the merge base")
        adapter = tool_of(port).open(job)
        mutable = set(adapter.mutable_files())
        selection = as_the_tool_tests(
            port, Selection(port.checkout, [item for item in targets if item.file in mutable])
        )
        selection.earlier = _OnlyWanted(is_wanted)
        latest = {}
        for result in adapter.run(selection) if selection.targets else ():
            latest.update({mutant.edit_key: mutant for mutant in result.mutants})
        return list(latest.values())


def is_cheaper_by_edit(session: PortSession, count: int, tool_seconds: float) -> bool:
    """Going by what the tool and the project's own tests have just cost on the branch."""
    tool = tool_of(session.port)
    if tool.abilities(session.port.gate).uses_lab or tool.apply is None or session.verify_rules is None:
        return False
    suite = session.suite
    if not isinstance(suite, CommandSuite):
        return False
    return (count + _RUNS_BEFORE_THE_FIRST_EDIT) * suite.seconds_with_build < max(
        tool_seconds, tool.least_start_seconds
    )


def edited_at_base(session: PortSession, branch: BranchSources, survivors: list[Mutant]) -> list[Mutant]:
    """`survivors` are at their places in the merge base. Those that get no clear answer there are left out."""
    with _port_at(session, branch) as port, new_job(port, session.context, session.job.cache) as job:
        checker = MutantChecker(
            CommandSuite(job, job.copies, tool_of(port).open(job).suite_launcher, tool_of(port).apply), survivors
        )
        check_all(checker, survivors, "testing survivors at the merge base", "many mutants survive")
        return [mutant for mutant in checker.finish(ToolResult(survivors)).mutants if mutant.check]


@contextlib.contextmanager
def _port_at(session: PortSession, branch: BranchSources) -> Iterator[Port]:
    port = session.port
    with session.job.copies.spare_copy("merge base") as copy:
        for path in branch.paths:
            if not (port.root / path).is_dir() and not (port.root / path).is_symlink():
                copy.put(path, branch.old_content(path))
        yield Port(port.workspace, port.name, _gate_at(port, branch.base), port.generated, copy.root)


def _gate_at(port: Port, base: str) -> MutationGate:
    gate = structs.replace(port.gate, sandbox=False)
    settings = gate_settings_at(port, base)
    if settings is None or settings.get("tool") != gate.tool:
        return gate
    for field in structs.fields(gate):
        if field.name in _HOW_TESTS_RUN:
            default = field.default_factory() if callable(field.default_factory) else field.default
            with contextlib.suppress(msgspec.ValidationError):
                value: object = msgspec.convert(
                    settings.get(field.name, default), _HOW_TESTS_RUN[field.name], strict=False
                )
                gate = structs.replace(gate, **{field.name: value})
    return gate
