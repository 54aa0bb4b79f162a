"""The user's repository: where its gates, allowlists and results are."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from mutagate.system import files, yaml_nodes
from mutagate.system.errors import Code, MutagateError
from mutagate.system.git import Git
from mutagate.system.hashing import value_digest
from mutagate.system.progress import Progress

_YAML = (".yaml", ".yml")


class Workspace:
    """The folder that holds gates/, with its allowlists, its git repository and mutagate's own state."""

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
        message = f"no gates/<name>.yaml in {here} or above it. `mutagate init` writes gate files."
        raise MutagateError(Code.NO_GATES, message)

    def gate_names(self, wanted: Sequence[str] = ()) -> list[str]:
        """The wanted names, each once, or all names if none is wanted."""
        known = sorted({path.stem for path in _yaml_files(self.root / "gates")})
        for name in wanted:
            if name not in known:
                raise MutagateError(Code.UNKNOWN_GATE, f"no gate named `{name}`. The gates are: {', '.join(known)}.")
        return list(dict.fromkeys(wanted)) or known

    @cached_property
    def port_folders(self) -> set[str]:
        """The `path` of each gate whose file can be read."""
        folders = set()
        for path in _yaml_files(self.root / "gates"):
            with contextlib.suppress(MutagateError):
                folder = yaml_nodes.parse(files.read_document(path), path).as_text().get("path")
                folders.add(files.within(self.root, self.root / folder) if isinstance(folder, str) else None)
        return set(filter(None, folders))

    def gate_path(self, name: str) -> Path:
        return self._one_file("gates", name)

    def allowlist_path(self, name: str) -> Path:
        return self._one_file("allowlists", name)

    def allowlist_folder(self, name: str) -> Path:
        """Where a gate may have one allowlist for each source file."""
        return self.root / "allowlists" / name

    def allowlist_files(self, name: str) -> list[Path]:
        """The gate's main allowlist, which need not exist, and those in its folder."""
        in_folder = sorted(filter(_is_yaml, self.allowlist_folder(name).rglob("*")))
        return [self.allowlist_path(name), *map(self.inside_repository, in_folder)]

    def allowlist_names(self) -> dict[str, Path]:
        """The gates that have allowlists, each with one of its files."""
        folder = self.root / "allowlists"
        names: dict[str, Path] = {}
        for path in sorted(filter(_is_yaml, folder.rglob("*"))):
            names.setdefault(path.stem if path.parent == folder else path.relative_to(folder).parts[0], path)
        return names

    def inside_repository(self, path: Path) -> Path:
        if files.within(self.root, path) is None:
            message = f"{path} is a link that leads outside the repository. Put the file itself there."
            raise MutagateError(Code.OUTSIDE_REPOSITORY, message)
        return path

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

        lock = filelock.FileLock(self.state_folder("locks") / f"{value_digest(name)[:16]}.lock")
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
        in_any_case = [path for path in _yaml_files(self.root / folder) if path.stem.lower() == name.lower()]
        exact = [path for path in in_any_case if path.stem == name]
        path, *others = exact or in_any_case or [self.root / folder / f"{name}.yaml"]
        if others:
            raise MutagateError(
                Code.DUPLICATE_FILE, f"{path} and {others[0].name} both exist. Join them into one file."
            )
        return self.inside_repository(path)


def lock_folder(workspace: Workspace, path: str, progress: Progress) -> contextlib.AbstractContextManager[None]:
    """Tools build in a port's folder, so two runs there would spoil each other."""
    return workspace.lock(f"port {path}", on_wait=lambda: progress("waiting for another run in this port"))


def ignore_in_git(folder: Path) -> None:
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")


def _yaml_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    return sorted(path for path in folder.iterdir() if _is_yaml(path) and not path.name.startswith("."))


def _is_yaml(path: Path) -> bool:
    is_editor_lock = path.name.startswith(".#")
    return path.suffix.lower() in _YAML and not path.is_dir() and not is_editor_lock
