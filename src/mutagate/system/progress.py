"""How long-running work reports what it is doing."""

import time
from collections import defaultdict
from typing import Protocol


class Progress(Protocol):
    """A function that is told the current activity and, if it can be counted, how much of it is done."""

    def __call__(self, activity: str, done: int | None = None, total: int | None = None) -> None: ...


def no_progress(activity: str, done: int | None = None, total: int | None = None) -> None:
    """For work that nobody watches."""


class PhaseClock:
    """Passes progress on, and adds up the time spent in each activity."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._seconds: dict[str, float] = defaultdict(float)
        self._activity = "starting"
        self._since = time.monotonic()

    def __call__(self, activity: str, done: int | None = None, total: int | None = None) -> None:
        self._switch_to(activity.partition(":")[0])
        self._progress(activity, done, total)

    def seconds(self) -> dict[str, float]:
        self._switch_to(self._activity)
        return {activity: round(seconds, 3) for activity, seconds in self._seconds.items()}

    def _switch_to(self, activity: str) -> None:
        now = time.monotonic()
        self._seconds[self._activity] += now - self._since
        self._activity, self._since = activity, now
