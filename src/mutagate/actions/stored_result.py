"""A gate's finished result, read back against the checkout. The commands that edit allowlists work on it."""

from collections.abc import Callable, Iterable
from functools import cached_property

from mutagate.allowlist.reader import read_allowlist
from mutagate.core.assessment import Assessment, MutantIndex
from mutagate.core.entry import Entry
from mutagate.core.identity import IdentifiedMutant
from mutagate.mutation.ignoring import IgnoreRules
from mutagate.mutation.port_sources import index_mutants
from mutagate.mutation.source_state import code_digest
from mutagate.project.port import Port
from mutagate.record.convert import RestoredMutants, restore_mutants
from mutagate.record.schema import GateRecord, MutantRecord
from mutagate.record.store import RunStore
from mutagate.system.errors import Code, MutagateError


class StoredResult:
    """The latest result of a gate, or the one in a given record. There may be none."""

    def __init__(self, port: Port, run: str | None = None) -> None:
        self.port = port
        self._record = _find_record(port, run)
        self._restored = RestoredMutants([], [])
        if self._record:
            self._restored = restore_mutants(port.checkout, self._record)
        self.changed_files = self._restored.changed_files

    @cached_property
    def index(self) -> MutantIndex:
        return index_mutants(self.port, IgnoreRules(self.port).applied(self._restored.mutants))

    @property
    def exists(self) -> bool:
        return self._record is not None

    @property
    def is_full(self) -> bool:
        return self._record is not None and self._record.partial is None

    @cached_property
    def is_current(self) -> bool:
        """Whether the result is for the sources and tests as they are now."""
        return self.exists and not self.changed_files and self.record.code_digest == code_digest(self.port)

    @property
    def record(self) -> GateRecord:
        if self._record is None:
            name = self.port.name
            message = f"{name} has no result yet. Run `mutagate run {name}`, or give a record with --from."
            raise MutagateError(Code.NO_RESULT, message)
        return self._record

    def assess(self, entries: list[Entry] | None = None) -> Assessment:
        """By default, against the allowlist as it is on disk."""
        if entries is None:
            entries = read_allowlist(self.port).entries
        return Assessment(self.index, entries, self.port.gate.judge_rules(is_full_run=self.is_full))

    def removable_entries(self, assessment: Assessment) -> list[Entry]:
        return assessment.removable(is_current=self.is_current, is_full=self.is_full)

    def require_unchanged(self, concerns: Callable[[str], bool] = lambda _: True) -> None:
        """Raises if there is no result, or if one of the files concerned has changed since."""
        for file in self.record.sources:
            if file in self.changed_files and concerns(file):
                raise self.outdated_error(file)

    def find_record(self, id_prefix: str) -> MutantRecord:
        wanted = id_prefix.strip().lower()
        fitting = [mutant for mutant in self.record.mutants if mutant.id.startswith(wanted)]
        if not fitting or not wanted:
            message = (
                f"no mutant `{id_prefix}` in the latest result of {self.port.name}. `mutagate report` shows the ids."
            )
            raise MutagateError(Code.UNKNOWN_MUTANT, message)
        if len(fitting) > 1:
            examples = f"{fitting[0].id} and {fitting[1].id}"
            message = f"`{id_prefix}` starts {len(fitting)} ids, such as {examples}. Give more digits."
            raise MutagateError(Code.UNKNOWN_MUTANT, message)
        return fitting[0]

    def same_finding(self, id_prefix: str) -> list[MutantRecord]:
        """The named mutant, and the others that have its cause."""
        named = self.find_record(id_prefix)
        return [mutant for mutant in self.record.mutants if named.finding and mutant.finding == named.finding] or [
            named
        ]

    def find(self, id_prefix: str) -> IdentifiedMutant:
        record = self.find_record(id_prefix)
        if record.id not in self.index.by_id:
            raise self.outdated_error(record.file)
        return self.index.by_id[record.id]

    def require_full(self) -> None:
        if self.record.partial:
            name = self.port.name
            message = f"the latest result of {name} is partial. Run `mutagate run {name}` in full, or merge its shards."
            raise MutagateError(Code.PARTIAL_RESULT, message)
        self.require_unchanged()

    def find_all(self, id_prefixes: Iterable[str]) -> list[IdentifiedMutant]:
        return list({mutant.id: mutant for mutant in map(self.find, id_prefixes)}.values())

    def outdated_error(self, file: str) -> MutagateError:
        remedy = f"Run `mutagate run {self.port.name}` again, or check out its commit."
        return MutagateError(Code.STALE_RESULT, f"{file} has changed since that result. {remedy}")


def _find_record(port: Port, run: str | None) -> GateRecord | None:
    store = RunStore(port.workspace)
    if not run:
        return store.latest_result(port.name)
    for gate in store.read(run).gates:
        if gate.name == port.name and gate.has_verdict:
            return gate
    remedy = "Give the record of a run in which it passed or failed."
    raise MutagateError(Code.NO_RESULT, f"{store.path_of(run)} holds no verdict for {port.name}. {remedy}")
