"""Being told by the system which paths under some folders were changed. Only Linux can do that."""

import contextlib
import sys

from mutagate.project.copies.tree import child_path

_EVERYTHING = frozenset({""})


class ChangeWatch:
    """Where the system cannot tell, or loses count, the answer is the top folder: anything may have changed."""

    def __init__(self) -> None:
        self._folders: dict[int, str] = {}
        self._events = None
        if sys.platform == "linux":
            import inotify_simple

            self._flags = inotify_simple.flags
            with contextlib.suppress(OSError):  # there is a limit on the number of these
                self._events = inotify_simple.INotify()

    def add(self, path: str, location: str) -> None:
        """Watches one folder, without those inside it. `path` is the name under which it is reported."""
        if self._events is None:
            return
        flags = self._flags
        contents = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        files = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB
        try:
            self._folders[self._events.add_watch(location, contents | files | flags.DELETE_SELF | flags.MOVE_SELF)] = (
                path
            )
        except OSError:
            self.close()

    def take(self) -> frozenset[str]:
        """The paths that were changed since the last call."""
        if self._events is None:
            return _EVERYTHING
        paths = set()
        for event in self._events.read(timeout=0):
            if event.mask & self._flags.Q_OVERFLOW:
                return _EVERYTHING
            folder = self._folders[event.wd]
            paths.add(child_path(folder, event.name) if event.name else folder)
        return frozenset(paths)

    def close(self) -> None:
        if self._events:
            self._events.close()
        self._events = None
