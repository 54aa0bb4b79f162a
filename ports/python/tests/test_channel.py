from turnstile import Channel, Lease, Reply, TokenBucket


def open_channel(burst):
    return Channel({"token-a": "a"}, TokenBucket(burst, 100, now=0), Lease(500))


def test_health_needs_no_token():
    assert open_channel(burst=1).handle("health", "", 0, now=0) == Reply("ok")


def test_an_unknown_token_is_refused_and_not_charged():
    channel = open_channel(burst=1)
    assert channel.handle("status", "other", 0, now=0) == Reply("unauthorized")
    assert channel.handle("status", "token-a", 0, now=0) == Reply("ok")


def test_an_unknown_operation_is_refused_and_charged():
    channel = open_channel(burst=1)
    assert channel.handle("jump", "token-a", 0, now=0) == Reply("unknown_op")
    assert channel.handle("status", "token-a", 0, now=99) == Reply("rate_limited", retry_after_ms=1)


def test_carries_a_lease_through_its_life():
    channel = open_channel(burst=5)
    assert channel.handle("acquire", "token-a", 200, now=0) == Reply("ok", expires_at=200)
    assert channel.handle("status", "token-a", 0, now=10) == Reply("ok", holder="a")
    assert channel.handle("renew", "token-a", 300, now=20) == Reply("ok", expires_at=320)
    assert channel.handle("release", "token-a", 0, now=30) == Reply("ok")
    assert channel.handle("status", "token-a", 0, now=40) == Reply("ok")
