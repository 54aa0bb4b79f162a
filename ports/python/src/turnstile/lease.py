from turnstile.reply import Reply


class Lease:
    """Exclusive control, held by one user until it is released or runs out."""

    def __init__(self, max_ttl_ms: int) -> None:
        self._max_ttl_ms = max_ttl_ms
        self._owner: str | None = None
        self._expires_at = 0

    def holder(self, now: int) -> str | None:
        return self._owner if now < self._expires_at else None

    def acquire(self, user: str, ttl_ms: int, now: int) -> Reply:
        if self.holder(now) is not None:
            return Reply("held")
        return self._grant(user, ttl_ms, now)

    def renew(self, user: str, ttl_ms: int, now: int) -> Reply:
        if self.holder(now) != user:
            return Reply("not_holder")
        return self._grant(user, ttl_ms, now)

    def release(self, user: str, now: int) -> Reply:
        if self.holder(now) != user:
            return Reply("not_holder")
        self._owner = None
        return Reply("ok")

    def _grant(self, user: str, ttl_ms: int, now: int) -> Reply:
        if ttl_ms < 1:
            return Reply("bad_ttl")
        self._owner = user
        self._expires_at = now + min(ttl_ms, self._max_ttl_ms)
        return Reply("ok", expires_at=self._expires_at)
