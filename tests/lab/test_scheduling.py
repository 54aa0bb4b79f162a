"""Several mutants and several workers."""

import itertools
import threading
import time

import pytest

from mutagate.lab.turns import Turns
from tests.lab.scripted import Engine, fails, mutant, named

MANY = [f"m{number}" for number in range(8)]


@pytest.mark.parametrize(("mutants", "workers", "used"), [(0, 3, 0), (4, 3, 1), (5, 3, 2), (101, 3, 3)])
def test_each_mutant_gets_one_verdict_from_no_more_workers_than_pay(mutants, workers, used):
    engine = Engine(lambda _, mutant, __: "failed" if mutant and int(mutant) % 2 else None, workers=workers)
    tested = list(engine.lab.test([mutant(str(number)) for number in range(mutants)]))
    verdicts = sorted((int(item.mutant.replacement), item.decision.status) for item in tested)
    assert verdicts == [(number, "killed" if number % 2 else "survived") for number in range(mutants)]
    assert (engine.places.lent, engine.events.count("close")) == (used, used)


@pytest.mark.parametrize(("mutants", "size"), [(7, 1), (24, 3), (200, 12)])
def test_neighbours_go_to_one_worker(mutants, size):
    first_of_each = {}
    both_started = threading.Barrier(2, timeout=2)

    def script(_, mutant, run):
        if run not in first_of_each:
            first_of_each[run] = int(mutant)
            both_started.wait()

    Engine(script, workers=2).statuses(map(str, range(mutants)))
    assert sorted(first_of_each.values()) == [0, size]


def test_a_test_that_has_killed_is_tried_first_for_the_next_mutant():
    engine = Engine(fails("b"), "ab", seconds=1)
    engine.statuses("mn")
    assert engine.trials.endswith("+m:b n:b +-:b +n:b")


def test_an_error_of_a_worker_ends_the_run():
    with pytest.raises(ZeroDivisionError):
        Engine(lambda *_: 1 / 0, workers=2).statuses(MANY)


@pytest.mark.parametrize(("seconds", "workers", "rounds"), [(0.001, 1, 10), (0.001, 3, 20), (0.1, 1, 2), (1, 1, 0)])
def test_at_the_end_the_killers_run_without_a_mutant_as_often_as_is_cheap(seconds, workers, rounds):
    engine = Engine(fails("b"), "abc", seconds=seconds, workers=workers)
    engine.statuses([*MANY, "last"])
    assert [request.tests for request in engine.requests if request.mutant is None] == [(named("b"),)] * rounds


def test_a_longer_run_can_afford_more_of_that(monkeypatch):
    clock = itertools.count(step=100)
    monkeypatch.setattr("mutagate.lab.lab.monotonic", lambda: 1000 + next(clock))
    engine = Engine(fails(), seconds=0.9)
    engine.statuses("m")
    assert sum(request.mutant is None for request in engine.requests) == 3


def test_without_a_kill_there_is_nothing_to_check():
    engine = Engine(fails(""), seconds=0.001)
    assert (engine.statuses("m"), engine.trials) == ({"m": "survived"}, "m:a")


@pytest.mark.parametrize("needs_whole_suite", [False, True])
def test_the_kills_of_a_test_that_turns_out_flaky_are_tested_again(needs_whole_suite):
    endings = itertools.cycle(["failed", None])

    def script(test, mutant, run):
        if test == "a" and run.request.mutant is None:
            return next(endings)
        is_alone = run.request.tests is not None
        if needs_whole_suite and is_alone and mutant == "m":
            return "missing"
        return "failed" if (test, mutant) in (("a", "m"), ("b", "n")) else None

    engine = Engine(script, "ab", seconds=0.001)
    tested = [(item.mutant.replacement, item.decision.status) for item in engine.lab.test([mutant("m"), mutant("n")])]
    assert tested == [("m", "killed"), ("n", "killed"), ("m", "survived")]


def test_so_are_those_that_needed_it_to_run_first():
    endings = itertools.cycle(["failed", None])

    def script(test, mutant, run):
        if test == "a" and run.request.mutant is None:
            return next(endings)
        return "failed" if test == "b" and mutant else None

    engine = Engine(script, "ab", reach="b", seconds=0.001)
    engine.lab.trust.prerequisites[named("b")] = named("a")
    assert engine.statuses("m") == {"m": "survived"}


def test_tests_that_fail_beside_each_other_take_turns_and_kill_nothing():
    engine = Engine(lambda _, __, run: "failed" if run.has_company() else None, workers=2)
    assert set(engine.statuses(MANY).values()) == {"survived"}
    assert engine.lab.notes() == ["A of the suite fails beside other tests, so one ran at a time."]


def test_kills_from_before_a_collision_was_noticed_are_tested_again():
    def script(_, mutant, run):
        if run.request.mutant is None:  # the check at the end
            return "failed" if run.has_company() else None
        return "failed" if mutant and not engine.lab.trust.colliding else None

    engine = Engine(script, workers=2, seconds=0.001)
    assert set(engine.statuses(MANY).values()) == {"survived"}


def test_kills_that_were_proved_alone_stand():
    engine = Engine(fails(), workers=2)
    engine.lab.trust.colliding = named("a")
    assert len(list(engine.lab.test(list(map(mutant, MANY))))) == len(MANY)


@pytest.mark.parametrize(("suspect", "afterwards"), [("a", None), ("b", named("b"))])
def test_a_flaky_test_that_was_taken_for_a_colliding_one_frees_the_workers(suspect, afterwards):
    endings = iter(["failed"] * 3)
    engine = Engine(lambda *_: next(endings, None), "ab", reach="a", workers=2)
    engine.lab.trust.colliding = named(suspect)
    engine.statuses(MANY)
    assert (engine.lab.trust.flaky, engine.lab.trust.colliding) == ({named("a")}, afterwards)


def test_a_test_that_also_fails_alone_does_not_collide():
    endings = itertools.cycle(["failed", "failed", "failed", None])
    engine = Engine(
        lambda test, _, run: next(endings) if test and run.request.mutant.replacement == "m0" else None, workers=2
    )
    engine.statuses(MANY)
    assert (engine.lab.trust.flaky, engine.lab.trust.colliding) == ({named("a")}, None)


def test_a_worker_is_alone_only_once_all_others_have_finished():
    turns, order = Turns(), []

    def run_alone():
        with turns.alone():
            order.append("alone")

    thread = threading.Thread(target=run_alone, daemon=True)
    with turns.with_others():
        with turns.with_others():
            thread.start()
            time.sleep(0.01)
        time.sleep(0.01)
        order.append("others")
    thread.join(1)
    assert order == ["others", "alone"]


def test_two_workers_that_meet_one_cause_look_into_it_once():
    both_failed = threading.Barrier(2, timeout=2)

    def script(_, __, run):
        if engine.lab.trust.colliding or run.earlier[2:] or len(engine.requests) > 6:
            return None
        if run.request.is_control and not run.request.continues:
            both_failed.wait()
        return "failed"

    engine = Engine(script, workers=2)
    engine.statuses(MANY)
    controls = sum(request.is_control for request in engine.requests)
    assert (engine.lab.trust.colliding, controls) == (named("a"), 2 * 2 + 10)


def test_there_is_a_thread_for_every_worker():
    all_started, started = threading.Barrier(40, timeout=2), set()

    def script(_, __, run):
        if run not in started:
            started.add(run)
            all_started.wait()

    assert len(Engine(script, workers=40).statuses(map(str, range(160)))) == 160


def test_survivors_are_not_tested_again_after_a_collision():
    def script(_, mutant, run):
        if run.request.mutant is None:  # the check at the end
            return "failed" if run.has_company() else None
        return "failed" if mutant == "m0" else None

    tested = list(Engine(script, workers=2, seconds=0.001).lab.test(list(map(mutant, MANY))))
    assert sorted(item.mutant.replacement for item in tested) == ["m0", *MANY]
