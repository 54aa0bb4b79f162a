"""What the output of a test command says. The command is the user's, so it may be any runner, and may build too."""

import re

from mutagate.core.mutant import TestId
from mutagate.engines.by_edit.launcher import TestRun
from mutagate.system.process.runner import Outcome

_FAILED_TEST = re.compile(
    r"^(?:FAILED|ERROR) (\S+::.+?|\S+\.py)(?: - .*)?$"  # pytest
    r"|^\s*--- FAIL: (\S+)"  # go test
    r"|^ ?FAIL +(\S+\.\w+(?: > .+)?)"  # vitest and Jest
    r"|^test (\S+) \.\.\. FAILED$"  # cargo test
    r"|^\s*[Ff]ailed (\S+).*? [\[(][<\d][\w\s]*s[\])]$"  # VSTest and Microsoft.Testing.Platform
    r"|^ +(\S+) \[FAIL\]$"  # xUnit's own runner
    r"|^\s*not ok \d+ - (.+)$",  # TAP, as node:test prints it
    re.MULTILINE,
)
_BUILD_ERROR = re.compile(
    r"\[(?:build|setup) failed\]|^\S+\.go:\d+:\d+: "  # Go
    r"|^error: could not compile"  # cargo
    r"|\berror TS\d+|Transform failed with \d+ error|^\[BABEL\]"  # TypeScript, esbuild, Babel
    r"|\(\d+,\d+(?:,\d+,\d+)?\): error \w+:|: error .*\[.+proj.*\]$|^Build FAILED|^The build failed"  # MSBuild
    r"|COMPILATION ERROR|Compilation failed"  # Maven, Gradle
    r"|^\S+:\d+(?::\d+)?: (?:fatal )?error: ",  # gcc, clang, javac, mypy
    re.MULTILINE,
)
_COVERAGE_FLOOR = re.compile(r"Required test coverage of|Coverage failure|coverage threshold|does not meet .*threshold")
_NO_TESTS = re.compile(
    r"^((=+ )?no tests ran|No test files found|No tests found|No test is available|No test matches)"
    r"|Zero tests ran| Total: 0$",
    re.MULTILINE,
)
_SOME_TESTS = re.compile(r"Total: +[1-9]|\b[1-9]\d* passed", re.IGNORECASE)


def read_ending(outcome: Outcome) -> TestRun:
    """A failure with an error of the build is `invalid`, unless a test has failed too."""
    if outcome.stopped:
        return TestRun(outcome.stopped, outcome)
    failed = tuple(TestId("", name) for name in failed_tests(outcome))
    if not failed and _NO_TESTS.search(outcome.output) and not _SOME_TESTS.search(outcome.output):
        return TestRun("missing", outcome)
    if outcome.exit_code == 0 or (not failed and _COVERAGE_FLOOR.search(outcome.output)):
        return TestRun("passed", outcome)
    return TestRun("invalid" if failed_to_compile(outcome) else "failed", outcome, failed)


def failed_tests(outcome: Outcome) -> list[str]:
    names = [match[match.lastindex or 0].strip() for match in _FAILED_TEST.finditer(outcome.output)]
    # pytest names a class that it cannot collect, but only its whole file can be left out.
    not_collected = re.findall(r"^_+ ERROR collecting (\S+) _+$", outcome.output, re.MULTILINE)
    names = [name.partition("::")[0] if name.partition("::")[0] in not_collected else name for name in names]
    return list(dict.fromkeys(names))


def failed_to_compile(outcome: Outcome) -> bool:
    return outcome.exit_code != 0 and bool(_BUILD_ERROR.search(outcome.output)) and not failed_tests(outcome)


def first_build_error(outcome: Outcome) -> str:
    """From the word `error` on, without the path of the copy before it."""
    error = re.search(r"\berror\b.*?(?= \[/|$)", outcome.output, re.MULTILINE)
    return error[0][:200] if error else ""
