import pytest

from turnstile import TokenBucket


def take_at(bucket, *times):
    return [bucket.take(now) for now in times]


@pytest.mark.parametrize(("burst", "interval_ms"), [(0, 1), (1, 0)])
def test_rejects_settings_below_one(burst, interval_ms):
    with pytest.raises(ValueError, match=r"^burst and interval must be at least 1$"):
        TokenBucket(burst, interval_ms, now=0)


def test_accepts_the_smallest_settings():
    assert take_at(TokenBucket(1, 1, now=0), 0, 0, 1) == [0, 1, 0]


def test_starts_full_and_says_how_long_to_wait():
    assert take_at(TokenBucket(2, 100, now=1000), 1000, 1000, 1000, 1030) == [0, 0, 100, 70]


def test_keeps_the_part_of_an_interval_already_waited():
    assert take_at(TokenBucket(2, 100, now=1000), 1000, 1000, 1150, 1150, 1200) == [0, 0, 0, 50, 0]


def test_refill_caps_at_the_burst():
    assert take_at(TokenBucket(2, 100, now=1000), 9000, 9000, 9000) == [0, 0, 100]


def test_a_clock_that_goes_back_earns_and_costs_nothing():
    assert take_at(TokenBucket(2, 100, now=1000), 500, 500, 500) == [0, 0, 600]
