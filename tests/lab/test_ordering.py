"""The order of tests, their stages, and their limits."""

from types import SimpleNamespace

import pytest
from msgspec import structs

from mutagate.lab.baseline import run_until_green
from mutagate.lab.kill_rule import Decision
from mutagate.lab.limits import LimitRule, repeats_within
from mutagate.lab.opening import open_lab, with_decision
from mutagate.lab.ordering import Ranking, stages_of
from mutagate.lab.trial import Reach, Request, Tests, Trial
from mutagate.lab.trust import Trust
from mutagate.source.file import Source
from tests.lab.scripted import SOURCE, Engine, fails, mutant, named

A, B, C = map(named, "abc")
SAME_LINE, SAME_FUNCTION = SOURCE.text.index("1\n"), SOURCE.text.index("return a")
ELSEWHERE = len(SOURCE.text) - 2


def first_of(seconds, kills=(), last_killers=(), start=20):
    ranking = Ranking(
        SimpleNamespace(seconds=seconds), lambda _: SOURCE, lambda asked: last_killers if asked.file else ()
    )
    for place in kills:
        ranking.note(mutant(start=place), list(seconds)[-1])
    return ranking.ranked(mutant(start=start), list(seconds))[0]


@pytest.mark.parametrize(
    ("kills", "worth"),
    [
        ([], 1),
        ([ELSEWHERE], 2),
        ([ELSEWHERE] * 2, 2),
        ([SAME_FUNCTION], 6),
        ([SAME_FUNCTION] * 2, 10),
        ([SAME_LINE], 26),
    ],
)
def test_kills_nearby_make_up_for_a_tests_time(kills, worth):
    assert [first_of({A: 1, B: worth + more}, kills) for more in (-0.1, 0.1)] == [B, A]


def test_so_does_the_functions_name_in_the_tests():
    namesake = named("test_Sec_ond")
    assert [first_of({A: 1, namesake: seconds}, start=ELSEWHERE) for seconds in (3.9, 4.1)] == [namesake, A]
    assert first_of({A: 0.011, namesake: 0.001}, start=SOURCE.text.index("\nclass")) == namesake


def test_only_the_last_part_of_a_scope_is_the_functions_name():
    source = Source("a.py", "class A:\n    class B:\n        def go(a):\n            return a\n")
    ranking = Ranking(SimpleNamespace(seconds={A: 1, named("test_go"): 2}), lambda _: source, lambda _: ())
    assert ranking.ranked(mutant(start=len(source.text) - 2), [A, named("test_go")])[0] == named("test_go")


def test_the_last_killer_comes_first_whatever_it_costs():
    assert first_of({A: 1, B: 1000}, last_killers=[B]) == B


def test_very_quick_tests_count_as_equally_quick():
    assert [first_of({A: seconds, B: 0.001}) for seconds in (0.01, 0.011)] == [A, B]


def stages(seconds, trust=None, start=1, **about):
    grouped = stages_of(list(seconds), Reach([], start, **about), seconds, trust or Trust())
    return [stage and "".join(test.name for test in stage) for stage in grouped]


def test_stages_grow():
    assert list(map(len, stages({named(chr(number)): 2 for number in range(200)}, start=2))) == [1, 7, 33, 139, 20]
    assert stages({A: 0.5, B: 0.5, C: 0.5}) == ["ab", "c"]


def test_before_the_whole_suite_only_the_likeliest_tests_of_one_file_are_tried():
    seconds = {A: 0.4, named("x", "other"): 0.1, B: 0.4, C: 0.4}
    assert stages(seconds, needs_whole_suite=True) == ["ab", None]


def test_limits():
    rule = LimitRule(100)
    assert (rule.first(2), rule.wide(2), rule.for_control(2)) == ((6.5, 6.1, 100), (25, 21, 100), (75, 75, 2**62))
    assert [repeats_within(8, usual, least=3) for usual in (0.1, 2, 8)] == [10, 4, 3]


@pytest.mark.parametrize(
    ("endings", "last", "failures"),
    [
        ("passed", "passed", 0),
        ("failed failed passed", "passed", 2),
        ("failed failed failed", "failed", 2),
        ("deadline", "deadline", 0),
    ],
)
def test_a_baseline_gets_three_tries(endings, last, failures):
    trials = iter(Trial(ending, A) for ending in endings.split())
    assert run_until_green(lambda: next(trials)) == (Trial(last, A), [A] * failures)


def test_a_decision_as_a_mutant():
    def fields(decision):
        decided = with_decision(
            structs.replace(mutant(), killed_by=("earlier",)), decision, lambda test: test.name.upper()
        )
        return decided.status, decided.detail, decided.killed_by, decided.covered_by, decided.proof

    assert fields(Decision("killed", "", A, (B, A))) == ("killed", "", ("A",), (), (B, A))
    assert fields(Decision("timeout", "why", A)) == ("timeout", "why", (), ("A",), ())
    assert fields(Decision("survived")) == ("survived", "", (), (), ())


def test_a_jobs_lab_has_its_memory_cap_its_flaky_tests_and_its_last_killers():
    engine = Engine(fails("abc"), "abc")
    port = SimpleNamespace(checkout={"a.py": SOURCE}, gate=SimpleNamespace(memory_mb=3))
    job = SimpleNamespace(port=port, runner=engine.lab._runner)
    [tested] = open_lab(job, engine, engine.places, [A], lambda _: [A, C]).test([mutant()])
    assert (tested.decision.killer, engine.requests[0].limits.memory_bytes) == (C, 3 * 2**20)
    assert open_lab(job, engine, engine.places).test_one(mutant()).killer == A
    with pytest.raises(ZeroDivisionError):  # the job's runner is what stops the other workers
        list(open_lab(job, Engine(lambda *_: 1 / 0), engine.places).test([mutant()]))


def test_what_an_engine_need_not_say():
    assert Request(None, (), None)[3:] == (False, False, False, frozenset())
    assert (Trial("passed")[1:], Reach([], 0)[2:], Trust().needs_fresh_start) == (
        (None, 0, 0, ""),
        (True, False),
        False,
    )
    assert type(None) in Tests.__args__
