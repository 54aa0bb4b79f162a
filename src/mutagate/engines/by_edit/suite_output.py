"""What the output of a test command says. The command is the user's, so it may be any runner."""

import re

from mutagate.system.process.runner import Outcome

_FAILED_TEST = re.compile(
    r"^(?:FAILED|ERROR) (\S+::.+?|\S+\.py)(?: - .*)?$"  # pytest
    r"|^\s*--- FAIL: (\S+)"  # go test
    r"|^ ?FAIL +(\S+\.\w+(?: > .+)?)"  # vitest and Jest
    r"|^test (\S+) \.\.\. FAILED$"  # cargo test
    r"|^\s*Failed (\S+\.\S+)"  # dotnet test
    r"|^\s*not ok \d+ - (.+)$",  # TAP, as node:test prints it
    re.MULTILINE,
)
_COMPILE_ERROR = re.compile(
    r"\[(?:build|setup) failed\]|^\S+\.go:\d+:\d+: |^error: could not compile|\berror (?:CS|TS)\d+|COMPILATION ERROR",
    re.MULTILINE,
)
_COVERAGE_FLOOR = re.compile(r"Required test coverage of|Coverage failure|coverage threshold|does not meet .*threshold")

_NO_TESTS = re.compile(r"^(no tests ran|No test files found|No tests found)", re.MULTILINE)


def failed_tests(outcome: Outcome) -> list[str]:
    names = [match[match.lastindex or 0].strip() for match in _FAILED_TEST.finditer(outcome.output)]
    return list(dict.fromkeys(names))


def failed_to_compile(outcome: Outcome) -> bool:
    return outcome.exit_code != 0 and bool(_COMPILE_ERROR.search(outcome.output))


def found_no_tests(outcome: Outcome) -> bool:
    return bool(_NO_TESTS.search(outcome.output))


def only_missed_a_coverage_floor(outcome: Outcome) -> bool:
    return bool(_COVERAGE_FLOOR.search(outcome.output)) and not failed_tests(outcome)
