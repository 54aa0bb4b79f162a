"""Editing a throwaway copy of a port, and putting it back as it was."""

import contextlib
import glob
import os
import shutil
import stat
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from mutagate.adapters import tool_of
from mutagate.core.mutant import Mutant
from mutagate.project.port import Port
from mutagate.source.outline import outline
from mutagate.system.errors import Code, MutagateError

_Stamp = tuple[int, int]  # a file's size and modification time
_FOLDER: _Stamp = (-1, -1)


class DoesNotParse(MutagateError):
    """The edit gives text that is not valid code, so a failure of the tests would prove nothing."""

    def __init__(self) -> None:
        super().__init__(Code.CANNOT_CHALLENGE, "the mutant does not compile")


class EditedCopy:
    """A copy of a port, in which one mutant at a time can be applied."""

    def __init__(self, copy: Port, original: Port) -> None:
        self.port = copy
        self._original = original
        self._stamps = self._scan()

    def can_apply(self, mutant: Mutant) -> bool:
        is_decodable = "\ufffd" not in self._original.checkout[mutant.file].text  # or writing it back would change it
        return tool_of(self.port).apply is not None and mutant.rank is None and is_decodable

    @contextlib.contextmanager
    def with_mutant(self, mutant: Mutant) -> Iterator[None]:
        apply = tool_of(self.port).apply
        assert apply
        text = self._original.checkout[mutant.file].text
        mutated = apply(text, mutant)
        if _parses(mutant.file, text) and not _parses(mutant.file, mutated):
            raise DoesNotParse
        with self._replaced(mutant.file, mutated):
            yield

    @contextlib.contextmanager
    def with_broken(self, files: Iterable[str]) -> Iterator[None]:
        """A command that does not notice this does not run the copy, as with an editable install."""
        with contextlib.ExitStack() as stack:
            for file in files:
                stack.enter_context(self._replaced(file, "this is not ) code"))
            yield

    def clean(self) -> None:
        """Undoes what the tests wrote, so that one run cannot fail because of another."""
        current = self._scan()
        for path in sorted(current.keys() - self._stamps.keys(), reverse=True):
            if current[path] == _FOLDER:
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
        for path, stamp in self._stamps.items():
            original = self._original.root / path.relative_to(self.port.root)
            if stamp == _FOLDER:
                path.mkdir(exist_ok=True)
            elif current.get(path) != stamp and original.is_file() and not path.is_symlink():
                self._write(path, original.read_bytes())

    @contextlib.contextmanager
    def _replaced(self, file: str, text: str) -> Iterator[None]:
        path = self.port.root / file
        content = path.read_bytes()
        self._write(path, text.encode())
        try:
            yield
        finally:
            self._write(path, content)

    def _write(self, path: Path, content: bytes) -> None:
        path.write_bytes(content)
        if path in self._stamps:
            self._stamps[path] = _stamp(path)
        # Python would keep the old bytecode of a file that changes within one second and keeps its size.
        for bytecode in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*.pyc"):
            bytecode.unlink()

    def _scan(self) -> dict[Path, _Stamp]:
        """What tools build or install is left alone, so that each run can use it."""
        stamps = {}
        for parent, folders, files in os.walk(self.port.folder):
            folders[:] = [name for name in folders if not self.port.generated.match(Path(parent, name), files)]
            for name in (*folders, *files):
                stamps[Path(parent, name)] = _stamp(Path(parent, name))
        return stamps


def _stamp(path: Path) -> _Stamp:
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode):
        return _FOLDER
    return status.st_size, status.st_mtime_ns


def _parses(file: str, text: str) -> bool:
    if not file.endswith(".py"):
        return outline(file, text).parses
    try:  # the grammar accepts much that Python does not, such as a positional argument after a keyword
        with warnings.catch_warnings(action="ignore"):
            compile(text, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True
