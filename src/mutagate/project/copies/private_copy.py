"""A copy of the repository that belongs to one worker, and stays on disk for the next run."""

import contextlib
import glob
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from mutagate.project.copies.tree import Entry, Tree, entry_at
from mutagate.project.copies.workplace import Stamps, Workplace, remove
from mutagate.system.errors import Code, MutagateError
from mutagate.system.files import MIB

_PATH_CHARACTERS = r"[^\s:;,'\"]*"


class PrivateCopy(Workplace):
    """Creating it brings the copy up to date, which copies only what has changed."""

    is_private = True

    def __init__(self, tree: Tree, folder: Path, temp_parent: Path) -> None:
        """`folder` holds the copy, under the repository's own name, and a record of what was copied."""
        self.folder = folder
        self._stamps_file = folder / "stamps"
        super().__init__(tree, folder / "tree" / (tree.top.name or "root"), self._read_stamps(), temp_parent)
        self._path_into_tree = re.compile(rf"(?<![\w./]){re.escape(str(tree.root))}(?![\w.-])({_PATH_CHARACTERS})")
        self._written: set[str] = set()
        self._is_first_copy = not self._stamps
        self._require_room(folder)
        self._remove_neighbours()
        self._repair_everything()
        self._is_first_copy = False
        for path in self._stamps.keys() - tree.entries.keys():
            del self._stamps[path]

    def mapped(self, text: str) -> str:
        """A path into a folder that is not copied, such as a Python environment, stays as it is."""

        def in_copy(match: re.Match[str]) -> str:
            inner = Path(self.tree.prefix, match[1].lstrip("/"))
            if any(path.as_posix() in self.tree.left_out for path in (inner, *inner.parents)):
                return match[0]
            return f"{self.root}{match[1]}"

        return self._path_into_tree.sub(in_copy, text)

    def env(self, inherited: Mapping[str, str]) -> dict[str, str]:
        """git must not find a repository above the copy, or above its temporary folder."""
        ceilings = [str(self.top.parent), str(self.temp.parent), inherited.get("GIT_CEILING_DIRECTORIES", "")]
        return super().env(inherited) | {"GIT_CEILING_DIRECTORIES": os.pathsep.join(filter(None, ceilings))}

    def write(self, file: str, content: bytes) -> None:
        path = os.path.normpath(os.path.join(self.tree.prefix, file))
        location = self.top / path
        self._written.add(path)
        self._remove(path)  # ext4 flushes a file that is truncated and written again
        if os.path.realpath(location.parent) == str(location.parent):  # a test may have put a link in its way
            with contextlib.suppress(FileNotFoundError):  # or have removed its folder
                location.write_bytes(content)
                location.chmod(self.tree.entries[path].mode & 0o777)

    def put(self, file: str, content: bytes | None) -> None:
        """Adds, replaces or removes a file until the next run."""
        path = os.path.normpath(os.path.join(self.tree.prefix, file))
        location = self.top / path
        self._remove(path)
        if content is not None and os.path.realpath(location.parent) == str(location.parent):
            location.parent.mkdir(parents=True, exist_ok=True)
            location.write_bytes(content)
            location.chmod(self.tree.entries[path].mode & 0o777 if path in self.tree.entries else 0o755)

    def undo_writes(self) -> None:
        for path in self._written:
            if os.path.realpath(self.top / path) == str(self.top / path):
                self._replace(path, entry_at(f"{self.top}/{path}"))
        self._written.clear()

    def restore(self) -> None:
        self._held -= self._written
        self._written.clear()
        super().restore()

    def close(self) -> None:
        super().close()
        # Without the record, as for a name that is not valid text, the next run only has more to copy.
        with contextlib.suppress(OSError, UnicodeError):
            self._stamps_file.write_bytes(msgspec.msgpack.encode(self._stamps))

    def _remove(self, path: str) -> None:
        location = f"{self.top}/{path}".rstrip("/")
        if os.path.realpath(os.path.dirname(location)) != os.path.dirname(location):
            return  # a link stands in the place of a folder, and may lead to anybody's files
        remove(location)
        if path.endswith(".py"):  # Python keeps the bytecode of a file that changes within a second and keeps its size
            for bytecode in Path(location).parent.glob(f"__pycache__/{glob.escape(Path(path).stem)}.*.pyc"):
                bytecode.unlink()

    def _create(self, path: str, entry: Entry) -> None:
        location = f"{self.top}/{path}"
        if entry.link:
            os.symlink(self._link_target(path, entry.link), location)
            return
        # A build in the copy has to notice a file that is replaced, so such a file gets the present time.
        copy = shutil.copy2 if self._is_first_copy or self._is_built(path) else shutil.copy
        with contextlib.suppress(
            FileNotFoundError, PermissionError
        ):  # then the tests cannot read it in the tree either
            copy(self.tree.source_of(path), location, follow_symlinks=False)

    def _link_target(self, path: str, link: str) -> str:
        """No link may lead back to the user's files, except that to an installed package."""
        tree = self.tree
        if path in tree.left_out:
            return link
        stays_inside = not os.path.normpath(os.path.join(os.path.dirname(path), link)).startswith(("..", "/"))
        if stays_inside:
            return link
        return str(self.path_of(Path(os.path.realpath(tree.source_of(path)))))

    def _remove_neighbours(self) -> None:
        """What a mutant of an earlier run wrote just outside the copy."""
        for path in self.top.parent.glob("*"):
            if path != self.top:
                remove(str(path))

    def _read_stamps(self) -> Stamps:
        try:
            return msgspec.msgpack.decode(self._stamps_file.read_bytes(), type=Stamps)
        except (OSError, msgspec.DecodeError):
            return {}

    def _require_room(self, folder: Path) -> None:
        needed = sum(self.tree.entries[path].size for path in self.tree.entries.keys() - self._stamps.keys())
        if needed > shutil.disk_usage(folder).free:
            raise no_room(folder, f"another {needed // MIB + 1} MiB")


def no_room(folder: Path, what: str) -> MutagateError:
    message = (
        f"the disk that holds {folder} has no room for {what}, and each worker needs a copy of the repository. Free "
        "some space, lower --jobs, or set MUTAGATE_COPIES_DIR to a folder on another disk."
    )
    return MutagateError(Code.DISK_FULL, message)
