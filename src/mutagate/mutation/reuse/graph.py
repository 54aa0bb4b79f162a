"""Which units a test may run. It goes by names, and so finds too many rather than too few."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import PurePosixPath

from mutagate.mutation.reuse.closure import Closures
from mutagate.mutation.reuse.snapshot import FileState, Snapshot, file_of_unit, unit_id
from mutagate.source.units import HEADER, Unit

# Methods that the language or a library calls, with no mention of them in the port.
_CALLED_IMPLICITLY = re.compile(
    r"__\w+__|\W.*|(?i:(async)?(set_?up|tear_?down)).*|constructor|toString|toJSON|valueOf|then|next"
    r"|(Go|To)?String|Error|Format|Unwrap|Is|As|Read\w*|Write\w*|Close|Len|Less|Swap|Push|Pop|Scan"
    r"|Value|Set|Equals?|ServeHTTP|RoundTrip|GetHashCode|GetEnumerator|CompareTo|Dispose"
)
# And those that a library calls only for code that mentions a serializer.
_SERIALIZING = re.compile(r"(Unm|M)arshal\w*|(New)?(En|De)code\w*|json|xml|yaml|toml|gob|JSONEq")
_ANY_SERIALIZER = "Marshal"
# What a test runner picks up by itself.
_HOOK_NAME = re.compile(r"TestMain|init|pytest_\w+|pytestmark|collect_ignore\w*|load_tests")
_GO_SUBTEST = re.compile(r"^((?:\S+\.)?(?:Test|Fuzz)\w*)/\S*$")


def base_name(test: str) -> str:
    """The name of a Python test without its parameters, which may differ from run to run."""
    return test.partition("[")[0] if "::" in test else _GO_SUBTEST.sub(r"\1", test)


class Graph:
    """The units of one snapshot, indexed by the names that lead to them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.units: dict[str, Unit] = {}
        self._snapshot = snapshot = {file: state for file, state in snapshot.items() if state.kind != "other"}
        self._definitions: dict[str, list[str]] = defaultdict(list)  # every unit of a name
        self._by_name: dict[str, list[str]] = defaultdict(list)  # what a mention anywhere leads to
        self._by_local_name: dict[tuple[str, str], list[str]] = defaultdict(list)  # and a mention in one file
        self._with_file: dict[str, list[str]] = defaultdict(list)  # what is reached with any unit of a file
        self._methods: dict[str, tuple[str, str]] = {}  # one can run only if both its type and its name are mentioned
        self._mentioned: set[str] = set()
        self._declared: set[str] = set()
        self._hook_names: set[str] = set()
        self._roots: list[str] = []
        self._calls_in_group: dict[str, list[str]] = defaultdict(list)
        for file, state in snapshot.items():
            for key, unit in state.units.items():
                self._survey(unit_id(file, key), unit)
        for file, state in snapshot.items():
            self._index_file(file, state)
        self._closures = Closures(self._successors, self._methods)
        self._bits_of = cache(self._closures.bits_of)

    @cached_property
    def shared(self) -> set[str]:
        """What any test may depend on: top-level statements, hooks, and all that these run."""
        running = [unit for unit in self._roots if self.units[unit].has_call]
        return self.reached_from(running).union(self._roots)

    @cached_property
    def tests(self) -> set[str]:
        return {key for key, unit in self.units.items() if unit.role == "test"}

    @cached_property
    def tested(self) -> set[str]:
        """What any test may run."""
        return self.reached_from(self.tests) | self.shared

    def named_by(self, unit: str) -> set[str]:
        """The units whose names it mentions."""
        return {other for word in self.units[unit].words for other in self._definitions.get(word, ())}

    def reached_from(self, seeds: Iterable[str], among: frozenset[str] | None = None) -> set[str]:
        reached = self._closures.reached_from(seeds)
        if among is not None:
            reached &= self._bits_of(among)
        return {node for node in self._closures.nodes_of(reached) if node in self.units}

    def units_of_test(self, test: str) -> list[str]:
        """The units that hold a test, by the name that its runner gives it. Empty if they cannot be found."""
        if self._calls_in_group:
            return self._calls_named(test, self._calls_in_group[HEADER])
        path, separator, name = base_name(test).partition("::")
        files = [file for file in self._snapshot if separator and f"/{file}".endswith(f"/{path}")]
        units = [unit_id(file, HEADER) for file in files]
        if any(self.units[unit].role == "test" for unit in units):  # a document with doctests
            return units
        *owners, function = re.findall(r"\w+", re.split(r"[\[(]", name or path)[0]) or [""]
        definitions = self._definitions.get(function)
        if not definitions:
            return []
        for word in (function, *(owners if files else ())):
            definitions = self._definitions.get(word, [])
            units += [unit for unit in definitions if file_of_unit(unit) in files] or definitions
        return units

    def _calls_named(self, test: str, calls: list[str]) -> list[str]:
        """The tests whose titles, and those of the groups around them, are all in a test's full name."""
        fitting = []
        for call in calls:
            if (self.units[call].title or "").strip() not in test:
                continue
            if call in self._calls_in_group:
                fitting += self._calls_named(test, self._calls_in_group[call]) or [call]
            else:
                fitting.append(call)
        return fitting

    def _survey(self, key: str, unit: Unit) -> None:
        self.units[key] = unit
        self._mentioned.update(set(unit.words).difference(unit.names if unit.role != "import" else ()))
        for name in unit.names if unit.role != "import" else ():
            self._definitions[name].append(key)
        if unit.group is not None:
            self._calls_in_group[unit.group and unit_id(file_of_unit(key), unit.group)].append(key)
        if unit.role == "declaration":
            self._declared.update(unit.names)
        if unit.role == "function" and not unit.owner and "autouse" in unit.words:
            self._hook_names.update(unit.names)

    def _index_file(self, file: str, state: FileState) -> None:
        has_tests = any(unit.role == "test" for unit in state.units.values())
        shares_a_scope = file.endswith((".go", ".cs", ".java"))  # with the other files of its package
        is_imported = self._is_imported(file) and not re.search(r"\.(test|spec)\.", file)
        is_on_its_own = (has_tests or (state.kind == "source" and not is_imported)) and not shares_a_scope
        for key, unit in state.units.items():
            identifier = unit_id(file, key)
            runs_unasked = self._runs_unasked(unit, state)
            if unit.role == "header" or (is_on_its_own and runs_unasked):
                self._with_file[file].append(identifier)
            elif runs_unasked:
                self._roots.append(identifier)
            if unit.role == "import":
                is_local = has_tests or shares_a_scope or self._definitions.keys().isdisjoint(unit.words)
            else:
                is_local = has_tests and not shares_a_scope and not is_imported
            self._index_unit(identifier, unit, is_local=is_local and not file.endswith(("conftest.py", "__init__.py")))

    def _index_unit(self, identifier: str, unit: Unit, *, is_local: bool) -> None:
        file = file_of_unit(identifier)
        is_helper = self._snapshot[file].kind == "test"  # a library may call any method of a test's own type

        def reach_by(name: str) -> None:
            (self._by_local_name[file, name] if is_local else self._by_name[name]).append(identifier)

        for name in unit.names:
            is_implicit = unit.role == "function" and bool(_CALLED_IMPLICITLY.fullmatch(name))
            if not unit.owner:
                reach_by(name)
                if is_implicit and name.lower().startswith(("__", "setup", "teardown")):
                    self._with_file[file].append(identifier)
            elif re.fullmatch(r"(Unm|M)arshal\w+", name):
                self._methods[identifier] = (unit.owner, _ANY_SERIALIZER)
            elif is_implicit or (unit.role == "function" and (is_helper or name not in self._mentioned)):
                reach_by(unit.owner)
            else:
                self._methods[identifier] = (unit.owner, name)
        for registrar in self._declared.intersection(unit.registrars):
            reach_by(registrar)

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

    def _is_imported(self, file: str) -> bool:
        """Whether any code names it. One that none does is a script, which runs only if something starts it."""
        stem = PurePosixPath(file).stem
        return stem in ("__init__", "index") or self._mentioned.issuperset(re.findall(r"[^\W\d]\w*", stem))

    def _successors(self, node: str) -> list[str]:
        """A node is a unit or a word."""
        unit = self.units.get(node)
        if unit is None:
            return self._by_name.get(node, [])
        file = file_of_unit(node)
        successors = list(self._with_file.get(file, ()))
        if unit.group is not None:
            successors.append(unit_id(file, unit.group))
        for word in unit.words:
            successors += self._by_local_name.get((file, word), ())
            is_origin_of_import = unit.role in ("import", "header") and word not in unit.names and "/" not in word
            if (word in self._by_name or word in self._definitions) and not is_origin_of_import:
                successors.append(word)
            if _SERIALIZING.fullmatch(word) and not is_origin_of_import:
                successors.append(_ANY_SERIALIZER)
        return successors
