import pytest

from turnstile import Lease, Reply


@pytest.fixture
def lease():
    return Lease(max_ttl_ms=500)


@pytest.mark.parametrize(("ttl_ms", "expires_at"), [(1, 1001), (500, 1500), (501, 1500)])
def test_grants_the_ttl_up_to_the_limit(lease, ttl_ms, expires_at):
    assert lease.acquire("a", ttl_ms, now=1000) == Reply("ok", expires_at=expires_at)


def test_starts_free_whatever_the_time(lease):
    assert [lease.holder(now) for now in (-1, 0, 1)] == [None, None, None]


def test_refuses_a_ttl_below_one(lease):
    assert lease.acquire("a", 0, now=1000) == Reply("bad_ttl")
    assert lease.holder(1000) is None


def test_runs_out_at_its_expiry(lease):
    lease.acquire("a", 100, now=1000)
    assert lease.holder(1099) == "a"
    assert lease.holder(1100) is None


def test_cannot_be_acquired_while_held(lease):
    lease.acquire("a", 100, now=1000)
    assert lease.acquire("b", 100, now=1050) == Reply("held")
    assert lease.acquire("a", 100, now=1050) == Reply("held")


def test_only_the_holder_renews(lease):
    lease.acquire("a", 100, now=1000)
    assert lease.renew("b", 100, now=1050) == Reply("not_holder")
    assert lease.renew("a", 100, now=1050) == Reply("ok", expires_at=1150)
    assert lease.holder(1149) == "a"


def test_only_the_holder_releases(lease):
    lease.acquire("a", 100, now=1000)
    assert lease.release("b", now=1050) == Reply("not_holder")
    assert lease.release("a", now=1050) == Reply("ok")
    assert lease.holder(1050) is None
