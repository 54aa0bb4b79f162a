"""Finding scopes by the names that people type."""

import fnmatch
from collections.abc import Collection


def scopes_named(pattern: str, names: Collection[str]) -> set[str]:
    """Those that a glob names, with the scopes inside them. If there are none, `Encode` finds `Sqids.Encode`."""
    for full_name in (pattern, f"*.{pattern}"):
        globs = (full_name, f"{full_name}.*")
        if fitting := {name for name in names if any(fnmatch.fnmatchcase(name, glob) for glob in globs)}:
            return fitting
    return set()
