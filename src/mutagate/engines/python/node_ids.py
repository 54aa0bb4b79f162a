"""pytest's names for tests."""

from functools import cache

from mutagate.core.mutant import TestId


@cache
def parse_node_id(node_id: str) -> TestId:
    file, _, rest = node_id.partition("::")
    name, bracket, parameters = rest.partition("[")
    return TestId(file, name, bracket + parameters)


def node_id(test: TestId) -> str:
    return f"{test.suite}::{test.name}{test.case}" if test.name else test.suite
