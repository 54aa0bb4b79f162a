"""Looking among generated inputs for one that two drivers answer differently."""

import contextlib
import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from mutagate.parity import json_checks
from mutagate.parity.config import ScenarioFile, cases_path, load_cases
from mutagate.parity.driver import Driver, DriverError, Session
from mutagate.parity.generation import Corpus
from mutagate.parity.shrinking import shrunk
from mutagate.system import files


class Disagreement(NamedTuple):
    """An input, with what the reference and the other driver decide for it."""

    input: Any
    expected: Any
    actual: Any
    crash: str | None = None  # why the other driver gave no decision


class Search(NamedTuple):
    """What a search came to."""

    disagreement: Disagreement | None
    tried: int  # the inputs that the reference could decide


class _Decider(contextlib.ExitStack):
    """A driver that is started again after an input has ended it."""

    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self._driver = driver
        self._session: Session | None = None

    def decide(self, value: Any) -> Any:
        if self._session is None:
            self._session = self.enter_context(self._driver.started())
        try:
            return self._session.ask({"op": "decide", "input": value})
        except DriverError:
            self.stop()
            raise

    def stop(self) -> None:
        self.close()
        self._session = None


class Comparison(contextlib.ExitStack):
    """Two drivers that are asked the same. An input that the reference cannot decide is outside their contract."""

    def __init__(self, reference: Driver, other: Driver, corpus: Corpus, volatile: list[str]) -> None:
        super().__init__()
        self._reference = self.enter_context(_Decider(reference))
        self._other = self.enter_context(_Decider(other))
        self._corpus = corpus
        self._volatile = volatile
        self._decided = 0

    def search(self, inputs: Iterable[Any], seconds: float) -> Search:
        """The first disagreement that comes again in fresh processes, shrunk."""
        deadline = time.monotonic() + seconds
        self._decided = 0
        for value in inputs:
            found = self._disagreement(value)
            tried = self._decided
            if found and self._comes_again(found):
                return Search(self._shrunk(found), tried)
            if time.monotonic() > deadline:
                break
        return Search(None, self._decided)

    def _shrunk(self, found: Disagreement) -> Disagreement:
        def still_shows_it(value: Any) -> bool:
            smaller = self._disagreement(value)
            return smaller is not None and bool(smaller.crash) == bool(found.crash)

        smallest = self._disagreement(shrunk(found.input, still_shows_it, self._corpus))
        return smallest if smallest and self._comes_again(smallest) else found

    def _comes_again(self, found: Disagreement) -> bool:
        """A hang may be the machine's fault, and a decision may depend on the inputs before it, or on the clock."""
        self._reference.stop()
        self._other.stop()
        again = self._disagreement(found.input)
        return again is not None and not self._differ(found.expected, again.expected)

    def _disagreement(self, value: Any) -> Disagreement | None:
        try:
            expected = self._reference.decide(value)
        except DriverError:
            return None
        self._decided += 1
        try:
            actual = self._other.decide(value)
        except DriverError as error:
            return Disagreement(value, expected, None, str(error))
        return Disagreement(value, expected, actual) if self._differ(expected, actual) else None

    def _differ(self, one: Any, other: Any) -> bool:
        return any(json_checks.differences(one, other, "", self._volatile))


def add_to_corpus(root: Path, file: ScenarioFile, found: Disagreement) -> None:
    if any(json_checks.equal(case.input, found.input) for case in load_cases(root, file)):
        return
    path = cases_path(root, file)
    data = files.read_bytes(path, files.MAX_REPORT_BYTES)
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    case = json.dumps({"input": found.input, "decision": found.expected}, separators=(",", ":"))
    files.write_atomically(path, data.rstrip(b"\r\n") + newline + case.encode() + newline)
