"""What differs between two snapshots, and which tests that may affect. The store and `--since` both ask here."""

from collections.abc import Callable
from functools import cached_property

from mutagate.adapters import tool_of
from mutagate.mutation.reuse.evidence import Evidence, Relevance
from mutagate.mutation.reuse.graph import Graph, base_name
from mutagate.mutation.reuse.snapshot import FileKind, FileState, Snapshot, file_of_unit, unit_id
from mutagate.project.port import Port
from mutagate.source.units import Role


class Changes:
    """Each `cause` is the changed unit that is to blame, or None if there is none."""

    def __init__(
        self, old: Snapshot, new: Snapshot, evidence: Evidence, matters: Callable[[str], bool], *, sees_helpers: bool
    ) -> None:
        """`matters` is asked about files that are not code. `sees_helpers`: we can tell which tests use a helper."""
        self._snapshots = (old, new)
        self._evidence = evidence
        self._sees_helpers = sees_helpers
        self.files = sorted(
            file for file in old.keys() | new.keys() if _digest(old.get(file)) != _digest(new.get(file))
        )
        units: set[str] = set()
        for file in self.files:
            if self._kind_of(file) != "other" or matters(file):
                before, after = _unit_digests(old.get(file)), _unit_digests(new.get(file))
                units.update(unit_id(file, key) for key, _ in before.items() ^ after.items())
        self.units = frozenset(units)
        self.in_test_files = frozenset(unit for unit in units if self._kind_of(file_of_unit(unit)) != "source")

    @classmethod
    def of(cls, port: Port, old: Snapshot, new: Snapshot, evidence: Evidence) -> "Changes":
        sees_helpers = tool_of(port).abilities(port.gate).uses_lab
        return cls(old, new, evidence, Relevance(port, evidence, old, new).matters, sees_helpers=sees_helpers)

    @cached_property
    def graphs(self) -> tuple[Graph, Graph]:
        """The old and the new. A unit that was removed is in only one, and so is one that was added."""
        old, new = self._snapshots
        return Graph(old), Graph(new)

    @property
    def shared(self) -> set[str]:
        """The changed units that any test may depend on."""
        return self._shared_by_names | (self._evidence.at_start & self.units)

    @cached_property
    def in_declarations(self) -> set[str]:
        """The changed units of the sources that are not functions: types, constants and imports."""
        declarations = {unit for unit in self.units - self.in_test_files if self._role_of(unit) != "function"}
        return {unit for unit in declarations if not self._is_unread_version(unit)}

    def cause_for_test(self, test: str, among: frozenset[str] | None = None) -> str | None:
        """A test that cannot be found in the code may depend on anything."""
        among = self.units if among is None else among
        if not among:
            return None
        causes = set()
        for graph in self.graphs:
            own = graph.units_of_test(test)
            if not own:
                return min(among)
            causes |= graph.reached_from([*own, *self._evidence.reach.get(base_name(test), ())], among)
        return min(causes, default=None)

    def cause_for_unit(self, unit: str) -> str | None:
        """Whether a unit may compile differently, or run other code."""
        old, new = self.graphs
        return min(old.reached_from([unit], self.units) | new.reached_from([unit], self.units), default=None)

    @cached_property
    def edited_tests(self) -> dict[str, set[str]]:
        """The tests that are new, gone or changed, or whose helpers are. With each, what it may run or have run."""
        edited: dict[str, set[str]] = {}
        for graph in self.graphs if self.in_test_files else ():
            for test in graph.tests:
                if graph.reached_from([test], self.in_test_files):
                    edited.setdefault(test, set()).update(graph.reached_from([test]))
        for name, units in self._evidence.reach.items():
            if not units.isdisjoint(self.in_test_files):
                for test in filter(self.graphs[0].tests.__contains__, self.graphs[0].units_of_test(name)):
                    edited.setdefault(test, set()).update(units)
        return edited

    @cached_property
    def _shared_by_names(self) -> set[str]:
        shared = {unit for unit in self.units if self._kind_of(file_of_unit(unit)) == "other"}
        if shared == self.units:
            return shared
        old, new = self.graphs
        return shared | ((old.shared | new.shared) & self.units) | set(filter(self._has_unknown_users, self.units))

    def _has_unknown_users(self, unit: str) -> bool:
        """Code that no test is known to use may be found by a computed name, by reflection or in a registry."""
        old = self.graphs[0]
        if unit not in old.units or old.units[unit].role not in ("function", "declaration"):
            return False
        is_function = old.units[unit].role == "function"
        if unit in self.in_test_files:
            if not self._sees_helpers:
                return True
            return not (is_function and self._evidence.is_traced) and unit not in old.tested
        if is_function or self._is_unread_version(unit):
            return False
        return bool(old.units[unit].names) and unit not in old.tested

    def _is_unread_version(self, unit: str) -> bool:
        """Every release changes `__version__`, and whatever reads it does so by that name."""
        for graph in self.graphs:
            code = graph.units.get(unit)
            if code is None or list(code.names) != ["__version__"] or unit in graph.tested:
                return False
        return True

    def _role_of(self, unit: str) -> Role:
        old, new = self.graphs
        return (new.units.get(unit) or old.units[unit]).role

    def _kind_of(self, file: str) -> FileKind:
        old, new = self._snapshots
        return (new.get(file) or old[file]).kind


def _digest(state: FileState | None) -> str | None:
    return state.digest if state else None


def _unit_digests(state: FileState | None) -> dict[str, str]:
    if state is None:
        return {}
    return {key: unit.digest for key, unit in state.units.items()}
