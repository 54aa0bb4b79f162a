"""Being told by the system which paths under some folders were changed or opened. Only Linux can do that."""

import contextlib
import sys

from mutagate.project.copies.tree import child_path

_EVERYTHING = frozenset({""})


class ChangeWatch:
    """Where the system cannot tell, or loses count, the answer is the top folder: anything may have changed."""

    def __init__(self) -> None:
        self._folders: dict[int, str] = {}
        self.opened: set[str] = set()
        self.has_lost_count = False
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
        files = flags.OPEN | flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB
        try:
            self._folders[self._events.add_watch(location, contents | files | flags.DELETE_SELF | flags.MOVE_SELF)] = (
                path
            )
        except OSError:
            self.close()

    def take(self) -> frozenset[str]:
        """The paths that were changed since the last call. Those that were opened are added to `opened`."""
        if self._events is None:
            self.has_lost_count = True
            return _EVERYTHING
        changed: set[str] = set()
        for event in self._events.read(timeout=0):
            if event.mask & self._flags.Q_OVERFLOW:
                self.has_lost_count = True
                return _EVERYTHING
            folder = self._folders[event.wd]
            path = child_path(folder, event.name) if event.name else folder
            (self.opened if event.mask & self._flags.OPEN else changed).add(path)
        return frozenset(changed)

    def forget(self) -> None:
        """Drops what has happened since `take`."""
        if self._events:
            self._events.read(timeout=0)

    def close(self) -> None:
        if self._events:
            self._events.close()
        self._events = None
