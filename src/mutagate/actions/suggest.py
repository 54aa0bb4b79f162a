"""`suggest`: finding the calls that tell survivors from the original, and writing tests from them."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from mutagate.actions.challenge.targets import ChallengeTarget
from mutagate.adapters import tool_of
from mutagate.core.witness import Witness
from mutagate.mutation.session import PortSession
from mutagate.project.port import Port
from mutagate.project.run_context import RunContext, RunOptions
from mutagate.project.workspace import lock_folder
from mutagate.record.answers import SearchedMutant, Suggested, SuggestedFile
from mutagate.search.caller import Caller, CannotCall, Test, TestFile
from mutagate.search.search import Search, SearchOptions, SearchResult
from mutagate.search.suggestions import file_of, proven, suggestions_for
from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.log import CommandLog
from mutagate.system.progress import Progress
from mutagate.system.tempdir import scratch_folder


class _Searched(NamedTuple):
    """The results for one package, whose caller is still open."""

    search: Search | None  # None if the package cannot be called at all
    results: list[tuple[ChallengeTarget, SearchResult]]


def can_search(port: Port) -> bool:
    return tool_of(port).callers is not None


def suggest_tests(
    port: Port, targets: list[ChallengeTarget], options: SearchOptions, progress: Progress, *, write: bool
) -> Suggested:
    suggested = Suggested(port.name, [], [], [])
    for search, results in _searches(port, targets, options, progress):
        tests: dict[object, tuple[str, str]] = {}
        if search:
            progress("running the tests that were found")
            tests = _offer_tests(port, search.caller, [result for _, result in results], suggested, write=write)
            suggested.notes += search.caller.notes
        for target, result in results:
            _keep_witness(target, result, search)
            suggested.mutants.append(_described(target, result, search, tests.get(target.mutant.edit_key)))
    return suggested


def find_witnesses(
    port: Port, targets: list[ChallengeTarget], options: SearchOptions, progress: Progress
) -> Iterator[tuple[ChallengeTarget, SearchResult, Witness | None]]:
    for search, results in _searches(port, targets, options._replace(only_public=True), progress):
        for target, result in results:
            yield target, result, _keep_witness(target, result, search)


def _searches(
    port: Port, targets: list[ChallengeTarget], options: SearchOptions, progress: Progress
) -> Iterator[_Searched]:
    open_callers = tool_of(port).callers
    if open_callers is None:
        message = (
            f"only Python and Go code can be searched, and {port.name} uses {port.gate.tool}. "
            f"`mutagate challenge {port.name} --survivors` finds inputs through a parity driver."
        )
        raise MutagateError(Code.CANNOT_CHALLENGE, message)
    waiting = {target.mutant.edit_key: target for target in targets}
    if not waiting:
        return
    with contextlib.ExitStack() as resources:
        resources.enter_context(lock_folder(port.workspace, port.path, progress))
        log = CommandLog(resources.enter_context(scratch_folder()))
        session = resources.enter_context(PortSession(port, RunContext(RunOptions(), log, progress)))
        mutants = [target.mutant for target in targets]
        for its_mutants, open_caller in open_callers(session.prepared_job(), mutants, options.recording_seconds):
            own_targets = [waiting.pop(mutant.edit_key) for mutant in its_mutants]
            try:
                with open_caller() as caller:
                    search = Search(caller, port.checkout, options)
                    results: list[tuple[ChallengeTarget, SearchResult]] = []
                    for target in own_targets:
                        progress(
                            "searching", len(targets) - len(waiting) - len(own_targets) + len(results), len(targets)
                        )
                        results.append((target, search.result_for(target.mutant)))
                    yield _Searched(search, results)
            except CannotCall as error:
                yield _not_searched(own_targets, str(error))
        yield _not_searched(list(waiting.values()), "the tool no longer mutates its file")


def _not_searched(targets: list[ChallengeTarget], why: str) -> _Searched:
    return _Searched(None, [(target, SearchResult(target.mutant, 0, obstacle=why)) for target in targets])


def _offer_tests(
    port: Port, caller: Caller, results: list[SearchResult], suggested: Suggested, *, write: bool
) -> dict[object, tuple[str, str]]:
    """Returns the file and the name of the test for each mutant that has one, by its edit."""
    suggestions = proven(caller, suggestions_for(results))
    if not suggestions:
        return {}
    file = file_of(caller, suggestions)
    if not caller.is_found_by_the_test_command(file):
        suggested.notes.append(
            f"The gate's test command would not run {file.file}. Widen the setting that leaves it out, "
            "such as pytest's `testpaths` or Go's `-run`."
        )
    if write:
        _write_new_file(port, file)
    suggested.files.append(SuggestedFile(file.file, file.text, written=write))
    tests: dict[object, tuple[str, str]] = {}
    for suggestion, name in zip(suggestions, file.names, strict=True):
        tests.update({result.mutant.edit_key: (file.file, name) for result in suggestion.results})
    return tests


def _write_new_file(port: Port, file: TestFile) -> None:
    with port.workspace.inside_repository(port.root / file.file).open("xb") as stream:
        stream.write(file.text.encode())


def _keep_witness(target: ChallengeTarget, result: SearchResult, search: Search | None) -> Witness | None:
    """For the gate and for `review`. Only a call of something public refutes a claim, and a message does not."""
    found, witness = result.difference, None
    if search and found and not found.fact.is_wording and search.is_public(found.script):
        call = search.caller.shown(Test(found.script, [found.assertion]))
        witness = Witness(call.replace("\n", "; "), found.original, found.mutated)
    if result.calls:
        target.keep(witness, by_call=True)
    return witness


def _described(
    target: ChallengeTarget, result: SearchResult, search: Search | None, test: tuple[str, str] | None
) -> SearchedMutant:
    mutant, found = target.mutant, result.difference
    location = target.identified.source.location(mutant.start)
    described = SearchedMutant(target.id, location, mutant.mutator, mutant.replacement, "nothing", result.calls)
    described.obstacle = result.obstacle
    if found and search:
        described.found = "wording" if found.fact.is_wording else "test" if test else "input"
        described.input = search.caller.shown(
            Test(found.script, [found.fact if found.fact.is_wording else found.assertion])
        )
        described.original, described.mutated = found.original, found.mutated
        described.test_file, described.test = test or ("", "")
    return described
