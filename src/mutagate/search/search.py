"""The search for one mutant after another. What is learnt of the unmutated code serves them all."""

import itertools
import random
from collections.abc import Iterable
from typing import NamedTuple

from mutagate.core.mutant import Mutant
from mutagate.inputs.examples import Examples
from mutagate.inputs.literals import Literals, literals_in, literals_near
from mutagate.search.building import Builder, CannotBuild
from mutagate.search.caller import Caller, CannotCall, Location, Outcome, RunScripts
from mutagate.search.differences import Difference, difference_between
from mutagate.search.minimizing import minimized
from mutagate.search.scripts import Function, Script, size_of
from mutagate.search.seeds import seeds_from
from mutagate.search.variation import Variations, examples_in
from mutagate.source.checkout import Checkout
from mutagate.source.file import Source

_BATCH = 200
_MOST_PARENTS = 60
_BUILT_CALLS = 40
_WORK_FOR_A_CALL = 500  # a slower call counts as several
_MOST_STOPS = 2


class SearchOptions(NamedTuple):
    """How far to search."""

    calls: int = 1000  # for each mutant
    seed: int = 0
    only_public: bool = False
    recording_seconds: float = 120


class SearchResult(NamedTuple):
    """What the search made of one mutant."""

    mutant: Mutant
    calls: int
    difference: Difference | None = None
    obstacle: str = ""  # why no call came near it


class Search:
    """Keeps the scripts that reach something new, and those that have killed a mutant."""

    def __init__(self, caller: Caller, checkout: Checkout, options: SearchOptions) -> None:
        self.caller = caller
        self.options = options
        self._checkout = checkout
        seeds = seeds_from(caller.recorded, caller.functions)
        self.builder = Builder(caller.functions, caller.recorded, seeds)
        self.known: dict[Script, Outcome] = {}
        self.killers: list[Script] = []
        for start in range(0, len(seeds), _BATCH):
            self.known.update(self.usable(seeds[start : start + _BATCH]))

    def result_for(self, mutant: Mutant) -> SearchResult:
        try:
            with self.caller.mutated(mutant) as run_mutated:
                result = _MutantSearch(self, mutant, self._checkout[mutant.file], run_mutated).run()
        except CannotCall as error:
            return SearchResult(mutant, 0, obstacle=str(error))
        found = result.difference
        if found and not found.fact.is_wording and found.script not in self.killers:
            self.killers.append(found.script)
        return result

    def usable(self, scripts: Iterable[Script]) -> dict[Script, Outcome]:
        """Those that the unmutated code gives a meaning to, with what it does."""
        scripts = [script for script in scripts if self._is_allowed(script)]
        outcomes = {script: self.known[script] for script in scripts if script in self.known}
        new = [script for script in dict.fromkeys(scripts) if script not in outcomes]
        for script, outcome in zip(new, self.caller.run_original(new) if new else [], strict=True):
            if outcome.is_unsafe:
                self.builder.unsafe[script[-1].function] = outcome.problem
            elif not outcome.problem:
                outcomes[script] = outcome
        return outcomes

    def is_public(self, script: Script) -> bool:
        return all(self.caller.functions[call.function].is_public for call in script)

    def _is_allowed(self, script: Script) -> bool:
        if any(call.function in self.builder.unsafe for call in script):
            return False
        return not self.options.only_public or self.is_public(script)


class _MutantSearch:
    """First the scripts that are known, and then rounds of variations of those that come closest."""

    def __init__(self, search: Search, mutant: Mutant, source: Source, run_mutated: RunScripts) -> None:
        self._search = search
        self._mutant = mutant
        self._source = source
        self._run_mutated = run_mutated
        self._location: Location = search.caller.location(mutant)
        self._chance = random.Random(search.options.seed)
        self._close: dict[Script, Outcome] = {}
        self._paths: set[frozenset[int]] = set()
        self._best: Difference | None = None
        self._calls = self._spent = self._stops = 0
        self._obstacle = "no call that the tests make reaches it"

    def run(self) -> SearchResult:
        search = self._search
        self._try(search.usable(search.killers))
        if self._is_done():
            return SearchResult(self._mutant, self._calls, self._best)
        known = {script: outcome for script, outcome in search.known.items() if self._is_close(outcome)}
        self._add_close(known | search.usable(self._built_calls()), all_of_them=True)
        if not self._close:
            return SearchResult(self._mutant, self._calls, obstacle=self._obstacle)
        parents = self._parents()
        self._try({script: self._close[script] for script in self._most_promising(_BATCH)})
        examples = examples_in([*parents, *self._close])
        self._vary(parents, examples)
        found = self._best and self._smallest(self._best, examples)
        has_reached = any(map(self._reaches, self._close.values()))
        return SearchResult(self._mutant, self._calls, found, "" if has_reached else "no call reached its line")

    def _vary(self, parents: list[Script], examples: Examples) -> None:
        variations = Variations(self._search.builder, examples, self._literals(), self._search.options.seed)
        systematic = variations.systematic(parents[:5])
        while not self._is_done() and self._spent < self._search.options.calls:
            scripts = list(itertools.islice(systematic, _BATCH // 3))
            scripts += [variations.varied(self._chance.choice(parents)) for _ in range(_BATCH - len(scripts))]
            outcomes = self._search.usable(scripts)
            self._spent += max(len(scripts), sum(outcome.work for outcome in outcomes.values()) // _WORK_FOR_A_CALL)
            self._try(outcomes)
            self._add_close(outcomes, all_of_them=False)
            parents = self._parents()

    def _is_done(self) -> bool:
        """A private function or a message will do only if nothing better is found."""
        return self._stops >= _MOST_STOPS or (self._best is not None and self._rank(self._best)[:2] == (False, False))

    def _rank(self, found: Difference) -> tuple[bool, bool, int]:
        return found.fact.is_wording, not self._search.is_public(found.script), size_of(found.script)

    def _try(self, outcomes: dict[Script, Outcome]) -> None:
        for found in sorted(self._differences(outcomes), key=self._rank)[:3]:
            if (self._best is None or self._rank(found) < self._rank(self._best)) and self._comes_again(found):
                self._best = found

    def _differences(self, outcomes: dict[Script, Outcome]) -> list[Difference]:
        scripts = [script for script, outcome in outcomes.items() if self._reaches(outcome)]
        if not scripts:
            return []
        self._calls += len(scripts)
        mutated = self._run_mutated(scripts)
        self._stops += any(outcome.is_stopped for outcome in mutated)
        return list(filter(None, map(difference_between, scripts, map(outcomes.__getitem__, scripts), mutated)))

    def _comes_again(self, found: Difference) -> bool:
        """Alone in fresh processes, where the original also has to agree with itself."""
        for _ in range(2):
            [original], [mutated] = self._search.caller.run_original([found.script]), self._run_mutated([found.script])
            again = difference_between(found.script, original, mutated)
            if again is None or (again.fact, again.assertion) != (found.fact, found.assertion):
                return False
        return True

    def _smallest(self, found: Difference, examples: Examples) -> Difference:
        def differences_among(scripts: list[Script]) -> list[Difference]:
            return self._differences(self._search.usable(scripts))

        smallest = minimized(found, differences_among, self._search.caller.functions, examples)
        return smallest if smallest is found or self._comes_again(smallest) else found

    def _reaches(self, outcome: Outcome) -> bool:
        if self._location.own:
            return not outcome.reached.isdisjoint(self._location.own)
        return self._is_close(outcome)

    def _is_close(self, outcome: Outcome) -> bool:
        return not self._location.around or not outcome.reached.isdisjoint(self._location.around)

    def _path_of(self, outcome: Outcome) -> frozenset[int]:
        return outcome.reached & self._location.around if self._location.around else outcome.reached

    def _add_close(self, outcomes: dict[Script, Outcome], *, all_of_them: bool) -> None:
        for script, outcome in outcomes.items():
            is_new = self._path_of(outcome) not in self._paths
            if self._is_close(outcome) and (is_new or all_of_them):
                self._paths.add(self._path_of(outcome))
                self._close[script] = self._search.known[script] = outcome

    def _most_promising(self, count: int) -> list[Script]:
        """Those that reach the mutant, and of those one for each path and each function before a second."""
        seen: dict[object, int] = {}
        ranks = {}
        for script in sorted(self._close, key=lambda script: (not self._search.is_public(script), size_of(script))):
            outcome = self._close[script]
            kind = script[-1].function, self._path_of(outcome)
            seen[kind] = seen.get(kind, 0) + 1
            ranks[script] = not self._reaches(outcome), seen[kind]
        return sorted(ranks, key=ranks.__getitem__)[:count]

    def _parents(self) -> list[Script]:
        parents = self._most_promising(_MOST_PARENTS)
        reaching = [script for script in parents if self._reaches(self._close[script])]
        return reaching * (1 + 2 * len(parents) // len(reaching)) + parents if reaching else parents

    def _built_calls(self) -> list[Script]:
        """Of the mutant's own function, and of the public ones that name it. This reaches what no test calls."""
        scripts = []
        for function in self._functions_to_call():
            for _ in range(_BUILT_CALLS):
                try:
                    scripts.append(self._search.builder.with_call((), function, self._chance))
                except CannotBuild as reason:
                    self._obstacle = f"{function.name} cannot be called: {reason}"
            if scripts and scripts[-1][-1].function == function.key:
                self._obstacle = "no call that could be built reaches it"
        return scripts

    def _functions_to_call(self) -> list[Function]:
        source = self._source
        scope = source.scope_at(self._mutant.start)
        name = scope.rpartition(".")[2]
        own, others = [], []
        for function in self._search.caller.functions.values():
            if function.file != source.file:
                continue
            its_scope = source.scope_at(
                source.line_starts[function.line - 1] + _indent(source.lines[function.line - 1])
            )
            if its_scope and f"{scope}.".startswith(f"{its_scope}."):
                own.append(function)
            elif function.is_public and name in _code_of(source, its_scope):
                others.append(function)
        return [*others[:10], *own]

    def _literals(self) -> list[Literals]:
        """The nearest come last."""
        source = self._source
        in_function = literals_in(_code_of(source, source.scope_at(self._mutant.start)))
        return [literals_in(source.code), in_function, literals_near(source, self._mutant)]


def _code_of(source: Source, scope: str) -> str:
    return "\n".join(source.code[region.start : region.end] for region in source.scopes.get(scope, []))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
