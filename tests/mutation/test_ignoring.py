"""A gate's `ignore` rules."""

import pytest

from tests.adapters.test_go import module
from tests.support import app

SOURCE = """\
class Shop {
  pay(a) {
    if (a > 1) throw new Error("too much");
    this.db.execute("SELECT 1");
    return "paid";
  }
}
const words = ["one", "two"];
"""
WHY = {"reason": "It is only wording."}
ALL = [">", '"too much"', '"SELECT 1"', '"paid"', '"one"', '"two"']


@pytest.mark.parametrize(
    ("rule", "ignored"),
    [
        ({"file": ".\\app.ts"}, ALL),
        ({"scope": "pay"}, ALL[:4]),
        ({"scope": "Shop", "mutator": "boundary"}, [">"]),
        ({"call": "execute"}, ['"SELECT 1"']),
        ({"call": "db.*"}, ['"SELECT 1"']),
        ({"error_message": True}, ['"too much"']),
    ],
)
def test_a_rule_leaves_out_what_it_names_and_is_counted(repo, rule, ignored):
    gate = app(repo, SOURCE, ignore=[WHY | rule]).check()
    assert [mutant["original"] for mutant in gate.survivors] == [text for text in ALL if text not in ignored]
    assert gate["counts"]["ignored_by_rule"] == gate["ignore_rules"][0]["mutants"] == len(ignored)
    assert "It is only wording." in repo("report").out


def test_a_rule_that_matches_nothing_is_stale_in_a_full_run(repo):
    app(repo, "a + 1;", ignore=[WHY | {"call": "cute"}])
    assert (repo("run").code, "is stale" in repo("report").out) == (0, True)
    assert repo.judged("run", "--strict")["reason"] == "1 stale rule"
    assert repo("run", "--strict", "--only", "port/app.ts").code == 0


@pytest.mark.parametrize(("rule", "error"), [(WHY, "missing-key"), ({"reason": "todo", "file": "a"}, "invalid-value")])
def test_a_rule_needs_a_reason_and_something_to_match(repo, rule, error):
    assert app(repo, SOURCE, ignore=[rule]).check().error == error


def test_a_rule_pays_off_the_debt_that_it_covers(repo):
    app(repo, SOURCE).check()
    repo("baseline")
    app(repo, SOURCE, ignore=[WHY | {"scope": "words"}]).check()
    repo("prune")
    assert len(repo.entries()) == 4


@pytest.mark.needs("go")
def test_an_ignored_mutant_is_not_tested_until_its_rule_is_gone(repo):
    source = 'import "os"\nfunc Add(a, b int) int { return a + b }\nfunc Two() { if 1+len(os.Args[:1]) != 2 { os.Create(os.Getenv("MARK")) } }'
    tests = "func TestAdd(t *testing.T) { Two(); if Add(1, 2) != 3 { t.Fail() } }"
    mark = repo.outside / "tested"
    keys = {"env": {"MARK": str(mark)}}
    assert module(repo, source, tests, ignore=[WHY | {"scope": "Two"}], **keys)("run").code == 0
    assert not mark.exists()
    gate = module(repo, source, tests, **keys).judged("run")
    assert (gate.code, gate["counts"]["reused"], mark.exists()) == (1, 1, True)
