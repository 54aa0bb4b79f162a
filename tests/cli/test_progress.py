from mutagate.cli import progress_counter


def test_the_time_left_comes_from_the_pace_of_the_current_activity(monkeypatch):
    now = [100]
    monkeypatch.setattr(progress_counter.time, "monotonic", lambda: now[0])
    counter = progress_counter.ProgressCounter()
    assert counter.describe("building", None, None) == ""
    now[0] = 500
    assert counter.describe("testing", 0, 40) == "0/40"
    now[0] = 525
    assert counter.describe("testing", 10, 40) == "10/40, about 1:15 left"
