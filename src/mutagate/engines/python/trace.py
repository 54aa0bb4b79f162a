"""Running the unmutated suite under a tracer, to learn what each test reaches."""

import msgspec
from msgspec import Struct

from mutagate.engines.python.launcher import Launcher
from mutagate.project.copies.workplace import Workplace
from mutagate.system import files
from mutagate.system.errors import Code, MutagateError, RedBaseline

_NO_TESTS = 5  # pytest's exit code


class Observation(Struct):
    """What happened between two moments of a traced run, by file."""

    lines: dict[str, dict[int, int]] = {}  # how often each ran, in the selected functions
    functions: dict[str, list[int]] = {}  # the first line of each that ran, or 0 for the top level, in all files
    read: set[str] = set()  # by anything but an import
    outside_the_copy: set[str] = set()  # files whose original ran instead


class TracedTest(Struct):
    """One test of a traced run."""

    id: str
    seen: Observation
    seconds: float = 0
    fixture_seconds: float = 0
    failed: bool = False
    skipped: str | None = None  # the reason


class SessionFixture(Struct):
    """A session fixture that lives only in memory, so that forks can inherit it."""

    name: str
    test: str  # the first that uses it
    seconds: float
    seen: Observation


class Trace(Struct):
    """What plugins/trace_session.py writes."""

    tests: list[TracedTest] = []
    fixtures: list[SessionFixture] = []
    library_modules: list[str] = []  # a server imports them before it forks
    failed_to_collect: str | None = None
    start: Observation = msgspec.field(default_factory=Observation)  # until the tests were collected
    end: Observation = msgspec.field(default_factory=Observation)  # after the last test
    start_seconds: float = 0
    start_can_be_shared: bool = True  # it leaves no thread and no connection
    has_session_hook: bool = False  # of a conftest or a plugin, which may fail the session at its end
    output: str = ""  # what pytest printed about its first failure

    @property
    def observations(self) -> list[Observation]:
        return [self.start, *(test.seen for test in self.tests), self.end]


def trace_suite(launcher: Launcher, workplace: Workplace, *, reverse: bool = False) -> Trace:
    """Tests may fail, since tracing and the reverse order can both upset them. Collecting them may not."""
    runner = launcher.job.runner
    program = launcher.program("trace_session", workplace, reverse=reverse, lines=launcher.selected_lines())
    try:
        outcome = runner.run(program.argv, launcher.job.port.workdir, env=program.env)
    finally:
        workplace.restore()
    if outcome.exit_code == _NO_TESTS:
        raise runner.failure(Code.NO_TESTS, "pytest found no tests. Name them in the gate's `args`", outcome)
    trace = files.read_json(program.output, Trace, "trace of the tests") if program.output.exists() else Trace()
    trace.output = runner.excerpt(outcome.output)
    hint = launcher.project.hint_for_output(outcome.output)
    if trace.failed_to_collect is not None:
        raise RedBaseline(trace.failed_to_collect, trace.output, hint)
    if not trace.tests or (outcome.exit_code and not any(test.failed for test in trace.tests)):
        message = f"pytest exited with {outcome.exit_code}. {hint.rstrip('.') or 'Fix the errors below'}"
        raise runner.failure(Code.COMMAND_FAILED, message, outcome)
    for seen in trace.observations:
        if originals := seen.outside_the_copy.intersection(launcher.selection.files):
            message = f"the tests load {min(originals)} from your own tree. Make them use a relative path or {{root}}."
            raise MutagateError(Code.COMMAND_FAILED, message)
    return trace
