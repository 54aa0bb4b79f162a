"""Letting workers run side by side, or one of them alone."""

import contextlib
import threading
from collections.abc import Iterator


class Turns:
    """Once a worker asks to be alone, no other starts until it has had its turn."""

    def __init__(self) -> None:
        self._entrance = threading.Lock()
        self._changed = threading.Condition()
        self._running = 0

    @contextlib.contextmanager
    def with_others(self) -> Iterator[None]:
        with self._entrance, self._changed:
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify()

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        with self._entrance:
            with self._changed:
                self._changed.wait_for(lambda: self._running == 0)
            yield
