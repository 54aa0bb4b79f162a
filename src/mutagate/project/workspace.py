"""The user's repository: where its gates, allowlists and results are."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mutagate.system import files
from mutagate.system.errors import MutagateError
from mutagate.system.git import Git

_YAML = (".yaml", ".yml")


class Workspace:
    def __init__(self, root: Path, output: Path | None = None) -> None:
        self.root = root.resolve()
        self.state = self.root / "build" / "mutagate"
        self.output = output.resolve() if output else self.state
        self.git = Git(self.root)

    @classmethod
    def find(cls, output: Path | None = None) -> "Workspace":
        here = Path.cwd()
        for folder in (here, *here.parents):
            if _yaml_files(folder / "gates"):
                return cls(folder, output)
        raise MutagateError(f"no gates/<name>.yaml in {here} or above it. `mutagate init` writes gate files.")

    def gate_names(self, wanted: Sequence[str] = ()) -> list[str]:
        known = sorted({path.stem for path in _yaml_files(self.root / "gates")})
        if unknown := [name for name in wanted if name not in known]:
            raise MutagateError(f"no gate named `{unknown[0]}`. The gates are: {', '.join(known)}.")
        return list(dict.fromkeys(wanted)) or known

    def gate_path(self, name: str) -> Path:
        return self._one_file("gates", name)

    def allowlist_path(self, name: str) -> Path:
        return self._one_file("allowlists", name)

    def allowlist_names(self) -> list[str]:
        return sorted({path.stem for path in _yaml_files(self.root / "allowlists")})

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def state_folder(self, name: str) -> Path:
        """A folder for caches and the like, out of git's sight."""
        folder = self.state / name
        folder.mkdir(parents=True, exist_ok=True)
        ignore_in_git(self.state)
        return folder

    @contextlib.contextmanager
    def lock(self, name: str, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        import filelock

        lock = filelock.FileLock(self.state_folder("locks") / f"{files.value_digest(name)[:16]}.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _one_file(self, folder: str, name: str) -> Path:
        found = [path for path in _yaml_files(self.root / folder) if path.stem.lower() == name.lower()]
        found = [path for path in found if path.stem == name] or found
        if len(found) > 1:
            raise MutagateError(f"{found[0]} and {found[1].name} are both there. Join them into one file.")
        path = found[0] if found else self.root / folder / f"{name}.yaml"
        if files.within(self.root, path) is None:
            raise MutagateError(f"{path} is a link that leads outside the repository. Put the file itself there.")
        return path


def ignore_in_git(folder: Path) -> None:
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")


def _yaml_files(folder: Path) -> list[Path]:
    paths = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in paths if path.suffix.lower() in _YAML and not path.name.startswith("."))
