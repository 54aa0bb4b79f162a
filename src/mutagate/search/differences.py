"""Comparing what a script does with and without a mutant."""

from typing import NamedTuple

from mutagate.search.caller import ERROR, Fact, Outcome
from mutagate.search.scripts import Script


class Difference(NamedTuple):
    """A script, and the first fact about it that the mutant changes."""

    script: Script
    fact: Fact
    assertion: Fact  # that fact, unless it only says that there is no error
    original: str  # these two for people
    mutated: str
    error: Fact | None = None  # the error that ends the original's call, which a test has to expect


def difference_between(script: Script, original: Outcome, mutated: Outcome) -> Difference | None:
    """A change to wording is given only if nothing else differs. A mutant that was stopped shows nothing."""
    if original.problem or mutated.is_stopped or mutated.is_unsafe:
        return None
    theirs = {fact.probe: fact for fact in mutated.facts}
    changed = [fact for fact in original.facts if _compared(theirs.get(fact.probe)) != _compared(fact)]
    assertable = [fact for fact in original.facts if not fact.is_wording and (fact.value or fact.probe != ERROR)]
    if not changed or not assertable:
        return None
    fact = min(changed, key=lambda fact: fact.is_wording)
    assertion = fact if fact in assertable else assertable[0]
    shown = fact if fact.is_wording else assertion
    error = theirs.get(ERROR)
    instead = (
        error if error and error.value and not fact.is_wording and fact.probe == ERROR else theirs.get(shown.probe)
    )
    own_error = next((fact for fact in original.facts if fact.probe == ERROR and fact.value), None)
    mutated_words = _in_words(instead) if instead else "fails earlier"
    return Difference(script, fact, assertion, _in_words(shown), mutated_words, own_error)


def _compared(fact: Fact | None) -> str | None:
    return (fact.compared or fact.value) if fact else None


def _in_words(fact: Fact) -> str:
    if fact.probe == ERROR:
        return f"fails with {fact.value}" if fact.value else "gives no error"
    return f"{fact.probe} is {fact.value}"
