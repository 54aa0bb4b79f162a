"""The errors that a user can fix. Each has a stable code, and a message that names the cause and the remedy."""

from enum import StrEnum
from typing import ClassVar, Literal


class Code(StrEnum):
    """The stable name of an error. Programs match on these, and docs/errors.md has a section for each."""

    # The command line and the repository
    BAD_ARGUMENT = "bad-argument"
    NO_GATES = "no-gates"
    UNKNOWN_GATE = "unknown-gate"
    NO_PROJECT = "no-project"
    NO_TERMINAL = "no-terminal"
    GIT_UNAVAILABLE = "git-unavailable"
    GIT_HISTORY = "git-history"
    # Files
    FILE_NOT_FOUND = "file-not-found"
    FILE_TOO_LARGE = "file-too-large"
    DUPLICATE_FILE = "duplicate-file"
    OUTSIDE_REPOSITORY = "outside-repository"
    NOT_UTF8 = "not-utf8"
    INVALID_SYNTAX = "invalid-syntax"
    CONFLICT_MARKER = "conflict-marker"
    UNKNOWN_KEY = "unknown-key"
    MISSING_KEY = "missing-key"
    INVALID_VALUE = "invalid-value"
    NEWER_FORMAT = "newer-format"
    PATTERN_MATCHES_NOTHING = "pattern-matches-nothing"
    MISSING_CODE = "missing-code"
    OS_ERROR = "os-error"
    DISK_FULL = "disk-full"
    # Running a tool
    TOOL_MISSING = "tool-missing"
    UNSUPPORTED_VERSION = "unsupported-version"
    UNSUPPORTED_OPTION = "unsupported-option"
    INVALID_TOOL_CONFIG = "invalid-tool-config"
    FOLDER_IN_USE = "folder-in-use"
    COMMAND_FAILED = "command-failed"
    COMMAND_TIMEOUT = "command-timeout"
    COMMAND_KILLED = "command-killed"
    BUILD_FAILED = "build-failed"
    CANNOT_MUTATE = "cannot-mutate"
    RED_BASELINE = "red-baseline"
    TOOL_BASELINE = "tool-baseline"
    NO_TESTS = "no-tests"
    UNSOUND_TEST = "unsound-test"
    CHANGED_DURING_RUN = "changed-during-run"
    OUT_OF_TIME = "out-of-time"
    # A tool's report
    NO_REPORT = "no-report"
    INVALID_REPORT = "invalid-report"
    STALE_REPORT = "stale-report"
    UNKNOWN_SOURCE = "unknown-source"
    UNKNOWN_STATUS = "unknown-status"
    INCOMPLETE_RUN = "incomplete-run"
    FILE_SKIPPED = "file-skipped"
    NOTHING_TESTED = "nothing-tested"
    NOTHING_KILLED = "nothing-killed"
    TOO_MANY_TIMEOUTS = "too-many-timeouts"
    TOO_MANY_CRASHES = "too-many-crashes"
    # Results and approvals
    NO_RESULT = "no-result"
    STALE_RESULT = "stale-result"
    PARTIAL_RESULT = "partial-result"
    INVALID_RECORD = "invalid-record"
    WRONG_SHARDS = "wrong-shards"
    UNKNOWN_MUTANT = "unknown-mutant"
    NOT_APPROVABLE = "not-approvable"
    POLICY_VIOLATION = "policy-violation"
    DEBT_WOULD_GROW = "debt-would-grow"
    UNSAFE_EDIT = "unsafe-edit"
    CANNOT_CHALLENGE = "cannot-challenge"
    CANNOT_VERIFY = "cannot-verify"
    # Parity
    INVALID_SCENARIO = "invalid-scenario"
    DRIVER_ERROR = "driver-error"
    MISSING_CAPABILITY = "missing-capability"
    NO_REFERENCE = "no-reference"
    # mutagate itself
    INTERNAL_ERROR = "internal-error"


BROKEN_SUITE = (Code.RED_BASELINE, Code.BUILD_FAILED, Code.NO_TESTS, Code.COMMAND_FAILED)
"""The ways in which tests can fail to pass on unmutated code."""


class MutagateError(Exception):
    """An error that prevents a verdict. `status` is the status of the gate in which it occurred."""

    status: ClassVar[Literal["error", "not_run", "unsupported"]] = "error"

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code


class NotRun(MutagateError):
    """A prerequisite is missing."""

    status = "not_run"


class NotInstalledYet(NotRun):
    """A prerequisite is missing, and a run installs it."""


class Unsupported(MutagateError):
    """The tool is installed, in a version or a mode whose results cannot be trusted."""

    status = "unsupported"


class RedBaseline(MutagateError):
    """Tests fail on unmutated code."""

    def __init__(self, failed_tests: str, output: str = "", hint: str = "") -> None:
        self.failed_tests = failed_tests or "a test"
        self.output = output
        message = f"{self.failed_tests} fails on unmutated code. Make the tests pass first. {hint}".rstrip()
        super().__init__(Code.RED_BASELINE, f"{message}\n{output}".rstrip())
        self._has_a_cause = bool(hint)

    def add_way_out(self, how_to_skip: str) -> None:
        """For a test that cannot pass here. One that fails for a known cause is better mended."""
        if how_to_skip and not self._has_a_cause:
            first_line, newline, rest = str(self).partition("\n")
            self.args = (f"{first_line} To leave a test out, {how_to_skip}.{newline}{rest}",)


def as_mutagate_error(error: MutagateError | OSError) -> MutagateError:
    if isinstance(error, MutagateError):
        return error
    message = f"{error.strerror or error}. Check the path, its permissions and the free disk space."
    if error.filename:
        message = f"{error.filename}: {message}"
    return MutagateError(Code.OS_ERROR, message)


def explain(error: MutagateError | OSError) -> str:
    """The message with its code at the end of the first line. Further lines quote a tool's output."""
    error = as_mutagate_error(error)
    first_line, newline, rest = str(error).partition("\n")
    return f"{first_line} [{error.code}]{newline}{rest}"


def internal_error(error: Exception, log: object) -> MutagateError:
    message = f"a bug in mutagate ({type(error).__name__}). Please report it, with {log}."
    return MutagateError(Code.INTERNAL_ERROR, message)
