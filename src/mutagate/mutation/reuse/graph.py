"""Which units a test may run. It goes by names, and so finds too many rather than too few."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath

from mutagate.mutation.reuse.snapshot import FileState, Snapshot, file_of_unit, unit_id
from mutagate.source.units import HEADER, Unit

# Methods that the language or a library calls, with no mention of them in the port.
_CALLED_IMPLICITLY = re.compile(
    r"__\w+__|\W.*|(?i:(async)?(set_?up|tear_?down)).*|constructor|toString|toJSON|valueOf|then|next"
    r"|(Go|To)?String|Error|Format|Unwrap|Is|As|(Unm|M)arshal\w*|Read\w*|Write\w*|Close|Len|Less|Swap|Push|Pop|Scan"
    r"|Value|Set|Equals?|ServeHTTP|RoundTrip|GetHashCode|GetEnumerator|CompareTo|Dispose"
)
# What a test runner picks up by itself.
_HOOK_NAME = re.compile(r"TestMain|init|pytest_\w+|pytestmark|collect_ignore\w*|load_tests")


def base_name(test: str) -> str:
    """The name of a Python test without its parameters, which may differ from run to run."""
    return test.partition("[")[0] if "::" in test else test


class Graph:
    """The units of one snapshot, indexed by the names that lead to them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.units: dict[str, Unit] = {}
        self._snapshot = snapshot
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._methods_by_name: dict[str, list[str]] = defaultdict(list)
        self._methods_by_owner: dict[str, list[str]] = defaultdict(list)
        self._with_file: dict[str, list[str]] = defaultdict(list)  # reached with any unit of a file
        self._imports: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._mentioned: set[str] = set()
        self._declared: set[str] = set()
        self._hook_names: set[str] = set()
        self._roots: list[str] = []
        self._closures: dict[frozenset[str], frozenset[str]] = {}
        for file, state in snapshot.items():
            for key, unit in state.units.items():
                self._survey(unit_id(file, key), unit)
        for file, state in snapshot.items():
            self._index_file(file, state)

    @cached_property
    def shared(self) -> frozenset[str]:
        """What any test may depend on: data files, top-level statements, hooks, and all that these run."""
        running = [unit for unit in self._roots if self.units[unit].has_call]
        return self._closure(running).union(self._roots)

    def reached_from(self, seeds: Iterable[str]) -> frozenset[str]:
        key = frozenset(seeds)
        if key not in self._closures:
            self._closures[key] = self._closure(key)
        return self._closures[key]

    def units_of_test(self, test: str) -> list[str]:
        """The units that hold a test, by the name that its runner gives it. Empty if they cannot be found."""
        if self._test_calls:
            return [unit for unit in self._test_calls if self._fits(unit, test)]
        path, _, name = test.rpartition("::") if test.count("::") == 1 else test.partition("::")
        files = [file for file in self._snapshot if name and f"/{file}".endswith(f"/{path}")]
        words = re.findall(r"\w+", re.split(r"[\[(]", name or path)[0])
        units = [unit_id(file, HEADER) for file in files]
        if words and not any(self.units[unit].role == "test" for unit in units):
            definitions = self._by_name.get(words[-1], []) + self._methods_by_name.get(words[-1], [])
            if not definitions:
                return []
            units += [unit for unit in definitions if file_of_unit(unit) in files] or definitions
            for owner in words[:-1] if files else ():
                units += self._by_name.get(owner, [])
        return units

    @cached_property
    def _test_calls(self) -> list[str]:
        return [key for key, unit in self.units.items() if unit.group is not None]

    def _fits(self, key: str, test: str) -> bool:
        """Whether the titles of a call, and of the groups around it, are all in a test's full name."""
        unit = self.units[key]
        if unit.group is None:
            return True
        return (unit.title or "").strip() in test and self._fits(unit_id(file_of_unit(key), unit.group), test)

    def _survey(self, key: str, unit: Unit) -> None:
        self.units[key] = unit
        self._mentioned.update(set(unit.words).difference(unit.names if unit.role != "import" else ()))
        if unit.role == "declaration":
            self._declared.update(unit.names)
        if unit.role == "function" and not unit.owner and "autouse" in unit.words:
            self._hook_names.update(unit.names)

    def _index_file(self, file: str, state: FileState) -> None:
        has_tests = any(unit.role == "test" for unit in state.units.values())
        # A Go package's tests share one scope, and a script runs only if something starts it.
        is_on_its_own = (has_tests or self._is_script(file, state)) and not file.endswith((".go", ".cs"))
        for key, unit in state.units.items():
            if unit.role == "header" or (is_on_its_own and self._runs_unasked(unit, state)):
                self._with_file[file].append(unit_id(file, key))
            elif self._runs_unasked(unit, state):
                self._roots.append(unit_id(file, key))
            self._index_unit(file, key, is_local=has_tests or file.endswith(".go"))

    def _index_unit(self, file: str, key: str, *, is_local: bool) -> None:
        identifier = unit_id(file, key)
        unit = self.units[identifier]
        for name in unit.names:
            is_implicit = unit.role == "function" and bool(_CALLED_IMPLICITLY.fullmatch(name))
            if unit.role == "import" and is_local:
                self._imports[file, name].append(identifier)
            elif not unit.owner:
                self._by_name[name].append(identifier)
                if is_implicit and name.lower().startswith(("__", "setup", "teardown")):
                    self._with_file[file].append(identifier)
            else:
                self._methods_by_name[name].append(identifier)
                self._methods_by_owner[unit.owner].append(identifier)
                if is_implicit or (unit.role == "function" and name not in self._mentioned):
                    self._by_name[unit.owner].append(identifier)
        for registrar in self._declared.intersection(unit.registrars):
            self._by_name[registrar].append(identifier)

    def _runs_unasked(self, unit: Unit, state: FileState) -> bool:
        if unit.role == "statement" or (state.kind == "test" and "only" in unit.words and unit.group is not None):
            return True
        if unit.owner or unit.role == "test":
            return False
        if any(name in self._hook_names or _HOOK_NAME.fullmatch(name) for name in unit.names):
            return True
        # Nothing uses its value, so it is there for what the call does.
        is_variable = unit.role == "declaration" and not {"class", "type", "const", "export"}.intersection(unit.words)
        return is_variable and unit.has_call and bool(unit.names) and self._mentioned.isdisjoint(unit.names)

    def _is_script(self, file: str, state: FileState) -> bool:
        """Whether no other file names it, in an import or otherwise."""
        path = PurePosixPath(file)
        if state.kind != "source" or path.stem in ("__init__", "index"):
            return False
        return not self._mentioned.issuperset(re.findall(r"[^\W\d]\w*", path.stem))

    def _closure(self, seeds: Iterable[str]) -> frozenset[str]:
        reached: set[str] = set()
        words: set[str] = set()
        pending = [seed for seed in seeds if seed in self.units]
        while pending:
            key = pending.pop()
            if key in reached:
                continue
            reached.add(key)
            unit, file = self.units[key], file_of_unit(key)
            pending += self._with_file.get(file, ())
            if unit.group is not None:
                pending.append(unit_id(file, unit.group))
            for word in unit.words:
                pending += self._imports.get((file, word), ())
                if word not in words and (unit.role not in ("import", "header") or word in unit.names or "/" in word):
                    words.add(word)
                    pending += self._named_by(word, words)
        return frozenset(reached)

    def _named_by(self, word: str, words: set[str]) -> list[str]:
        """A method can run only once both its name and its type have been mentioned."""
        units = list(self._by_name.get(word, ()))
        for method in (*self._methods_by_name.get(word, ()), *self._methods_by_owner.get(word, ())):
            if self.units[method].owner in words and self.units[method].names[0] in words:
                units.append(method)
        return units
