"""Everything that is asked of git. All paths are relative to the folder that holds gates/."""

import contextlib
import os
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mutagate.system.errors import Code, MutagateError
from mutagate.system.process.runner import GIT_LOCATION

_SUBMODULE_MODE = "160000"
_FETCH_HINT = "In CI, check out with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)."


class GitError(MutagateError):
    """git is missing, or a git command failed."""


class Change(NamedTuple):
    """A path that differs between two versions of the repository."""

    path: str
    renamed_from: str | None = None


class Git:
    """The git repository that holds a folder, if there is one."""

    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def problem(self) -> str | None:
        """Why git cannot be used here, if it cannot."""
        if not any((folder / ".git").exists() for folder in (self._root, *self._root.parents)):
            return f"{self._root} is not in a git repository. Run `git init`"
        try:
            self._run("rev-parse", "--git-dir")
        except GitError as error:
            return str(error)
        return None

    def commit_of(self, ref: str) -> str | None:
        try:
            return self._run("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
        except GitError:
            return None

    def is_dirty(self) -> bool:
        return bool(self._run("--no-optional-locks", "status", "--porcelain"))

    def prefix(self) -> str:
        if self.problem:
            return ""
        return self._run("rev-parse", "--show-prefix").decode(errors="replace").rstrip("\n")

    def user(self) -> str | None:
        try:
            return self._run("config", "user.name").decode(errors="replace").strip() or None
        except GitError:
            return None

    def default_branch(self) -> str:
        """The remote's, or else a local one of a usual name, or else the current one."""
        with contextlib.suppress(GitError):
            return (
                self._run("symbolic-ref", "--short", "refs/remotes/origin/HEAD")
                .decode()
                .strip()
                .removeprefix("origin/")
            )
        for name in ("main", "master"):
            if self.commit_of(f"refs/heads/{name}"):
                return name
        with contextlib.suppress(GitError):
            return self._run("symbolic-ref", "--short", "HEAD").decode().strip()
        return "main"

    @cached_property
    def tracked(self) -> frozenset[str]:
        if self.problem:
            return frozenset()
        return frozenset(self._fields("ls-files", "-z", "--recurse-submodules"))

    def tracked_outside_the_root(self) -> list[str]:
        """From the top of the repository."""
        prefix = self.prefix()
        paths = self._fields("-C", "../" * prefix.count("/"), "ls-files", "-z", "--recurse-submodules")
        return [path for path in paths if not path.startswith(prefix)]

    def internal_paths(self, *names: str) -> list[Path]:
        """Where git keeps files such as `index`, which differs in a linked working tree."""
        arguments = [word for name in names for word in ("--git-path", name)]
        return [(self._root / os.fsdecode(line)).resolve() for line in self._run("rev-parse", *arguments).splitlines()]

    def head(self) -> bytes:
        """As the file HEAD has it."""
        try:
            return b"ref: " + self._run("symbolic-ref", "HEAD")
        except GitError:
            return self._run("rev-parse", "HEAD")

    def refs(self) -> bytes:
        """As the file packed-refs has them."""
        return self._run("for-each-ref", "--format=%(objectname) %(refname)")

    def local_settings(self, names: Collection[str]) -> dict[str, str]:
        settings = {}
        for field in self._fields("config", "--local", "--list", "-z"):
            name, _, value = field.partition("\n")
            if name in names:
                settings[name] = value
        return settings

    def untracked(self) -> list[str]:
        return self._fields("ls-files", "-z", "--others", "--exclude-standard")

    def not_ignored(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths that git does not ignore. Outside a repository, all of them."""
        paths = list(paths)
        if not paths or self.problem:
            return paths
        visible = self.tracked.union(self.untracked())
        return [path for path in paths if path in visible]

    def merge_base(self, ref: str) -> str:
        if self.problem:
            raise GitError(Code.GIT_UNAVAILABLE, f"--since needs git: {self.problem}.")
        if self._run("rev-parse", "--is-shallow-repository").strip() == b"true":
            message = (
                f"--since needs the history, and this clone is shallow. Run `git fetch --unshallow`. {_FETCH_HINT}"
            )
            raise GitError(Code.GIT_HISTORY, message)
        commit = self.commit_of(ref)
        if commit is None:
            message = f"--since: git has no commit `{ref}`. Fetch it, or try `origin/{ref}`. {_FETCH_HINT}"
            raise GitError(Code.GIT_HISTORY, message)
        try:
            return self._run("merge-base", commit, "HEAD").decode().strip()
        except GitError:
            message = f"--since: `{ref}` and HEAD share no history. Name another ref. {_FETCH_HINT}"
            raise GitError(Code.GIT_HISTORY, message) from None

    def is_ancestor(self, commit: str, of: str) -> bool:
        try:
            self._run("merge-base", "--is-ancestor", "--end-of-options", commit, of)
        except GitError:
            return False
        return True

    def changes(self, base: str) -> list[Change]:
        """What differs between `base` and the working tree, sorted by path."""
        by_path = {change.path: change for change in self._diff(base)}
        for path in self.untracked():
            by_path[path] = Change(path)
        return sorted(by_path.values())

    def show(self, commit: str, path: str) -> bytes | None:
        try:
            return self._run("cat-file", "blob", f"{commit}:./{path}")
        except GitError:
            return None

    def last_commits(self, path: str, count: int) -> list[str]:
        """The commits that changed a file, the newest first."""
        try:
            return self._run("rev-list", f"--max-count={count}", "HEAD", "--", path).decode().split()
        except GitError:  # no repository, or no commit yet
            return []

    def files_at(self, commit: str, folder: str) -> list[str]:
        return self._fields("ls-tree", "-r", "-z", "--name-only", commit, "--", f"{folder}/")

    def before_conflict(self, path: str) -> bytes | None:
        """The version that both sides of a conflict started from, also once the markers are staged or committed."""
        if (staged := self.show(":1", path)) is not None:
            return staged
        for sides in (("HEAD", "MERGE_HEAD"), ("HEAD^1", "HEAD^2")):
            with contextlib.suppress(GitError):
                return self.show(self._run("merge-base", *sides).decode().strip(), path)
        return None

    def not_checked_out(self) -> list[str]:
        """The submodules that are empty, and the files that a sparse checkout leaves out."""
        if self.problem:
            return []
        paths = []
        for field in self._fields("ls-files", "-z", "-t", "--stage"):
            about, _, path = field.partition("\t")
            tag, mode, *_ = about.split()
            if (mode == _SUBMODULE_MODE and not (self._root / path / ".git").exists()) or (
                tag == "S" and not (self._root / path).exists()
            ):
                paths.append(path)
        return paths

    def renamed_to(self, path: str) -> str | None:
        """Where a file that is gone went, through any number of renames, committed or staged."""
        if self.problem or self.commit_of("HEAD") is None:
            return None
        seen = set()
        while not (self._root / path).exists():
            if path in seen:
                return None
            seen.add(path)
            path = self._next_name(path)
        return path

    def _next_name(self, path: str) -> str:
        """The name that a deleted file got, or its own if it was not renamed."""
        if path in self._staged_renames:
            return self._staged_renames[path]
        deletion = self._run("log", "-1", "--format=%H", "--no-renames", "--diff-filter=D", "--", path).decode().strip()
        if not deletion:
            return path
        return _new_names(self._diff(f"{deletion}^", deletion)).get(path, path)

    @cached_property
    def _staged_renames(self) -> dict[str, str]:
        return _new_names(self._diff("HEAD"))

    def _diff(self, *commits: str) -> list[Change]:
        options = ("--name-status", "-z", "--find-renames", "--relative", "--ignore-submodules=none")
        fields = iter(self._fields("diff", *options, *commits, "--"))
        changes = []
        for status in fields:
            if status[0] in "RC":
                old_path = next(fields)
                changes.append(Change(next(fields), old_path))
            else:
                changes.append(Change(next(fields)))
        return changes

    def _fields(self, *arguments: str) -> list[str]:
        return [os.fsdecode(field) for field in self._run(*arguments).split(b"\0") if field]

    def _run(self, *arguments: str) -> bytes:
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # or the import itself fails without git
        import git

        # The variables that a hook inherits describe its own working folder, which need not be ours.
        for name in GIT_LOCATION:
            os.environ.pop(name, None)
        try:
            exit_code, stdout, stderr = git.Git(self._root).execute(
                ["git", "--literal-pathspecs", "-c", "log.showSignature=false", *arguments],
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        except git.GitCommandNotFound:
            raise GitError(Code.GIT_UNAVAILABLE, "git is not installed. Install it") from None
        if exit_code:
            raise GitError(Code.GIT_UNAVAILABLE, f"git failed: {' '.join(stderr.split())}")
        return bytes(stdout)


def _new_names(changes: list[Change]) -> dict[str, str]:
    return {change.renamed_from: change.path for change in changes if change.renamed_from}
