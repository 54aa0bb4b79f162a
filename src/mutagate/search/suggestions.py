"""From the differences that were found to a file of tests, each of which has been run."""

from collections import defaultdict
from typing import NamedTuple

from mutagate.search.caller import Caller, Test, TestFile
from mutagate.search.scripts import Script
from mutagate.search.search import SearchResult

_RUNS_ON_THE_ORIGINAL = 5


class Suggestion(NamedTuple):
    """A test, and the mutants that it is for."""

    test: Test
    results: list[SearchResult]


def suggestions_for(results: list[SearchResult]) -> list[Suggestion]:
    """One for each script. The wording of a message is not worth a test."""
    by_script: dict[Script, list[SearchResult]] = defaultdict(list)
    for result in results:
        if result.difference and not result.difference.fact.is_wording:
            by_script[result.difference.script].append(result)
    suggestions = []
    for script, killed in by_script.items():
        differences = [result.difference for result in killed if result.difference]
        facts = dict.fromkeys(fact for found in differences for fact in (found.error, found.assertion) if fact)
        suggestions.append(Suggestion(Test(script, list(facts)), killed))
    return suggestions


def proven(caller: Caller, suggestions: list[Suggestion]) -> list[Suggestion]:
    """Those that pass on the original every time, each with the mutants whose edit makes it fail."""
    suggestions = _passing(caller, suggestions)
    if not suggestions:
        return []
    file = file_of(caller, suggestions)
    kept = []
    for suggestion, name in zip(suggestions, file.names, strict=True):
        if killed := [result for result in suggestion.results if caller.fails_with(file, name, result.mutant)]:
            kept.append(suggestion._replace(results=killed))
    # A test may have passed only because of one that is now gone.
    return kept if len(kept) == len(suggestions) else _passing(caller, kept)


def file_of(caller: Caller, suggestions: list[Suggestion]) -> TestFile:
    return caller.test_file([suggestion.test for suggestion in suggestions])


def _passing(caller: Caller, suggestions: list[Suggestion]) -> list[Suggestion]:
    while suggestions:
        file = file_of(caller, suggestions)
        failing = caller.failing_tests(file, _RUNS_ON_THE_ORIGINAL)
        if not failing:
            break
        suggestions = [item for item, name in zip(suggestions, file.names, strict=True) if name not in failing]
    return suggestions
