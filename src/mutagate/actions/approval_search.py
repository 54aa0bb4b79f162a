"""The brief search that comes before an approval in edition 3."""

from typing import NamedTuple

from mutagate.actions.challenge.targets import find_targets
from mutagate.actions.stored_result import StoredResult
from mutagate.actions.suggest import can_search, find_witnesses
from mutagate.core.identity import IdentifiedMutant
from mutagate.core.witness import Witness
from mutagate.search.search import SearchOptions
from mutagate.system.errors import MutagateError, explain
from mutagate.system.progress import Progress
from mutagate.system.text import pluralize

_BRIEF = SearchOptions(calls=400, recording_seconds=10)


class BriefSearch(NamedTuple):
    """What the search made of the mutants that are about to be approved."""

    witnesses: dict[str, Witness]  # by mutant id
    remark: str = ""  # how far it got


def search_briefly(result: StoredResult, mutants: list[IdentifiedMutant], progress: Progress) -> BriefSearch:
    """A search that cannot run holds up no approval, which may be made on a machine without the port's toolchain."""
    port = result.port
    ids = [mutant.id for mutant in mutants if mutant.mutant.status != "unmutated"]
    if not port.gate.has_edition_3 or not can_search(port) or not ids:
        return BriefSearch({})
    witnesses, calls, obstacle = {}, 0, ""
    try:
        targets = find_targets(result, ids, include_survivors=False).targets
        for target, searched, witness in find_witnesses(port, targets, _BRIEF, progress):
            calls += searched.calls
            obstacle = obstacle or searched.obstacle
            if witness:
                witnesses[target.id] = witness
    except MutagateError as error:
        obstacle = explain(error)
    if calls == 0:
        first_line = obstacle.partition("\n")[0].rstrip(".")
        return BriefSearch(witnesses, f"No call could be tried: {first_line}.")
    return BriefSearch(witnesses, f"{pluralize(calls, 'call')} showed no difference, which is not a proof.")
