"""A gate's `ignore` rules: which mutants each leaves out."""

import fnmatch
from functools import cache

from msgspec import structs

from mutagate.core.mutant import BY_RULE, Mutant, TestId
from mutagate.core.observation import Observed
from mutagate.core.rules import IgnoreRule
from mutagate.core.scope_names import scopes_named
from mutagate.project.globs import Globs
from mutagate.project.port import Port
from mutagate.project.selection import EarlierRuns
from mutagate.source.file import Source
from mutagate.source.surroundings import Surroundings


class IgnoreRules:
    """The rules of a port's gate, or the given ones."""

    def __init__(self, port: Port, rules: list[IgnoreRule] | None = None) -> None:
        self._port = port
        self._rules = port.gate.ignore if rules is None else rules
        self._surroundings = cache(Surroundings)
        self._file_fits = cache(self._is_named_file)
        self._named_scopes = cache(_named_scopes)

    def fitting(self, mutant: Mutant) -> list[IgnoreRule]:
        return [rule for rule in self._rules if self._fits(rule, mutant)]

    def ignored(self, mutant: Mutant) -> Mutant | None:
        """The mutant as a rule leaves it, if one does."""
        rules = self.fitting(mutant)
        if not rules:
            return None
        untested = structs.replace(mutant, covered_by=(), killed_by=(), detected_in=None, check=None, tool_status=None)
        return structs.replace(untested, status="ignored", detail=BY_RULE + rules[0].reason)

    def applied(self, mutants: list[Mutant]) -> list[Mutant]:
        return [self.ignored(mutant) or mutant for mutant in mutants]

    def _fits(self, rule: IgnoreRule, mutant: Mutant) -> bool:
        if rule.mutator and not fnmatch.fnmatchcase(mutant.mutator.casefold(), rule.mutator.casefold()):
            return False
        if rule.file and not self._file_fits(rule.file, mutant.file):
            return False
        source = self._port.checkout[mutant.file]
        if rule.scope and source.scope_at(mutant.start) not in self._named_scopes(rule.scope, source):
            return False
        if rule.call and not _names_a_call(rule.call, self._surroundings(source).calls(mutant.start, mutant.end)):
            return False
        return not rule.error_message or self._surroundings(source).is_error_message(mutant.start, mutant.end)

    def _is_named_file(self, pattern: str, file: str) -> bool:
        return Globs([pattern.strip().replace("\\", "/").removeprefix("./")]).match_any(self._port.names(file))


class SkippingIgnored:
    """For an adapter that can test single mutants: the stored verdicts, and one for each mutant that is ignored."""

    def __init__(self, earlier: EarlierRuns, rules: IgnoreRules) -> None:
        self._earlier = earlier
        self._rules = rules

    def verdict_on(self, mutant: Mutant) -> Mutant | None:
        return self._earlier.verdict_on(mutant) or self._rules.ignored(mutant)

    def likely_killers(self, mutant: Mutant) -> list[TestId]:
        return self._earlier.likely_killers(mutant)

    def learn(self, observed: Observed) -> None:
        self._earlier.learn(observed)


def rule_for(port: Port, mutants: list[Mutant], reason: str) -> IgnoreRule:
    """The rule that describes best what a group of mutants has in common."""
    first = mutants[0]
    source = port.checkout[first.file]
    candidates = [IgnoreRule(reason=reason, error_message=True)]
    for call in Surroundings(source).calls(first.start, first.end)[:1]:
        candidates.append(IgnoreRule(reason=reason, call=call, mutator=first.mutator))
    in_file = IgnoreRule(reason=reason, file=port.entry_path(first.file), mutator=first.mutator)
    candidates += [structs.replace(in_file, scope=source.scope_at(first.start) or None), in_file]
    for rule in candidates:
        if all(map(IgnoreRules(port, [rule]).fitting, mutants)):
            return rule
    return IgnoreRule(reason=reason, mutator=first.mutator)


def _named_scopes(pattern: str, source: Source) -> set[str]:
    return scopes_named(pattern, source.scopes)


def _names_a_call(pattern: str, callees: list[str]) -> bool:
    """`execute` names `db.execute` too."""
    return any(fnmatch.fnmatchcase(f".{callee}", f"*.{pattern}") for callee in callees)
