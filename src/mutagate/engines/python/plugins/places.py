"""Which paths belong to the repository, and making imports of the user's tree lead to the copy."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from typing import Any

from .unpatched import exists, real_path


class Places:
    """`root` is that of the workplace. `origins` are the trees that it is a copy of, if it is one."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.root: str = settings["root"]
        self._origins: list[str] = settings["origins"]
        self._environment = f"{real_path(sys.prefix)}/"

    def name_of(self, path: str) -> str | None:
        """For a real path, the file as mutagate names it."""
        if path.startswith(self._environment) and self._environment.startswith(f"{self.root}/"):
            return None
        return path[len(self.root) + 1 :] if path.startswith(f"{self.root}/") else None

    def in_copy(self, path: str) -> str | None:
        """For a path of the user's tree, the same one in the copy, if that has it."""
        if not self._origins:
            return None
        path = real_path(path)
        for origin in self._origins:
            if f"{path}/".startswith(f"{origin}/") and exists(self.root + path[len(origin) :]):
                return self.root + path[len(origin) :]
        return None

    def redirect_imports(self) -> None:
        """An editable install points at the user's tree, through `sys.path` or through a finder of its own."""
        if self._origins:
            sys.path[:] = [(entry and self.in_copy(entry)) or entry for entry in sys.path]
            sys.meta_path.insert(0, _CopyFinder(self))


class _CopyFinder:
    """Asks the finders after it, and corrects their answer."""

    def __init__(self, places: Places) -> None:
        self._places = places

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec:
                location = spec.has_location and self._places.in_copy(spec.origin or "")
                return spec_from_file_location(name, location) if location else spec
        return None
