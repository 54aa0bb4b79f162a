"""What differs between two snapshots, and which tests that may affect."""

from functools import cached_property

from mutagate.mutation.reuse.graph import Graph, base_name
from mutagate.mutation.reuse.snapshot import FileKind, FileState, Snapshot, file_of_unit, unit_id
from mutagate.source.units import HEADER

Reach = dict[str, set[str]]
"""For each test, the units that it was seen to run or to read."""


class Changes:
    """Each `cause` is the changed unit that is to blame, or None if there is none."""

    def __init__(self, old: Snapshot, new: Snapshot, reach: Reach) -> None:
        self._snapshots = (old, new)
        self._reach = reach
        units: set[str] = set()
        for file in old.keys() | new.keys():
            before, after = _digests(old.get(file)), _digests(new.get(file))
            units.update(unit_id(file, key) for key, _ in before.items() ^ after.items())
        self.units = frozenset(units - self._unread_documents(units))
        self.in_test_files = frozenset(unit for unit in self.units if self._kind_of(unit) != "source")

    @cached_property
    def graphs(self) -> tuple[Graph, Graph]:
        """The old and the new. A unit that was removed is in only one, and so is one that was added."""
        old, new = self._snapshots
        return Graph(old), Graph(new)

    @cached_property
    def shared(self) -> set[str]:
        """The changed units that any test may depend on."""
        if not self.units:
            return set()
        old, new = self.graphs
        return (old.shared | new.shared) & self.units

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
            causes |= graph.reached_from([*own, *self._reach.get(base_name(test), ())], among)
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
            for key, unit in graph.units.items():
                if unit.role == "test" and graph.reached_from([key], self.in_test_files):
                    edited.setdefault(key, set()).update(graph.reached_from([key]))
        return edited

    def _kind_of(self, unit: str) -> FileKind:
        old, new = self._snapshots
        file = file_of_unit(unit)
        return (new.get(file) or old[file]).kind

    def _unread_documents(self, units: set[str]) -> set[str]:
        documents = {unit for unit in units if self._kind_of(unit) == "document"}
        if not documents:
            return documents
        words: set[str] = set()
        for snapshot in self._snapshots:
            for state in snapshot.values():
                for code in state.units.values():
                    words.update(code.words)
        unread = documents.difference(*self._reach.values())
        return {unit for unit in unread if words.isdisjoint(self._names_of_document(file_of_unit(unit)))}

    def _names_of_document(self, file: str) -> list[str]:
        old, new = self._snapshots
        return (new.get(file) or old[file]).units[HEADER].names


def _digests(state: FileState | None) -> dict[str, str]:
    if state is None:
        return {}
    return {key: unit.digest for key, unit in state.units.items()}
