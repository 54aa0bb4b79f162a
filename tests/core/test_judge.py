import pytest
from msgspec.structs import replace

from mutagate.core.assessment import Assessment, MutantIndex
from mutagate.core.judge import judge
from mutagate.core.matching import Match, Miss
from mutagate.core.mutant import Mutant
from mutagate.core.rules import JudgeRules, Limits
from mutagate.core.run_checks import RunProblem, RunProblemKind, check_run
from mutagate.core.witness import Refutation, Witness
from tests.core.helpers import Files, World, every, function, mutant

TODAY = "2026-06-15"
TEXT = function("x > 1;")


def ruled(status, *kinds, text=TEXT, entry=None, **keys):
    """The verdict on one mutant, and the results for its entries."""
    entries = [replace(World(TEXT, [mutant(TEXT, ">")]).entry(kind=kind), **entry or {}) for kind in kinds]
    world = World(text, [mutant(text, ">", status=status)])
    matches = [world.matcher.match(entry) for entry in entries]
    verdicts, entry_results = judge(world.found, matches, JudgeRules(TODAY, **keys))
    assert [result.match for result in entry_results] == matches
    return verdicts[world.found[0].id], entry_results


@pytest.mark.parametrize(
    ("status", "keys", "verdict"),
    [
        ("killed", {"timeouts_fail": True, "crashes_fail": True}, "detected"),
        ("timeout", {"crashes_fail": True}, "detected"),
        ("timeout", {"timeouts_fail": True}, "unexcused"),
        ("survived", {}, "unexcused"),
        ("no_coverage", {}, "unexcused"),
        ("crashed", {"timeouts_fail": True}, "uncounted"),
        ("crashed", {"crashes_fail": True}, "unexcused"),
        ("invalid", {}, "uncounted"),
        ("ignored", {}, "uncounted"),
    ],
)
def test_verdicts_with_no_entry(status, keys, verdict):
    assert ruled(status, **keys) == (verdict, [])


@pytest.mark.parametrize(
    ("status", "kind", "verdict", "state"),
    [
        ("survived", "equivalent", "excused", "used"),
        ("survived", "debt", "debt", "used"),
        ("survived", "unreachable", "unexcused", "unchecked"),
        ("no_coverage", "unreachable", "excused", "used"),
        ("no_coverage", "debt", "debt", "used"),
        ("no_coverage", "equivalent", "unexcused", "unchecked"),
        ("unmutated", "unreachable", "excused", "used"),
        ("unmutated", "equivalent", "unexcused", "unchecked"),
        ("killed", "equivalent", "detected", "stale"),
        ("timeout", "equivalent", "detected", "unchecked"),
        ("ignored", "debt", "uncounted", "unchecked"),
    ],
)
def test_verdicts_with_an_entry(status, kind, verdict, state):
    actual, [result] = ruled(status, kind)
    assert (actual, result.state, result.recheck) == (verdict, state, False)


def test_a_timeout_that_fails_the_gate_can_be_excused():
    assert ruled("timeout", "equivalent", timeouts_fail=True)[0] == "excused"


@pytest.mark.parametrize("kinds", [("debt", "equivalent"), ("equivalent", "debt")])
def test_a_review_counts_for_more_than_debt(kinds):
    assert ruled("survived", *kinds)[0] == "excused"


@pytest.mark.parametrize(
    ("expires", "verdict", "state"), [(TODAY, "debt", "used"), ("2026-06-14", "unexcused", "expired")]
)
def test_an_entry_holds_through_its_last_day(expires, verdict, state):
    actual, [result] = ruled("survived", "debt", entry={"expires": expires})
    assert (actual, result.state) == (verdict, state)


@pytest.mark.parametrize(
    ("kind", "entry", "recheck"),
    [("equivalent", {}, True), ("debt", {}, False), ("equivalent", {"anchor": None}, False)],
)
def test_a_changed_function_calls_for_another_look_at_a_review(kind, entry, recheck):
    _, [result] = ruled("survived", kind, text=function("x > 1;", "more();"), entry=entry)
    assert (result.state, result.recheck) == ("used", recheck)


def test_an_entry_that_excuses_nothing_needs_no_recheck():
    assert ruled("killed", "equivalent", text=function("x > 1;", "more();"))[1][0].recheck is False


def test_the_state_of_an_entry_with_no_mutant():
    entry = World(TEXT, [mutant(TEXT, ">")]).entry()
    entry_results = judge([], [Match(entry, miss=miss) for miss in Miss], JudgeRules(TODAY)).entry_results
    assert [result.state for result in entry_results] == [*["stale"] * 4, *["ambiguous"] * 2, "unchecked"]


def run(file="a", **counts):
    return [Mutant(file, 0, 0, "M", "", status) for status, count in counts.items() for _ in range(count)]


@pytest.mark.parametrize(
    ("mutants", "expected"),
    [
        (run(killed=5, pending=1), RunProblem(RunProblemKind.PENDING, 1, 6)),
        (run(ignored=2, invalid=1, no_coverage=1), RunProblem(RunProblemKind.NONE_TESTED, 0, 4)),
        (run(survived=20), RunProblem(RunProblemKind.NONE_KILLED, 20, 20)),
        (run(survived=19, no_coverage=50), None),
        (run(survived=50, killed=1), None),
        (run(timeout=1), RunProblem(RunProblemKind.ALL_LOST, 1, 1)),
        (run(timeout=1, crashed=1, invalid=3), RunProblem(RunProblemKind.ALL_LOST, 2, 2)),
        (run(timeout=5, killed=1), None),
        (run(timeout=3, crashed=3, killed=10, survived=7), RunProblem(RunProblemKind.MANY_LOST, 6, 23)),
        (run(timeout=6, killed=18), None),
        (
            run(crashed=6, killed=50, survived=2, timeout=1, invalid=9) + run("b", killed=99),
            RunProblem(RunProblemKind.FILE_CRASHES, 6, 59, "a"),
        ),
        (run(crashed=6, killed=52, survived=1, timeout=1), None),
        (run(crashed=5) + run("b", crashed=5) + run("c", killed=99), None),
    ],
)
def test_runs_that_cannot_be_believed(mutants, expected):
    assert check_run(mutants, Limits(), full=True) == expected


def test_a_partial_run_may_test_nothing():
    assert check_run(run(no_coverage=1), Limits(all_lost=0), full=False) is None


def test_the_limits_can_be_moved():
    assert check_run(run(survived=20), Limits(no_kill=21), full=True) is None
    assert check_run(run(timeout=2), Limits(all_lost=3), full=True) is None
    assert check_run(run(timeout=6, killed=6), Limits(lost_share=0.5), full=True) is None
    assert check_run(run(crashed=1, killed=1), Limits(file_crashes=0), full=True).kind is RunProblemKind.FILE_CRASHES


@pytest.mark.parametrize(
    ("kind", "verdict", "state"), [("equivalent", "unexcused", "refuted"), ("debt", "debt", "used")]
)
def test_a_witness_refutes_a_claim_but_not_debt(kind, verdict, state):
    text = function("x > 1;", "y > 2;")
    world = World(text, every(text, ">"))
    witness = Witness("1", "true", "false")
    refutations = [Refutation(world.entry(0), witness), Refutation(replace(world.entry(1), file="gone.ts"), witness)]
    files = Files({"a.ts": text})
    index = MutantIndex(every(text, ">"), files, files, refutations)
    assessment = Assessment(index, [world.entry(0, kind), world.entry(1)], JudgeRules(TODAY))
    assert index.witnesses == {world.found[0].id: witness}
    assert list(assessment.verdicts.values()) == [verdict, "excused"]
    assert [result.state for result in assessment.entry_results] == [state, "used"]


@pytest.mark.parametrize(
    ("kind", "status", "detail", "state"),
    [
        ("debt", "ignored", "ignore rule: noise", "stale"),
        ("equivalent", "ignored", "ignore rule: noise", "unchecked"),
        ("debt", "ignored", "a comment", "unchecked"),
        ("debt", "survived", "ignore rule: noise", "used"),
    ],
)
def test_a_rule_pays_off_debt_and_leaves_a_review_alone(kind, status, detail, state):
    world = World(TEXT, [mutant(TEXT, ">", status=status, detail=detail)])
    [result] = judge(world.found, [world.matcher.match(world.entry(kind=kind))], JudgeRules(TODAY)).entry_results
    assert result.state == state


@pytest.mark.parametrize(("status", "verdict"), [("survived", "inherited"), ("killed", "detected")])
def test_an_inherited_survivor_is_not_unexcused(status, verdict):
    world = World(TEXT, [mutant(TEXT, ">", status=status, is_inherited=True)])
    assert list(judge(world.found, [], JudgeRules(TODAY)).verdicts.values()) == [verdict]


@pytest.mark.parametrize(
    ("status", "entry", "state"),
    [
        ("invalid", {}, "stale"),
        ("survived", {"replacement": "other"}, "stale"),
        ("timeout", {}, "unchecked"),
        ("survived", {"anchor": None, "line": "function f() {"}, "unchecked"),
    ],
)
def test_an_entry_for_a_mutant_that_the_tool_does_not_make_goes_stale(status, entry, state):
    assert ruled(status, "equivalent", entry=entry, unchecked_goes_stale=True)[1][0].state == state
    assert ruled(status, "equivalent", entry=entry)[1][0].state == "unchecked"
