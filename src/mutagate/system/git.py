"""Everything that is asked of git. All paths are relative to the folder that holds gates/."""

import os
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from mutagate.system.errors import MutagateError
from mutagate.system.process.runner import GIT_LOCATION


class GitState(Struct):
    revision: str | None  # None before the first commit
    dirty: bool


class GitError(MutagateError):
    """git is missing, or refused."""


class Git:
    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def problem(self) -> str | None:
        """Why git cannot answer here, if it cannot."""
        if not any((folder / ".git").exists() for folder in (self._root, *self._root.parents)):
            return f"{self._root} is not in a git repository. Run `git init`"
        try:
            self._ask("rev-parse", "--git-dir")
        except GitError as error:
            return str(error)
        return None

    def state(self) -> GitState | None:
        if self.problem:
            return None
        return GitState(self._commit("HEAD"), dirty=bool(self._ask("--no-optional-locks", "status", "--porcelain")))

    def prefix(self) -> str:
        return "" if self.problem else self._ask("rev-parse", "--show-prefix").decode(errors="replace").rstrip("\n")

    def user(self) -> str | None:
        try:
            return self._ask("config", "user.name").decode(errors="replace").strip() or None
        except GitError:
            return None

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset(() if self.problem else self._paths("ls-files", "-z", "--recurse-submodules"))

    def untracked(self) -> list[str]:
        return self._paths("ls-files", "-z", "--others", "--exclude-standard")

    def not_ignored(self) -> frozenset[str] | None:
        return None if self.problem else self.tracked.union(self.untracked())

    def merge_base(self, ref: str) -> str:
        if self.problem:
            raise GitError(f"--since needs git: {self.problem}.")
        fetch = "In CI, check out with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)."
        if self._ask("rev-parse", "--is-shallow-repository").strip() == b"true":
            raise GitError(
                f"--since needs the history, and this clone is shallow. Run `git fetch --unshallow`. {fetch}"
            )
        commit = self._commit(ref)
        if commit is None:
            raise GitError(f"--since: git knows no commit `{ref}`. Fetch it, or try `origin/{ref}`. {fetch}")
        try:
            return self._ask("merge-base", commit, "HEAD").decode().strip()
        except GitError:
            raise GitError(f"--since: `{ref}` and HEAD share no history. Name another ref. {fetch}") from None

    def changes(self, base: str) -> dict[str, str | None]:
        """Each path that differs between `base` and the working tree, with the path it was renamed from."""
        return self._diff(base) | dict.fromkeys(self.untracked())

    def show(self, commit: str, path: str) -> bytes | None:
        try:
            return self._ask("cat-file", "blob", f"{commit}:./{path}")
        except GitError:
            return None

    def renamed_to(self, path: str) -> str | None:
        """Where a file that is gone went, through any number of renames, committed or staged."""
        if self.problem or self._commit("HEAD") is None:
            return None
        seen = set()
        while path not in seen and not (self._root / path).exists():
            seen.add(path)
            renames = self._staged_renames
            if path not in renames:
                commit = self._ask("log", "-1", "--format=%H", "--no-renames", "--diff-filter=D", "--", path).strip()
                renames = _by_old_path(self._diff(f"{commit.decode()}^", commit.decode())) if commit else {}
            path = renames.get(path, path)
        return None if path in seen else path

    @cached_property
    def _staged_renames(self) -> dict[str, str]:
        return _by_old_path(self._diff("HEAD"))

    def _diff(self, *commits: str) -> dict[str, str | None]:
        options = ("--name-status", "-z", "--find-renames", "--relative", "--ignore-submodules=none")
        fields = iter(self._paths("diff", *options, *commits, "--"))
        changes: dict[str, str | None] = {}
        for status in fields:
            old = next(fields) if status[0] in "RC" else None
            changes[next(fields)] = old
        return changes

    def _commit(self, ref: str) -> str | None:
        try:
            return self._ask("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
        except GitError:
            return None

    def _paths(self, *arguments: str) -> list[str]:
        return [os.fsdecode(field) for field in self._ask(*arguments).split(b"\0") if field]

    def _ask(self, *arguments: str) -> bytes:
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # or the import itself fails without git
        import git

        # The variables that a hook inherits describe its own working folder, which need not be ours.
        for name in GIT_LOCATION:
            os.environ.pop(name, None)
        try:
            code, stdout, stderr = git.Git(self._root).execute(
                ["git", "--literal-pathspecs", *arguments],
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        except git.GitCommandNotFound:
            raise GitError("git is not installed. Install it") from None
        if code:
            raise GitError(f"git says: {' '.join(stderr.split())}")
        return bytes(stdout)


def _by_old_path(changes: dict[str, str | None]) -> dict[str, str]:
    return {old: new for new, old in changes.items() if old}
