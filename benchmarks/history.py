"""A throwaway clone of a real project, moved from commit to commit."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path


class Clone:
    def __init__(self, root: Path, gate: str) -> None:
        self.root = root
        self._gate = gate

    def git(self, *arguments: str) -> str:
        command = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", *arguments]
        return subprocess.run(
            command, cwd=self.root, check=True, capture_output=True, text=True, errors="replace"
        ).stdout

    def commits(self, last: str, count: int, paths: list[str]) -> list[str]:
        """The newest that touch these paths, oldest first."""
        return self.git("rev-list", "--first-parent", f"--max-count={count}", last, "--", *paths).split()[::-1]

    def prepare(self, command: str | None) -> None:
        """What the shell command leaves, and the gate file, are part of no branch."""
        self.check_out("HEAD")
        subprocess.run(command or ":", shell=True, cwd=self.root, check=True, capture_output=True)
        untracked = self.git("ls-files", "--others", "--directory").splitlines()
        (self.root / ".git/info/exclude").write_text("".join(f"/{path}\n" for path in untracked))

    def check_out(self, commit: str) -> None:
        self.git("checkout", "--quiet", "--force", commit)
        (self.root / "gates").mkdir(exist_ok=True)
        (self.root / "gates/app.yaml").write_text(self._gate)


@contextlib.contextmanager
def cloned(repository: Path, gate: str) -> Iterator[Clone]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", repository, f"{folder}/clone"], check=True)
        yield Clone(Path(folder, "clone"), gate)
