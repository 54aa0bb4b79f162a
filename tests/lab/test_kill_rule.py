"""What a kill is."""

import pytest

from mutagate.lab.kill_rule import Decision
from mutagate.lab.limits import LimitRule
from mutagate.lab.trial import Trial
from tests.lab.scripted import MEMORY, Engine, fails, in_turn, mutant, named

A, B, C = map(named, "abc")
STEADY = " -:a" * 10


def test_a_kill_is_a_failure_a_control_in_the_state_left_and_a_second_failure():
    engine = Engine(fails())
    assert (engine.decide(), engine.trials) == (Decision("killed", "", A, (A,)), "m:a +-:a +-:a +m:a")
    assert all(request.mutant == mutant() for request in engine.requests)


def test_only_a_tests_first_kill_takes_two_controls():
    engine = Engine(fails())
    engine.decide()
    engine.requests.clear()
    assert (engine.decide().status, engine.trials) == ("killed", "m:a +-:a +m:a")


def test_a_survivor_meets_each_test_that_reaches_it_once():
    engine = Engine(fails(""), "abcd", reach="abc")
    assert (engine.decide(), engine.trials) == (Decision("survived"), "m:a +m:bc")


@pytest.mark.parametrize(("further", "trials"), [("b", "m:a m:b"), (None, "m:a m:*")])
def test_the_engine_may_name_further_tests(further, trials):
    engine = Engine(fails(""), "ab", reach="a", further=further)
    assert (engine.decide().status, engine.trials) == ("survived", trials)
    assert Engine(fails("b"), "ab", reach="a", further=further).decide() == Decision("killed", "", B, (B,))


def test_after_the_whole_suite_there_are_no_further_tests():
    engine = Engine(fails(""), "ab", further="b", needs_whole_suite=True)
    assert (engine.decide().status, engine.trials) == ("survived", "m:a m:*")


def test_a_mutant_that_no_test_reaches_is_only_compiled():
    engine = Engine(lambda *_: None, reach="", further="a", is_covered=False)
    assert (engine.decide(), engine.trials) == (Decision("no_coverage", "no test reaches it"), "m:")
    engine = Engine(lambda *_: "invalid", reach="", is_covered=False)
    assert (engine.decide(), engine.trials) == (Decision("invalid", "the output"), "m:")


def test_a_test_that_only_reads_the_file_can_kill():
    assert Engine(fails(), is_covered=False).decide().status == "killed"


@pytest.mark.parametrize(
    ("ending", "detail"),
    [
        ("deadline", "blocked or endless, while the unmutated tests end in time"),
        ("endless", "endless loop"),
        ("memory", "memory cap exceeded"),
    ],
)
def test_a_timeout_needs_its_control_too(ending, detail):
    engine = Engine(fails(ending=ending))
    assert (engine.decide(), engine.trials) == (Decision("timeout", detail, A, (A,)), "m:a +-:a +-:a +m:a")


def test_the_limits_are_tight_at_first_and_wide_for_the_verdict():
    engine, rule = Engine(fails(), "ab"), LimitRule(MEMORY)
    engine.decide()
    usual = 0.1 + 0.005 + 0.1
    expected = [rule.first(usual), rule.for_control(1), rule.for_control(1), rule.wide(usual)]
    assert [request.limits for request in engine.requests] == [pytest.approx(limits) for limits in expected]


def test_a_slow_or_large_control_widens_the_limits():
    engine = Engine(lambda _, mutant, __: "deadline" if mutant else Trial("passed", seconds=7, peak_bytes=MEMORY))
    engine.decide()
    assert engine.requests[-1].limits == LimitRule(2 * MEMORY).wide(7)


def test_a_mutant_that_is_only_slow_goes_on_to_the_next_tests():
    engine = Engine(
        lambda test, mutant, run: "deadline" if test == "a" and run.request.limits.wall_seconds < 5 else None, "ab"
    )
    assert (engine.decide().status, engine.trials) == ("survived", f"m:a +-:a +-:a +m:a m:a{STEADY} m:a +m:b")


def test_a_slow_mutant_can_still_fail_a_later_test_of_its_stage():
    def script(test, mutant, run):
        if mutant and test == "b" and run.request.limits.wall_seconds < 5:
            return "deadline"
        return "failed" if mutant and test == "c" else None

    engine = Engine(script, "abc")
    assert (engine.decide().killer, engine.trials.split()[-4:]) == (C, ["m:bc", "-:c", "+-:c", "+m:c"])


def test_a_failure_in_the_first_trial_with_wide_limits_is_proved_in_its_state():
    engine = Engine(in_turn("deadline", *[None] * 14, "failed", None, "failed"))
    assert (engine.decide().status, engine.trials.split()[-3:]) == ("killed", ["m:a", "+-:a", "+m:a"])


@pytest.mark.parametrize(("killer", "proof"), [("b", "-:b +-:b +m:b"), ("c", "-:c +-:c +m:c")])
def test_a_killer_that_ran_after_other_tests_has_to_kill_without_them(killer, proof):
    engine = Engine(fails(killer), "abc")
    assert (engine.decide().proof, engine.trials) == ((named(killer),), f"m:a +m:bc {proof}")


@pytest.mark.parametrize(("killer", "proof"), [("a", "+-:a +-:a +m:a"), ("b", "-:b +-:b +m:b")])
def test_only_the_first_test_of_a_process_is_proved_there(killer, proof):
    engine = Engine(fails(killer), "ab", seconds=0.01)
    assert (engine.decide().status, engine.trials) == ("killed", f"m:ab {proof}")


@pytest.mark.parametrize("culprit", [None, named("unknown")])
def test_without_a_known_culprit_the_whole_stage_is_repeated(culprit):
    engine = Engine(lambda _, mutant, __: mutant and Trial("failed", culprit), "ab", seconds=0.01)
    assert (engine.decide(), engine.trials) == (Decision("killed", "", culprit, (A, B)), "m:ab +-:ab +-:ab +m:ab")


def test_a_failure_of_the_whole_suite_with_no_culprit_is_proved_in_its_state():
    engine = Engine(lambda _, mutant, __: mutant and Trial("failed"), reach="", needs_whole_suite=True)
    assert (engine.decide(), engine.trials) == (Decision("killed"), "m:* +-:* +-:* +m:*")


def test_what_a_failure_leaves_in_the_copy_does_not_cost_the_kill():
    def script(_, mutant, run):
        if mutant:
            run.litter.add("lock")
        return "failed" if run.litter else None

    engine = Engine(script)
    assert (engine.decide().status, engine.trials) == ("killed", f"m:a +-:a{STEADY} -:a +-:a +m:a")


def test_a_test_that_cannot_run_twice_in_a_process_gets_a_new_one_each_time():
    engine = Engine(lambda _, mutant, run: "failed" if mutant == "bad" or run.earlier else None)
    assert engine.decide("bad").status == "killed"
    engine.requests.clear()
    assert (engine.decide("bad").status, engine.trials) == ("killed", "bad:a -:a bad:a")


def test_a_test_that_fails_its_second_control_is_checked_for_flakiness():
    engine = Engine(in_turn("failed", None, "failed", *[None] * 10, "failed"))
    assert (engine.decide().status, engine.trials) == ("killed", f"m:a +-:a +-:a{STEADY} m:a")


def test_an_answer_that_the_control_cached_does_not_hide_the_mutant():
    engine = Engine(lambda _, mutant, run: "failed" if mutant and not run.earlier else None)
    assert (engine.decide().status, engine.trials) == ("killed", "m:a +-:a +-:a +m:a m:a")


def test_a_failure_that_does_not_come_again_is_left_to_the_whole_suite():
    engine = Engine(in_turn("failed"), "ab")
    assert (engine.decide().status, engine.trials) == ("survived", f"m:a +-:a +-:a +m:a m:a{STEADY} m:*")
    assert engine.requests[-1].limits == pytest.approx(LimitRule(MEMORY).wide(0.1 + 0.005 + 1))
    assert all(request.mutant == mutant() for request in engine.requests)


def test_a_kill_that_takes_two_tests_is_proved_with_the_whole_suite():
    engine = Engine(
        lambda test, mutant, run: "failed" if mutant and (test, run.earlier[-1:]) == ("b", ["a"]) else None, "ab"
    )
    assert (engine.decide(), engine.trials.split()[-4:]) == (Decision("killed", "", B), ["m:*", "-:*", "+-:*", "+m:*"])


def test_the_whole_suite_has_to_fail_twice_as_well():
    assert Engine(in_turn("missing", "failed")).decide() == Decision("survived")


def test_tests_whose_names_change_are_left_to_the_whole_suite():
    engine = Engine(lambda _, __, run: run.request.tests and "missing")
    assert (engine.decide().status, engine.trials) == ("survived", "m:a m:*")
    engine = Engine(in_turn("failed", "missing", *["missing"] * 11))
    assert (engine.decide().status, engine.trials) == ("survived", f"m:a +-:a{STEADY} -:a m:*")


def test_a_tools_kill_stands_for_the_first_failure():
    engine = Engine(fails())
    assert (engine.lab.test_one(mutant(), was_seen_to_fail=True).status, engine.trials) == ("killed", "-:* +-:* +m:*")
    assert Engine(fails("")).lab.test_one(mutant(), was_seen_to_fail=True) == Decision("survived")
    assert Engine(fails(ending="invalid")).lab.test_one(mutant(), was_seen_to_fail=True) == Decision(
        "invalid", "the output"
    )


def test_the_engine_ends_its_processes_before_a_restore_and_after_the_verdict():
    engine = Engine(fails())
    engine.decide()
    assert engine.events == ["settle", "run", "run", "run", "run", "settle", "close"]


def test_a_test_is_checked_for_flakiness_only_once():
    engine = Engine(in_turn("failed", *[None] * 15, "failed"))
    engine.decide()
    engine.requests.clear()
    assert (engine.decide().status, engine.trials) == ("survived", "m:a +-:a +m:a m:a m:*")


def test_a_slow_test_is_checked_fewer_times():
    engine = Engine(in_turn("failed", None, "failed"), seconds=0.995)
    engine.decide()
    assert (engine.trials.count(" -:a"), {request.mutant.replacement for request in engine.requests}) == (5, {"m"})


def test_a_control_that_fails_says_nothing_about_memory():
    engine = Engine(in_turn("failed", Trial("memory", peak_bytes=10 * MEMORY)))
    engine.decide()
    assert engine.requests[-1].limits.memory_bytes == MEMORY


def test_the_workplace_is_in_order_when_the_engine_looks_for_further_tests():
    assert Engine(lambda _, __, run: run.litter.add("left")).decide().status == "survived"


def test_a_limit_that_is_hit_twice_by_several_tests_together_is_left_to_the_whole_suite():
    engine = Engine(
        lambda test, mutant, run: "deadline" if mutant and run.earlier[-1:] == ["a"] and test == "b" else None,
        "ab",
        seconds=0.01,
    )
    assert engine.decide() == Decision("timeout", "blocked or endless, while the unmutated tests end in time", B)
