"""Keeping an entry with its own row, case or overload, where identical lines have identical neighbours too."""

from mutagate.core.identity import Anchor, Scope
from mutagate.core.twins import Twins


def labelled_twin(scope: Scope, twins: Twins, found: int | None, anchor: Anchor) -> int | None:
    """`found` is the line that the other marks lead to. None if the entry may belong to any of several."""
    if len(twins.numbers) == 1 and anchor.twin is None:
        return found
    if anchor.row:
        found = _in_its_row(scope, twins, found, anchor)
    if anchor.signature and found is not None:
        return _in_its_overload(scope, twins, found, anchor.signature)
    return found


def _in_its_row(scope: Scope, twins: Twins, found: int | None, anchor: Anchor) -> int | None:
    """An anchor has a row only if no other twin was in the same."""
    in_row = scope.rows.among(twins).get(anchor.row, [])
    if len(in_row) == 1:
        return in_row[0]
    was_edited_in_place = not in_row and len(twins.numbers) == anchor.marks.rank_and_count[1]
    return found if was_edited_in_place else None


def _in_its_overload(scope: Scope, twins: Twins, found: int, signature: str) -> int | None:
    by_signature = scope.signatures.among(twins)
    wanted, beside_found = by_signature.get(signature), by_signature[scope.signatures.at(found)]
    if not wanted:  # the signature has changed, which calls for a recheck
        return found
    return wanted[beside_found.index(found)] if len(wanted) == len(beside_found) else None
