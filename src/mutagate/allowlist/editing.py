"""Changing an allowlist on disk: under a lock, atomically, and through a git conflict if asked."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from mutagate.allowlist.document import Document
from mutagate.allowlist.reader import read_allowlist
from mutagate.project.port import Port
from mutagate.system import files, yaml_nodes
from mutagate.system.errors import MutagateError

_CONFLICT = re.compile(
    r"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*(?:\n|\Z)",
    re.MULTILINE | re.DOTALL,
)


class Edited:
    """One edit of an allowlist, which can be taken back."""

    def __init__(self, text: str, path: Path) -> None:
        self.before = text
        self.existed = path.exists()
        self.document = Document(text, path)
        self.old_entries = self.document.entries


@contextlib.contextmanager
def editing(port: Port, *, save: bool = True) -> Iterator[Edited]:
    """The allowlist as it is now. It is saved if the block ends well and changed something."""
    with _locked(port) as (path, text):
        edit = Edited(text, path)
        if any(port.entry_file(entry.file) is None for entry in edit.old_entries):
            read_allowlist(port)  # raises, with the line
        yield edit
        if (edited := edit.document.text()) != text and save:
            files.write_atomically(path, edited.encode())


def undo(port: Port, edit: Edited) -> None:
    """Restores the very bytes if nothing else has touched the file since, and otherwise just the edit's own entries."""
    with _locked(port) as (path, text):
        if text == edit.document.text() and not edit.existed:
            path.unlink(missing_ok=True)
            return
        restored = edit.before
        if text != edit.document.text():
            before, after = (
                {repr(entry): entry for entry in side} for side in (edit.old_entries, edit.document.entries)
            )
            document = Document(text, path)
            for entry in document.entries:
                if repr(entry) in after and repr(entry) not in before:
                    document.remove(entry)
            for key in before.keys() - after.keys():
                document.add(before[key])
            restored = document.text()
        files.write_atomically(path, restored.encode())


def resolve_conflict(port: Port, *, dry_run: bool) -> bool:
    """Keeps the entries and comments of both sides. Returns whether there was a conflict."""
    with _locked(port) as (path, text):
        bom, text = ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)
        if not yaml_nodes.CONFLICT_MARKER.search(text):
            return False
        try:
            # git cuts a conflict in the middle of entries, so each side is put together whole before it is read.
            ours, theirs = (Document(bom + _CONFLICT.sub(rf"\g<{side}>", text), path) for side in ("ours", "theirs"))
        except MutagateError as error:
            raise MutagateError(
                f"{path}: one side of the conflict is no allowlist. Resolve it by hand. {error}"
            ) from None
        known = {repr(entry) for entry in ours.entries}
        for block in theirs.blocks:
            if repr(block.entry) not in known:
                ours.adopt(block, theirs)
        ours.keep_comments_of(theirs)
        if not dry_run:
            files.write_atomically(path, ours.text().encode())
        return True


@contextlib.contextmanager
def _locked(port: Port) -> Iterator[tuple[Path, str]]:
    with port.workspace.lock(f"allowlist {port.name}"):
        path = port.workspace.allowlist_path(port.name)
        yield path, files.read_document(path) if path.exists() else ""
