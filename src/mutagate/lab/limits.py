"""How much time and memory a trial gets."""

from mutagate.lab.trial import NO_MEMORY_CAP, Limits, Trial


class LimitRule:
    """A first trial gets little room, so that a mutant which never ends is cheap. Only wide limits give a verdict."""

    def __init__(self, memory_bytes: int) -> None:
        self._memory_bytes = memory_bytes

    def first(self, usual_seconds: float) -> Limits:
        return Limits(0.5 + 3 * usual_seconds, 0.1 + 3 * usual_seconds, self._memory_bytes)

    def wide(self, usual_seconds: float) -> Limits:
        return Limits(5 + 10 * usual_seconds, 1 + 10 * usual_seconds, self._memory_bytes)

    def for_control(self, usual_seconds: float) -> Limits:
        """Unmutated tests are stopped only where they are plainly stuck."""
        seconds = 15 + 30 * usual_seconds
        return Limits(seconds, seconds, NO_MEMORY_CAP)

    def learn_from(self, control: Trial) -> None:
        """Tests that need much memory by themselves must not kill a mutant with it."""
        self._memory_bytes = max(self._memory_bytes, 2 * control.peak_bytes)


def repeats_within(budget_seconds: float, usual_seconds: float, least: int) -> int:
    """How often to run unmutated tests, to see whether they always pass."""
    return max(least, min(10, int(budget_seconds / usual_seconds)))
