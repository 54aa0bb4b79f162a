"""Resolving a git conflict in an allowlist, three-way."""

import re
from pathlib import Path
from typing import Literal

from mutagate.allowlist.document import Document
from mutagate.allowlist.versions import is_same_approval, later_versions
from mutagate.core.entry import Entry
from mutagate.source.text import decode
from mutagate.system import yaml_nodes
from mutagate.system.errors import Code, MutagateError

_CONFLICT = re.compile(
    r"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}[^\n]*\n(?P<base>.*?))?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*(?:\n|\Z)",
    re.MULTILINE | re.DOTALL,
)


def has_conflict(text: str) -> bool:
    return bool(yaml_nodes.CONFLICT_MARKER.search(text.removeprefix("\ufeff")))


def resolved(text: str, common_version: bytes | None, path: Path) -> str:
    """With what either side added or changed, less what either side removed, and with the comments of both."""
    ours = _one_side(text, "ours", path)
    theirs = _one_side(text, "theirs", path)
    base = _base_entries(text, common_version, path)
    in_ours, in_theirs = later_versions(base, ours.entries), later_versions(base, theirs.entries)

    not_adopted = set(ours.entries)
    for entry in dict.fromkeys(base):
        our_version, their_version = in_ours.get(entry), in_theirs.get(entry)
        if our_version and _yields(our_version, their_version, entry):
            ours.remove(our_version)
        elif their_version and (our_version is None or is_same_approval(their_version, entry)):
            not_adopted.add(their_version)

    for block in theirs.blocks:
        if block.entry not in not_adopted:
            ours.adopt(block, theirs)
    ours.keep_comments_of(theirs)
    return ours.text()


def _yields(ours: Entry, theirs: Entry | None, base: Entry) -> bool:
    """Whether their side revoked the entry, or has the only change to it that matters."""
    if theirs is None:
        return True
    if theirs in (ours, base):
        return False
    return ours == base or (is_same_approval(ours, base) and not is_same_approval(theirs, base))


def _base_entries(text: str, common_version: bytes | None, path: Path) -> list[Entry]:
    """Empty if both sides created the file, or if neither git nor the markers tell what it was."""
    if common_version is not None:
        return Document(decode(common_version), path).entries
    if all(conflict["base"] is not None for conflict in _CONFLICT.finditer(text)):
        return _one_side(text, "base", path).entries
    return []


def _one_side(text: str, side: Literal["ours", "theirs", "base"], path: Path) -> Document:
    """git cuts a conflict in the middle of entries, so each side is put together whole before it is read."""
    body = text.removeprefix("\ufeff")
    bom = text.removesuffix(body)
    try:
        return Document(bom + _CONFLICT.sub(rf"\g<{side}>", body), path)
    except MutagateError as error:
        message = f"{path}: one side of the conflict is not a valid allowlist. Resolve it by hand. {error}"
        raise MutagateError(Code.CONFLICT_MARKER, message) from None
