"""Changing an allowlist on disk: under a lock, and atomically."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from mutagate.allowlist.document import Document
from mutagate.allowlist.reader import read_allowlist, read_text
from mutagate.project.port import Port
from mutagate.system import files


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
    with locked_allowlist(port) as (path, text):
        edit = Edited(text, path)
        if any(port.entry_file(entry.file) is None for entry in edit.old_entries):
            read_allowlist(port)  # raises, with the line
        yield edit
        if (edited := edit.document.text()) != text and save:
            files.write_atomically(path, edited.encode())


def undo(port: Port, edit: Edited) -> None:
    """Restores the very bytes if nothing else has touched the file since, and otherwise just the edit's own entries."""
    with locked_allowlist(port) as (path, text):
        if text != edit.document.text():
            files.write_atomically(path, _without_edit(Document(text, path), edit).encode())
        elif edit.existed:
            files.write_atomically(path, edit.before.encode())
        else:
            path.unlink(missing_ok=True)


@contextlib.contextmanager
def locked_allowlist(port: Port) -> Iterator[tuple[Path, str]]:
    with port.workspace.lock(f"allowlist {port.name}"):
        path = port.workspace.allowlist_path(port.name)
        yield path, read_text(path)


def _without_edit(document: Document, edit: Edited) -> str:
    before, after = set(edit.old_entries), set(edit.document.entries)
    for entry in document.entries:
        if entry in after and entry not in before:
            document.remove(entry)
    for entry in before - after:
        document.add(entry)
    return document.text()
