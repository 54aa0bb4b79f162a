"""How a run of .NET tests ended. A test's message may say anything, so the console decides as little as it can."""

import re
from pathlib import Path

from mutagate.core.mutant import TestId
from mutagate.engines.by_edit.launcher import TestRun
from mutagate.engines.by_edit.suite_output import failed_tests
from mutagate.system.errors import Code
from mutagate.system.process.runner import Outcome
from mutagate.system.xml_files import read_xml

_NO_TESTS_EXIT_CODE = 8  # of Microsoft.Testing.Platform
_XUNIT_RAN_NO_TEST = re.compile(r"TEST EXECUTION SUMMARY ===\s+\S+ +Total: 0\s*$")  # its own runner then exits with 0


def vstest_ending(outcome: Outcome, trx: Path) -> TestRun:
    """VSTest exits with 1 for a failure, for a crash and for no tests. A crash is a failure that names no test."""
    if outcome.stopped:
        return TestRun(outcome.stopped, outcome)
    if not trx.is_file():  # it did not get as far as the tests
        return TestRun("missing", outcome)
    report = read_xml(trx, Code.INVALID_REPORT, "Run the gate again.")
    results = report.findall(".//{*}UnitTestResult")
    failed = tuple(TestId("", item.get("testName", "")) for item in results if item.get("outcome") == "Failed")
    has_crashed = outcome.exit_code != 0 and report.find(".//{*}RunInfo[@outcome='Error']") is not None
    if failed or has_crashed:
        return TestRun("failed", outcome, failed)
    if not any(item.get("outcome") == "Passed" for item in results):
        return TestRun("missing", outcome)
    return TestRun("failed" if outcome.exit_code else "passed", outcome)


def program_ending(outcome: Outcome) -> TestRun:
    if outcome.stopped:
        return TestRun(outcome.stopped, outcome)
    if outcome.exit_code == _NO_TESTS_EXIT_CODE or (
        not outcome.exit_code and _XUNIT_RAN_NO_TEST.search(outcome.output)
    ):
        return TestRun("missing", outcome)
    if outcome.exit_code == 0:
        return TestRun("passed", outcome)
    return TestRun("failed", outcome, tuple(TestId("", name) for name in failed_tests(outcome)))
