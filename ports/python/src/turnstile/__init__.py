"""A small control channel. Times are whole milliseconds, passed in as `now`."""

from turnstile.bucket import TokenBucket
from turnstile.channel import Channel
from turnstile.lease import Lease
from turnstile.reply import Reply

__all__ = ["Channel", "Lease", "Reply", "TokenBucket"]
