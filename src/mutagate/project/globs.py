"""Matching paths against the globs of a gate file."""

from collections.abc import Iterable

from wcmatch import glob

GLOB_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.DOTGLOB | glob.FORCEUNIX


class Globs:
    """A set of globs. Each also matches all that is under it, and itself taken literally, as `[id].ts` needs."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._literals = {pattern.rstrip("/") for pattern in patterns}
        forms = []
        for pattern in self._literals:
            forms += [pattern, f"{pattern}/**"]
        self._compiled = glob.compile(forms, flags=GLOB_FLAGS, limit=0)

    def match(self, path: str) -> bool:
        return path in self._literals or self._compiled.match(path)

    def match_any(self, paths: Iterable[str]) -> bool:
        return any(map(self.match, paths))
