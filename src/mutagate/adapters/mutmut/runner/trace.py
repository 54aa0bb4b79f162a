"""Running the unmutated suite under a tracer, to learn what each test reaches."""

from msgspec import Struct

from mutagate.adapters.mutmut.environment import Environment
from mutagate.adapters.mutmut.runner.launcher import Launcher
from mutagate.system import files
from mutagate.system.errors import Code, RedBaseline

LineCounts = dict[str, dict[int, int]]  # by real path and line

_NO_TESTS = 5  # pytest's exit code


class TracedTest(Struct):
    """One test of a traced run."""

    id: str
    lines: LineCounts
    is_shared: bool  # it uses files, processes or sockets, on which two workers could collide
    seconds: float = 0
    fixture_seconds: float = 0
    failed: bool = False
    files_read: list[str] = []


class SessionFixture(Struct):
    """A session fixture that lives only in memory."""

    name: str
    test: str  # the first that uses it
    seconds: float
    lines: LineCounts


class Trace(Struct):
    """What plugins/trace_session.py writes."""

    tests: list[TracedTest] = []
    fixtures: list[SessionFixture] = []
    created: list[str] = []
    library_modules: list[str] = []  # a server imports them before it forks
    failed_to_collect: str | None = None
    import_lines: LineCounts = {}
    import_seconds: float = 0
    import_is_shared: bool = False
    import_starts_threads: bool = False
    output: str = ""  # what pytest printed about its first failure


def trace_suite(launcher: Launcher, *, reverse: bool = False) -> Trace:
    """Tests may fail, since tracing and the reverse order can both upset them. Collecting them may not."""
    runner = launcher.job.runner
    program = launcher.program("trace_session", reverse=reverse)
    outcome = runner.run(program.argv, launcher.job.port.workdir, env=program.env)
    if outcome.exit_code == _NO_TESTS:
        raise runner.failure(Code.NO_TESTS, "pytest found no tests. Name them in the gate's `args`", outcome)
    trace = Trace()
    if (program.folder / "output.json").exists():
        trace = files.read_json(program.folder / "output.json", Trace, "trace of the tests")
    launcher.remove_leftovers(trace.created)
    trace.output = runner.excerpt(outcome.output)
    hint = Environment(launcher.job).hint_for_output(outcome.output)
    if trace.failed_to_collect is not None:
        raise RedBaseline(trace.failed_to_collect, trace.output, hint)
    if not trace.tests or (outcome.exit_code and not any(test.failed for test in trace.tests)):
        message = f"pytest exited with {outcome.exit_code}. {hint.rstrip('.') or 'Fix the errors below'}"
        raise runner.failure(Code.COMMAND_FAILED, message, outcome)
    return trace
