"""Naming tests and subtests to a test binary, and reading their names in its output."""

import re
from collections.abc import Iterable

from mutagate.core.mutant import TestId

_TEST_NAME = re.compile(r"^(?:Test|Example|Fuzz)\w*$", re.MULTILINE)
_FAILED = re.compile(r"--- FAIL: (\w+)(?:/(\S+))? \(")
_SKIPPED = re.compile(r"(?:^ +\S+\.go:\d+: (.*)\n)?^--- SKIP: (\w+) \(", re.MULTILINE)
_PASSED_SUBTEST = re.compile(r"^    --- PASS: \w+/(\S+) \(", re.MULTILINE)  # those of a subtest stand further in


def run_pattern(tests: Iterable[TestId], users_subtests: str) -> str:
    """For -test.run. `users_subtests` is the part of the user's own pattern from its first slash."""
    tests = list(tests)
    names = [test.name for test in tests if not test.case]
    alternatives = [f"^({'|'.join(names)})${users_subtests}"] if names else []
    for test in tests:
        if test.case:
            alternatives.append("/".join(f"^{re.escape(part)}$" for part in (test.name, *test.case.split("/"))))
    return "|".join(alternatives) or "^$"


def listed_tests(package: str, output: str) -> list[TestId]:
    return [TestId(package, name) for name in dict.fromkeys(_TEST_NAME.findall(output))]


def failed_tests(package: str, output: str) -> list[TestId]:
    """A test comes before its subtests."""
    return [TestId(package, name, case) for name, case in dict.fromkeys(_FAILED.findall(output))]


def passed_subtests(test: TestId, verbose_output: str) -> list[TestId]:
    return [TestId(test.suite, test.name, case) for case in _PASSED_SUBTEST.findall(verbose_output)]


def skipped_tests(package: str, verbose_output: str) -> dict[TestId, str]:
    """The last line that a test logged is its reason."""
    return {TestId(package, name): why or "no reason is given" for why, name in _SKIPPED.findall(verbose_output)}


def go_name(test: TestId) -> str:
    return f"{test.name}/{test.case}" if test.case else test.name
