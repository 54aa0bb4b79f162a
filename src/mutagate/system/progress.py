"""How long-running work reports what it is doing."""

from typing import Protocol


class Progress(Protocol):
    """A function that is told the current activity and, if it can be counted, how much of it is done."""

    def __call__(self, activity: str, done: int | None = None, total: int | None = None) -> None: ...


def no_progress(activity: str, done: int | None = None, total: int | None = None) -> None:
    """For work that nobody watches."""
