"""What our pytest plugin noted during a mutmut run."""

import json
from pathlib import Path
from typing import NamedTuple

from mutagate.system.errors import Code, MutagateError


class _Note(NamedTuple):
    """A failure in one pytest session."""

    mutant: str  # mutmut's name for the mutant, or for a phase of its run
    test: str | None  # None if pytest could not find the tests that it was given

    @property
    def function(self) -> str:
        """Empty for a session without a mutant."""
        return self.mutant.rpartition("__mutmut_")[0]


class PytestNotes:
    """The failures of all pytest sessions of a run, in order."""

    def __init__(self, path: Path) -> None:
        self._notes = []
        if path.exists():
            for line in path.read_text().splitlines():
                if line.endswith("]"):  # a session that was killed may have left half a line
                    self._notes.append(_Note(*json.loads(line)))

    def failed_unmutated(self) -> str | None:
        for note in self._notes:
            if note.test and note.mutant in ("", "stats"):
                return note.test
        return None

    def killers(self) -> dict[str, str]:
        """The first test that failed for each mutant."""
        killers: dict[str, str] = {}
        with_missing_tests = set()
        with_kills = set()
        for note in self._notes:
            if note.function and note.test:
                killers.setdefault(note.mutant, note.test)
                with_kills.add(note.function)
            elif note.function:
                with_missing_tests.add(note.function)
        # One mutant can change the ids of tests whose parameters it computes, and that is a fair kill.
        if unexplained := with_missing_tests - with_kills:
            raise MutagateError(
                Code.UNSOUND_TEST,
                f"pytest could not find the tests that mutmut chose for {min(unexplained)}, and mutmut would count "
                "that as a kill. Give parametrized tests ids that are the same in every run.",
            )
        return killers
