"""Resolving a git conflict in an allowlist."""

import re
from pathlib import Path
from typing import Literal

from mutagate.allowlist.document import Document
from mutagate.allowlist.editing import locked_allowlist
from mutagate.project.port import Port
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import Code, MutagateError

_CONFLICT = re.compile(
    r"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*(?:\n|\Z)",
    re.MULTILINE | re.DOTALL,
)


def resolve_conflict(port: Port, *, dry_run: bool) -> bool:
    """Keeps the entries and comments of both sides. Returns whether there was a conflict."""
    with locked_allowlist(port) as (path, text):
        if not yaml_nodes.CONFLICT_MARKER.search(text.removeprefix("\ufeff")):
            return False
        ours = _one_side(text, "ours", path)
        theirs = _one_side(text, "theirs", path)
        our_entries = set(ours.entries)
        for block in theirs.blocks:
            if block.entry not in our_entries:
                ours.adopt(block, theirs)
        ours.keep_comments_of(theirs)
        if not dry_run:
            files.write_atomically(path, ours.text().encode())
        return True


def _one_side(text: str, side: Literal["ours", "theirs"], path: Path) -> Document:
    """git cuts a conflict in the middle of entries, so each side is put together whole before it is read."""
    body = text.removeprefix("\ufeff")
    bom = text.removesuffix(body)
    try:
        return Document(bom + _CONFLICT.sub(rf"\g<{side}>", body), path)
    except MutagateError as error:
        message = f"{path}: one side of the conflict is not a valid allowlist. Resolve it by hand. {error}"
        raise MutagateError(Code.CONFLICT_MARKER, message) from None
