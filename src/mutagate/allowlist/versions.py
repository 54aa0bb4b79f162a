"""Pairing the entries of two versions of an allowlist."""

from collections import defaultdict, deque

from mutagate.core.entry import Entry
from mutagate.source.spelling import canonical_fragment
from mutagate.source.text import squeeze


def later_versions(old_entries: list[Entry], new_entries: list[Entry]) -> dict[Entry, Entry]:
    """What each old entry has become. One that was removed is not among the keys."""
    later: dict[Entry, Entry] = {}
    unpaired = list(dict.fromkeys(new_entries))
    for key in (_whole, _mutant, _line_and_edit, _review):  # from the surest to the least sure
        waiting: dict[object, deque[Entry]] = defaultdict(deque)
        for entry in dict.fromkeys(old_entries):
            if entry not in later:
                waiting[key(entry)].append(entry)
        still_unpaired = []
        for entry in unpaired:
            if waiting[key(entry)]:
                later[waiting[key(entry)].popleft()] = entry
            else:
                still_unpaired.append(entry)
        unpaired = still_unpaired
    return later


def is_same_approval(one: Entry, other: Entry) -> bool:
    """Whether the two differ at most in where their mutant is, as after `prune`."""
    return _review(one) == _review(other) and (one.kind, one.expires) == (other.kind, other.expires)


def is_for_same_mutant(one: Entry, other: Entry) -> bool:
    """Whether the two differ in their texts and anchors no more than a formatter, or `prune`, accounts for."""
    if one.anchor and other.anchor and one.anchor.twin and one.anchor.row not in (None, other.anchor.row):
        return False
    if one.token_anchor and other.token_anchor:
        return _token_position(one) == _token_position(other)
    if one.anchor and other.anchor:
        return _mutant(one) == _mutant(other)
    return (one.file, _edit(one), squeeze(one.line)) == (other.file, _edit(other), squeeze(other.line))


def _whole(entry: Entry) -> object:
    return entry


def _mutant(entry: Entry) -> object:
    return _line_and_edit(entry), entry.anchor and (entry.anchor.at, entry.anchor.twin)


def _token_position(entry: Entry) -> object:
    tokens = entry.token_anchor
    return entry.file, entry.scope, _edit(entry), tokens and (tokens.statement, tokens.at, tokens.twin)


def _line_and_edit(entry: Entry) -> object:
    return entry.file, entry.scope, squeeze(entry.line), _edit(entry)


def _review(entry: Entry) -> object:
    return _edit(entry), entry.reason, entry.approved_by, entry.approved_on


def _edit(entry: Entry) -> object:
    return entry.mutator.casefold(), canonical_fragment(entry.file, entry.replacement)
