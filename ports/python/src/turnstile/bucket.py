class TokenBucket:
    """Holds up to `burst` tokens and earns one every `interval_ms`."""

    def __init__(self, burst: int, interval_ms: int, now: int) -> None:
        if burst < 1 or interval_ms < 1:
            raise ValueError("burst and interval must be at least 1")
        self._burst = burst
        self._interval_ms = interval_ms
        self._tokens = burst
        self._earned_until = now

    def take(self, now: int) -> int:
        """Takes one token and returns 0, or returns the milliseconds until the next one."""
        self._refill(now)
        if self._tokens == 0:
            return self._earned_until + self._interval_ms - now
        self._tokens -= 1
        return 0

    def _refill(self, now: int) -> None:
        if now < self._earned_until:
            return
        earned = (now - self._earned_until) // self._interval_ms
        self._earned_until += earned * self._interval_ms
        self._tokens = min(self._tokens + earned, self._burst)
