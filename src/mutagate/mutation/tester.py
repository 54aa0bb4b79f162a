"""Asking an adapter for the verdicts that the store lacks, and saving each as it comes."""

import contextlib
import shutil
import time
from collections import deque
from collections.abc import Iterable, Iterator

from msgspec import structs

from mutagate.adapters import tool_of
from mutagate.core.mutant import Mutant, ToolResult, join_results
from mutagate.mutation.ignoring import IgnoreRules, SkippingIgnored
from mutagate.mutation.repeat import combine_repeats
from mutagate.mutation.session import PortSession
from mutagate.mutation.shards import estimated_mutants
from mutagate.mutation.verification.checker import CannotVerify
from mutagate.mutation.widening import as_the_tool_tests
from mutagate.project.port import Port
from mutagate.project.selection import MutantTarget, PartTarget, Selection, Target
from mutagate.system.errors import Code, MutagateError

_MOST_SUSPECTED_TESTS = 20
_MOST_MUTANTS_BY_EDIT = 10
_FIRST_BATCH_MUTANTS = 600
_LONGEST_BATCH_SECONDS = 600


class Tester:
    """Tests the mutants of one run."""

    def __init__(self, session: PortSession) -> None:
        self._session = session
        self._job = session.job
        self._store = session.store
        self._options = session.context.options
        self._narrows_to = tool_of(session.port).abilities(session.port.gate).narrows_to

    def test(self, selection: Selection) -> ToolResult:
        if not selection.targets and not selection.is_everything:
            return ToolResult()
        store = self._store
        if not self._options.may_reuse:
            store.require_retest(selection, "the command asks for a fresh run")
        if self._options.repeat > 1:
            return self._repeat(selection)
        if self._options.focus is not None and self._settle_quickly(selection):
            return ToolResult()
        if self._options.may_reuse:
            store.require_audit(selection)
        if self._narrows_to == "mutants" or not store.can_reuse:
            results = [self._run(as_the_tool_tests(self._job.port, selection))]
        else:
            results = list(self._run_in_batches(selection))
        store.finish_audit()
        # The audit, or the coverage of changed code, may show that a reused kill cannot be trusted after all.
        if store.can_reuse and _all_finished(results) and store.untested_parts(selection):
            results += self._run_in_batches(selection)
        return _latest_verdicts(results)

    def _repeat(self, selection: Selection) -> ToolResult:
        runs = [_latest_verdicts(self._start(selection)) for _ in range(self._options.repeat)]
        return self._keep(selection, [combine_repeats(runs)])

    def _settle_quickly(self, selection: Selection) -> bool:
        """Whether a few named mutants have got their verdicts without a full start of the tool."""
        mutants = selection.select(self._store.mutants(with_stale=True))
        if not all(isinstance(target, MutantTarget) for target in selection.targets):
            return False
        if len(mutants) < len(selection.targets):
            return False
        if self._narrows_to == "mutants":
            self._try_suspected_tests(selection)
        elif len(mutants) <= _MOST_MUTANTS_BY_EDIT:
            self._try_by_edit(mutants)
        return all(map(self._store.verdict_on, mutants))

    def _try_suspected_tests(self, selection: Selection) -> None:
        """Only a kill counts, since the other tests have not been asked."""
        narrowed = Selection(self._job.port.checkout, selection.targets)
        narrowed.earlier = self._store
        narrowed.only_tests = self._store.suspected_tests(selection)
        if 0 < len(narrowed.only_tests) <= _MOST_SUSPECTED_TESTS:
            with contextlib.suppress(MutagateError):  # they may need the others, and else the whole suite will tell
                result = _latest_verdicts(self._start(narrowed))
                self._store.record(mutant for mutant in result.mutants if mutant.status == "killed")

    def _try_by_edit(self, mutants: list[Mutant]) -> None:
        try:
            checker = self._session.checker(mutants)
        except CannotVerify:
            return
        unchecked = [structs.replace(mutant, check=None, tool_status=None) for mutant in mutants]
        for done, mutant in enumerate(unchecked):
            self._job.progress("testing mutants", done, len(mutants))
            checker.check(mutant)
        for mutant in checker.finish(ToolResult(unchecked)).mutants:
            if mutant.check and mutant.status != "no_coverage":  # only the tool can tell whether a test reaches it now
                self._store.record([structs.replace(mutant, check="confirmed", tool_status=None)])

    def _run_in_batches(self, selection: Selection) -> Iterator[ToolResult]:
        """An outside tool reports only at its end. Batches grow, so that its start-up is not paid often."""
        checkout = self._job.port.checkout
        untested = self._store.untested_parts(selection)
        if not untested and self._store.known.listed_units:
            return
        work = Selection(checkout, untested)
        estimates = estimated_mutants(work, checkout)
        is_one_go = not any(map(self._store.verdict_on, selection.select(self._store.mutants())))
        if self._narrows_to in ("mutants", "nothing") or (
            is_one_go and sum(estimates.values()) <= 2 * _FIRST_BATCH_MUTANTS
        ):
            yield self._run(as_the_tool_tests(self._job.port, selection))
            return
        size = _FIRST_BATCH_MUTANTS
        pending = deque(estimates)
        while pending:
            batch = self._next_batch(pending, estimates, size)
            started = time.monotonic()
            targets: list[Target] = []
            for part in batch:
                targets += selection.statements_alone_in(part.file, part.part) or [part]
            yield self._run(as_the_tool_tests(self._job.port, Selection(checkout, targets)))
            self._store.save()
            if time.monotonic() - started < _LONGEST_BATCH_SECONDS / 2:
                size *= 2

    def _next_batch(self, pending: deque[PartTarget], estimates: dict[PartTarget, int], size: int) -> list[PartTarget]:
        """It ends with a file."""
        batch = [pending.popleft()]
        total = estimates[batch[0]]
        while pending and (total < size or pending[0].file == batch[-1].file):
            batch.append(pending.popleft())
            total += estimates[batch[-1]]
        return batch

    def _run(self, selection: Selection) -> ToolResult:
        selection.earlier = SkippingIgnored(self._store, IgnoreRules(self._job.port))
        return self._keep(selection, self._start(selection))

    def _start(self, selection: Selection) -> Iterator[ToolResult]:
        shutil.rmtree(self._job.scratch)  # so that no run finds the report of the one before
        self._job.scratch.mkdir()
        return self._session.adapter.run(selection)

    def _keep(self, selection: Selection, results: Iterable[ToolResult]) -> ToolResult:
        port, store = self._job.port, self._store
        kept = []
        for result in results:
            if not selection.is_everything:  # a tool's word on what it was not asked for means nothing
                result.mutants = [
                    mutant
                    for mutant in result.mutants
                    if selection.contains(mutant.file, mutant.start) or not port.covers(mutant.file)
                ]
            store.record(mutant for mutant in result.mutants if port.covers(mutant.file))
            kept.append(result)
        whole = _latest_verdicts(kept)
        if not selection.is_everything:
            _require_selected_files_were_tested(port, selection, whole)
        if any(port.covers(file) for file in {mutant.file for mutant in whole.mutants}.difference(selection.files)):
            store.stop_reusing()  # the tool mutates files that we cannot ask it for, so they cannot be updated
        store.finish_batch(selection, whole)
        return whole


def _all_finished(results: list[ToolResult]) -> bool:
    return not any(mutant.status == "pending" for mutant in join_results(results).mutants)


def _latest_verdicts(results: Iterable[ToolResult]) -> ToolResult:
    """One result may hold a mutant twice, as for a file that two projects share. Both stay."""
    results = list(results)
    last_seen_in = {}
    for result in results:
        for mutant in result.mutants:
            last_seen_in[mutant.edit_key] = result
    for result in results:
        result.mutants = [mutant for mutant in result.mutants if last_seen_in[mutant.edit_key] is result]
    return join_results(results)


def _require_selected_files_were_tested(port: Port, selection: Selection, result: ToolResult) -> None:
    """A function may have no mutant, so only a whole file is missed for certain when all its mutants are filtered."""
    has_mutants = {mutant.file for mutant in result.mutants}  # a file that two projects share is reported twice
    for file in sorted(set(selection.files) - has_mutants):
        if file in result.skipped_files or (file in result.filtered_files and selection.has_whole_file(file)):
            raise MutagateError(
                Code.FILE_SKIPPED,
                f"{port.gate.tool} was asked to test {file}, and says that it filtered the file out. Check `mutate` in "
                "the tool's own config, or `exclude` the file.",
            )
