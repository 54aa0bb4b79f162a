"""What an engine saw the tests do on unmutated code."""

from msgspec import Struct

from mutagate.core.mutant import TestId, Visit

WHOLE_FILE = -1  # as the offset of a visit: the file was read as data


class Observed(Struct):
    """As much of it as the engine can tell."""

    visits: list[Visit] = []
    at_start: list[Visit] = []  # while the tests were collected, and so on behalf of any of them
    skipped: dict[str, str] = {}  # with the reason for each
    tests_that_ran: set[TestId] | None = None  # given only with the visits of the whole suite to all functions
