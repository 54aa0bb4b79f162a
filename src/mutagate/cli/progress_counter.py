"""The numbers that go with a progress message."""

import time

_SECONDS_BEFORE_AN_ESTIMATE = 3


class ProgressCounter:
    """Counts the current activity, and estimates the time left from its pace so far."""

    def __init__(self) -> None:
        self._activity = ""
        self._started = 0.0

    def describe(self, activity: str, done: int | None, total: int | None) -> str:
        if activity != self._activity:
            self._activity = activity
            self._started = time.monotonic()
        if not total:
            return ""
        elapsed = time.monotonic() - self._started
        if not done or done >= total or elapsed < _SECONDS_BEFORE_AN_ESTIMATE:
            return f"{done}/{total}"
        minutes, seconds = divmod(round(elapsed / done * (total - done)), 60)
        return f"{done}/{total}, about {minutes}:{seconds:02} left"
