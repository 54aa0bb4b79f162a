"""The numbers that go with a progress message."""

import time

_SECONDS_BEFORE_AN_ESTIMATE = 3


class ProgressCounter:
    """Counts the current activity, and estimates the time left from its pace so far. Activities may take turns."""

    def __init__(self) -> None:
        self._started: dict[tuple[str, int], float] = {}

    def describe(self, activity: str, done: int | None, total: int | None) -> str:
        if not total:
            return ""
        elapsed = time.monotonic() - self._started.setdefault((activity, total), time.monotonic())
        if not done or done >= total or elapsed < _SECONDS_BEFORE_AN_ESTIMATE:
            return f"{done}/{total}"
        minutes, seconds = divmod(round(elapsed / done * (total - done)), 60)
        return f"{done}/{total}, about {minutes}:{seconds:02} left"
