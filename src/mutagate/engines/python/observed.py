"""What a trace says about the code that each test depends on."""

from collections import defaultdict
from collections.abc import Iterable

from mutagate.core.mutant import Visit
from mutagate.core.observation import WHOLE_FILE, Observed
from mutagate.engines.python.node_ids import parse_node_id
from mutagate.engines.python.trace import Observation, Trace
from mutagate.source.checkout import Checkout


def observed_in(trace: Trace, checkout: Checkout, *, is_whole: bool) -> Observed:
    """`is_whole`: the trace is of all the tests."""
    observed = Observed(
        visits=_visits(((test.id, test.seen) for test in trace.tests), checkout),
        at_start=_visits([("", trace.start), ("", trace.end)], checkout),
        skipped={test.id: test.skipped for test in trace.tests if test.skipped},
    )
    if is_whole:
        observed.tests_that_ran = {parse_node_id(test.id) for test in trace.tests if not test.skipped}
    return observed


def _visits(observations: Iterable[tuple[str, Observation]], checkout: Checkout) -> list[Visit]:
    tests_by_place: dict[tuple[str, int], dict[str, None]] = defaultdict(dict)
    for test, seen in observations:
        function = test.partition("[")[0]
        for file in seen.read:
            tests_by_place[file, WHOLE_FILE][function] = None
        for file, lines in seen.functions.items():
            for line in filter(None, lines):
                tests_by_place[file, line][function] = None
    visits = []
    for (file, line), tests in tests_by_place.items():
        if line == WHOLE_FILE:
            visits.append(Visit(file, WHOLE_FILE, tuple(tests)))
        elif (source := checkout.find(file)) and line <= len(source.lines):
            end_of_code = source.line_starts[line - 1] + len(source.lines[line - 1].rstrip())
            visits.append(Visit(file, end_of_code - 1, tuple(tests)))
    return visits
