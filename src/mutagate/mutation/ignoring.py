"""Which mutants a gate leaves out: by its own `ignore` rules, and by the built-in ones."""

import fnmatch
from functools import cache, lru_cache

from msgspec import structs

from mutagate.core.mutant import BY_RULE, Mutant, TestId
from mutagate.core.observation import Observed
from mutagate.core.rules import IgnoreRule
from mutagate.core.scope_names import scopes_named
from mutagate.project.globs import Globs
from mutagate.project.port import Port
from mutagate.project.selection import EarlierRuns
from mutagate.source.file import Source
from mutagate.triage.built_in_rules import BUILT_IN_RULES, BuiltInRule
from mutagate.triage.messages import message_around, wraps_an_error
from mutagate.triage.syntax import Site, Syntax


class IgnoreRules:
    """All the rules of a port's gate, or only the given ones."""

    def __init__(self, port: Port, rules: list[IgnoreRule] | None = None) -> None:
        self._port = port
        self._rules = port.gate.ignore if rules is None else rules
        self._built_in = [rule for rule in BUILT_IN_RULES if rules is None and port.gate.uses(rule.name, rule.kind)]
        self._syntax = lru_cache(maxsize=4)(Syntax)  # mutants come file by file, and trees are large
        self._file_fits = cache(self._is_named_file)
        self._named_scopes = cache(_named_scopes)

    def fitting(self, mutant: Mutant) -> list[IgnoreRule]:
        """Those of the gate's own rules."""
        return [rule for rule in self._rules if self._fits(rule, mutant)]

    def built_in_rule_for(self, mutant: Mutant) -> BuiltInRule | None:
        """Before edition 3, a rule holds only where the Go engine has marked the mutant, as it always has."""
        site = self._site(mutant) if self._built_in and self._port.gate.reads_noise_from_syntax else None
        for rule in self._built_in:
            is_marked = rule.name == mutant.marked_as and not (site and wraps_an_error(site))
            if is_marked or (site and mutant.rank is None and rule.fits(site)):
                return rule
        return None

    def ignored(self, mutant: Mutant) -> Mutant | None:
        """The mutant as a rule leaves it, if one does. A built-in rule takes no kill away."""
        if rules := self.fitting(mutant):
            return _untested(mutant, BY_RULE + rules[0].reason, "")
        if mutant.status not in ("killed", "invalid", "ignored") and (rule := self.built_in_rule_for(mutant)):
            return _untested(mutant, f"{rule.name}: {rule.reason}", rule.name)
        return None

    def is_no_longer_ignored(self, mutant: Mutant) -> bool:
        if mutant.rule:
            rule = self.built_in_rule_for(mutant)
            return rule is None or rule.name != mutant.rule
        return mutant.is_ignored_by_rule and not self.fitting(mutant)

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
        if rule.call and not _names_a_call(rule.call, [call.callee for call in self._site(mutant).calls()]):
            return False
        if rule.error_message:
            message = message_around(self._site(mutant))
            return message is not None and message.purpose == "error"
        return True

    def _site(self, mutant: Mutant) -> Site:
        return Site(mutant, self._syntax(self._port.checkout[mutant.file]))

    def _is_named_file(self, pattern: str, file: str) -> bool:
        return Globs([pattern.strip().replace("\\", "/").removeprefix("./")]).match_any(self._port.names(file))


def _untested(mutant: Mutant, detail: str, built_in_rule: str) -> Mutant:
    cleared = structs.replace(mutant, covered_by=(), killed_by=(), detected_in=None, check=None, tool_status=None)
    return structs.replace(cleared, status="ignored", detail=detail, rule=built_in_rule)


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
    for call in Site(first, Syntax(source)).calls()[:1]:
        candidates.append(IgnoreRule(reason=reason, call=call.callee, mutator=first.mutator))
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
