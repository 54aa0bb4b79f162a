"""Changing a gate's allowlist on disk: under a lock, and each file atomically."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mutagate.allowlist.conflicts import has_conflict, resolved
from mutagate.allowlist.document import Document
from mutagate.allowlist.reader import located_entries, read_text
from mutagate.core.entry import Entry
from mutagate.project.port import Port
from mutagate.system import files, yaml_nodes


class AllowlistEdit:
    """One edit of the files of an allowlist, which can be taken back."""

    def __init__(self, port: Port, *, resolve_conflicts: bool = False) -> None:
        self._port = port
        self._workspace = port.workspace
        self._folder = port.workspace.allowlist_folder(port.name)
        self.is_split = self._folder.is_dir()  # then a new entry goes to the file for its source
        self.had_conflict = False
        self.before: dict[Path, str | None] = {}  # None for a file that did not exist
        self.written: dict[Path, str | None] = {}
        self._documents: dict[Path, Document] = {}
        self._paths: dict[Entry, list[Path]] = {}
        for path in self._workspace.allowlist_files(port.name):
            self._load(path, resolve_conflicts=resolve_conflicts)
        self.old_entries = self.entries

    @property
    def entries(self) -> list[Entry]:
        entries = []
        for document in self._documents.values():
            entries += document.entries
        return entries

    def add(self, entry: Entry) -> None:
        path = self._path_for(entry)
        if path not in self._documents:
            self._load(path, resolve_conflicts=False)
        self._documents[path].add(entry)
        self._paths.setdefault(entry, []).append(path)

    def remove(self, entry: Entry) -> None:
        self._documents[self._paths[entry].pop()].remove(entry)

    def replace(self, old: Entry, new: Entry) -> None:
        path = self._paths[old].pop(0)
        if old.file != new.file and path.is_relative_to(self._folder):
            self._documents[path].remove(old)
            self.add(new)
        else:
            self._documents[path].replace(old, new)
            self._paths.setdefault(new, []).insert(0, path)

    def changed_texts(self) -> dict[Path, str | None]:
        """The new text of each file that has one, and None for one that goes. Raises if one could not be read back."""
        texts: dict[Path, str | None] = {}
        for path, document in self._documents.items():
            text = document.text()
            if text == (self.before[path] or ""):
                continue
            is_spent = path.is_relative_to(self._folder) and not document.entries and not yaml_nodes.comments(text)
            texts[path] = None if is_spent else text
        return texts

    def save(self) -> None:
        self.written = self.changed_texts()
        _write(self.written, self.before)

    def _load(self, path: Path, *, resolve_conflicts: bool) -> None:
        text = read_text(path)
        self.before[path] = text if path.exists() else None
        if resolve_conflicts and has_conflict(text):
            self.had_conflict = True
            text = resolved(text, self._workspace.git.before_conflict(self._workspace.relative(path)), path)
        document = self._documents[path] = Document(text, path)
        for entry in document.entries:
            if self._port.entry_file(entry.file) is None:
                located_entries(self._port, text, path)  # raises, with the line
            self._paths.setdefault(entry, []).append(path)

    def _path_for(self, entry: Entry) -> Path:
        if not self.is_split:
            return self._workspace.allowlist_path(self._port.name)
        steps = ["__" if step == ".." else step for step in f"{entry.file}.yaml".split("/")]
        return self._workspace.inside_repository(self._folder.joinpath(*steps))


@contextlib.contextmanager
def editing(port: Port, *, save: bool = True, resolve_conflicts: bool = False) -> Iterator[AllowlistEdit]:
    """The allowlist as it is now. It is saved if the block ends well and changed something."""
    with port.workspace.lock(f"allowlist {port.name}"):
        edit = AllowlistEdit(port, resolve_conflicts=resolve_conflicts)
        yield edit
        if save:
            edit.save()


def undo(port: Port, earlier: AllowlistEdit) -> None:
    """Restores the very bytes if nothing else has touched the files since, and otherwise the edit's own entries."""
    with editing(port) as edit:
        if all(edit.before.get(path) == text for path, text in earlier.written.items()):
            _write({path: earlier.before[path] for path in earlier.written}, earlier.written)
            return
        before, after = Counter(earlier.old_entries), Counter(earlier.entries)
        for entry in ((after - before) & Counter(edit.entries)).elements():
            edit.remove(entry)
        for entry in (before - after).elements():
            edit.add(entry)


def _write(texts: dict[Path, str | None], old_texts: dict[Path, str | None]) -> None:
    """The files that grow come first, so that an interruption cannot lose an entry that moves between two."""
    for path in sorted(texts, key=lambda path: len(old_texts[path] or "") - len(texts[path] or "")):
        text = texts[path]
        if text is None:
            path.unlink(missing_ok=True)
        else:
            files.write_atomically(path, text.encode())
