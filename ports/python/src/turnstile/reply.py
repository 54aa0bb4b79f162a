from typing import NamedTuple


class Reply(NamedTuple):
    """The answer to one request. `code` is "ok" or names the refusal."""

    code: str
    expires_at: int | None = None
    retry_after_ms: int | None = None
    holder: str | None = None
