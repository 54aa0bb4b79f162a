from collections.abc import Mapping

from turnstile.bucket import TokenBucket
from turnstile.lease import Lease
from turnstile.reply import Reply


class Channel:
    """Authorizes a request, charges it to the bucket, then applies it to the lease."""

    def __init__(self, users_by_token: Mapping[str, str], bucket: TokenBucket, lease: Lease) -> None:
        self._users_by_token = users_by_token
        self._bucket = bucket
        self._lease = lease

    def handle(self, op: str, token: str, ttl_ms: int, now: int) -> Reply:
        if op == "health":
            return Reply("ok")
        user = self._users_by_token.get(token)
        if user is None:
            return Reply("unauthorized")
        wait_ms = self._bucket.take(now)
        if wait_ms > 0:
            return Reply("rate_limited", retry_after_ms=wait_ms)
        match op:
            case "status":
                return Reply("ok", holder=self._lease.holder(now))
            case "acquire":
                return self._lease.acquire(user, ttl_ms, now)
            case "renew":
                return self._lease.renew(user, ttl_ms, now)
            case "release":
                return self._lease.release(user, now)
            case _:
                return Reply("unknown_op")
