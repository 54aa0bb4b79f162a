"""What the lab does when tests fail without a mutant."""

import itertools

import pytest

from mutagate.lab.kill_rule import Decision
from mutagate.lab.trial import Trial
from mutagate.lab.trust import Trust
from mutagate.system.errors import MutagateError
from tests.lab.scripted import Engine, fails, in_turn, mutant, named

A, B, C, D = map(named, "abcd")


def flaky(name, pattern, otherwise=lambda *_: None):
    endings = itertools.cycle(pattern)
    return lambda test, mutant, run: (
        ("failed" if next(endings) == "F" else None) if test == name else otherwise(test, mutant, run)
    )


def needs(requirements, otherwise):
    def script(test, mutant, run):
        is_met = set(requirements.get(test, "")) <= set(run.earlier)
        return otherwise(test, mutant, run) if is_met else "failed"

    return script


def error_of(engine):
    with pytest.raises(MutagateError) as raised:
        engine.decide()
    return raised.value


@pytest.mark.parametrize("pattern", ["F.", "FF.", "F..", "FFF.", "F.F"])
def test_a_flaky_test_earns_no_kill_and_the_others_go_on(pattern):
    engine = Engine(flaky("a", pattern, fails("b")), "ab", seconds=0.01)
    assert (list(engine.lab.test([mutant()]))[-1].decision.killer, engine.lab.trust.flaky) == (B, {A})
    assert engine.lab.notes() == ["A of the suite fails only sometimes, so it earns no kill."]


def test_a_test_that_failed_once_alone_and_never_again_is_flaky():
    engine = Engine(in_turn("failed", "failed", "failed"))
    assert (engine.decide().status, engine.lab.trust.flaky, engine.lab.trust.colliding) == ("survived", {A}, None)


def test_a_known_flaky_test_is_left_out_of_the_whole_suite():
    engine = Engine(lambda test, *_: "failed" if test == "a" else None, "ab", flaky="a", needs_whole_suite=True)
    assert (engine.decide().status, engine.trials) == ("survived", "m:b m:*")


def test_a_flaky_test_that_the_engine_cannot_leave_out_ends_the_run():
    endings = itertools.cycle([Trial("failed", A), Trial("failed", A), Trial("failed", A), None])
    assert error_of(Engine(lambda *_: next(endings), "ba", flaky="a")).code == "unsound-test"


@pytest.mark.parametrize("culprit", [None, named("unknown")])
def test_so_does_a_flaky_failure_of_no_known_test(culprit):
    error = error_of(Engine(in_turn(*[Trial("failed", culprit)] * 3)))
    assert (error.code, str(error).split(" passed")[0]) == (
        "unsound-test",
        "UNKNOWN of the suite" if culprit else "the suite",
    )


def test_what_a_mutant_leaves_outside_the_copy_ends_the_run_with_the_remedy():
    error = error_of(Engine(lambda *_: "failed"))
    assert (error.code, str(error)[:14], str(error)[-22:]) == (
        "unsound-test",
        "A of the suite",
        " or skip a.\nthe output",
    )


def test_a_fresh_start_is_tried_before_that():
    engine = Engine(lambda _, __, run: None if run.request.afresh else "failed")
    assert (engine.decide().status, engine.trials.count("-:*")) == ("survived", 3)
    assert engine.lab.notes() == ["The tests of the suite failed on what earlier runs left, so each run started anew."]
    engine = Engine(
        lambda _, __, run: None if run.request.afresh else "failed", reach="", needs_whole_suite=True, seconds=1
    )
    engine.lab.require_steady()
    assert engine.trials == " ".join(["-:*"] * (1 + 3 + 3))


def test_a_test_runs_after_the_one_that_it_needs():
    engine = Engine(needs({"d": "b"}, fails("d")), "abcd", reach="d")
    assert (engine.decide(), engine.lab.trust.prerequisites) == (Decision("killed", "", D, (B, D)), {D: B})
    assert engine.lab.notes() == ["1 test of the suite passed only after others, and always ran after them: D."]
    assert all(request.mutant == mutant() for request in engine.requests)


def test_a_known_prerequisite_is_tried_first_and_runs_in_a_new_process_each_time():
    engine = Engine(needs({"c": "b", "d": "b"}, fails("")), "abcd", reach="cd")
    engine.lab.trust.prerequisites[D] = B
    assert (engine.decide().status, engine.lab.trust.prerequisites) == ("survived", {C: B, D: B})
    assert (engine.trials.split()[-3:], "abc" in engine.trials) == (["-:bc", "m:bc", "m:bd"], False)


def test_another_test_may_need_another_prerequisite():
    engine = Engine(needs({"c": "a", "d": "b"}, fails("")), "abcd", reach="cd")
    assert (engine.decide().status, engine.lab.trust.prerequisites) == ("survived", {C: A, D: B})


def test_a_test_that_needs_several_others_gets_the_whole_suite():
    engine = Engine(needs({"c": "ab"}, fails("c")), "abc", reach="c")
    assert (engine.decide(), engine.lab.trust.prerequisites) == (Decision("killed", "", C), {C: None})


def test_so_does_one_that_passes_only_in_the_whole_suite():
    engine = Engine(lambda test, _, run: "failed" if test == "b" and run.request.tests else None, "ab", reach="b")
    assert (engine.decide().status, engine.lab.trust.prerequisites) == ("survived", {B: None})


def test_and_one_whose_prerequisite_turns_out_too_little():
    engine = Engine(needs({"c": "ab"}, fails("")), "abc", reach="c")
    engine.lab.trust.prerequisites[C] = A
    assert (engine.decide().status, engine.lab.trust.prerequisites, "-:abc" in engine.trials) == (
        "survived",
        {C: None},
        False,
    )


def test_a_flaky_test_is_nobodys_prerequisite():
    engine = Engine(needs({"c": "b"}, lambda test, *_: "failed" if test == "a" else None), "abc", reach="c", flaky="a")
    assert (engine.decide().status, engine.lab.trust.prerequisites) == ("survived", {C: B})
    trust = Trust([A])
    trust.prerequisites[B] = A
    assert trust.runnable([B, C]) == (C,)


def test_a_long_list_of_dependent_tests_is_cut():
    engine = Engine(fails())
    engine.lab.trust.prerequisites = {named(f"test{number:03}"): A for number in range(100)}
    [note] = engine.lab.notes()
    assert ("100 tests" in note, "TEST000, TEST001" in note, len(note.rpartition(": ")[2])) == (True, True, 301)


def test_one_flaky_test_does_not_make_the_lab_forget_another():
    engine = Engine(in_turn("failed", "failed", "failed"), "ab", flaky="b")
    engine.decide()
    assert engine.lab.trust.flaky == {A, B}


def test_a_failing_control_is_repeated_as_often_as_its_own_time_allows():
    engine = Engine(needs({"c": "ab"}, fails("")), "abc", reach="c", seconds=0.7)
    engine.decide()
    assert (engine.trials.count(" -:c"), " -:bc m:*" in engine.trials) == (1 + 7, True)


def test_the_error_says_where_to_look():
    assert "something outside the copy of the repository. Undo that" in str(error_of(Engine(lambda *_: "failed")))
