"""A gate's `ignore` rules."""

import sys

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


def test_edition_3_ignores_noise_counts_it_and_keeps_its_entries(repo):
    app(repo, SOURCE).check()
    repo("baseline")
    gate = app(repo, SOURCE, edition=3).check("--strict")
    assert (gate.code, gate["counts"]["noise"], gate["counts"]["unchecked"]) == (0, 1, 1)
    assert [(rule["name"], rule["mutants"]) for rule in gate["built_in_rules"]] == [("error-message", 1)]
    for output_format in ("text", "markdown", "html", "sarif", "junit"):
        assert "error-message leaves out 1 mutant" in repo("report", "--format", output_format).out
    repo("prune")
    for keys in ({"rules_off": ["Error-Message"]}, {"ignore_noise": False}):
        assert app(repo, SOURCE, edition=3, **keys).check()["counts"]["debt"] == len(ALL)
    assert app(repo, SOURCE, edition=2, ignore_noise=True).check()["counts"]["noise"] == 1


def test_a_stored_mutant_is_tested_once_its_proof_no_longer_holds(repo):
    repo.monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo.write("port/lib.py", "from typing import cast\n\ndef same(a):\n    return cast(int, a)\n")
    repo.write("port/test_lib.py", "from lib import same\n\ndef test_same():\n    assert same(1) == 1\n")
    repo.gate("app", tool="mutmut", edition=3, path="port", python=sys.executable)
    gate = repo.judged("run")
    assert (gate.code, gate["counts"]["proven_equivalent"]) == (0, 1)
    repo.edit("port/lib.py", "from typing import cast", "import typing\ncast = typing.cast")
    assert [mutant["original"] for mutant in repo.judged("run").survivors] == ["int"]


def test_one_decision_covers_a_finding_and_writes_an_entry_for_each_mutant(repo):
    gate = app(repo, "function f(a) {\n  return a > 1 || a < 0;\n}\nfunction g(a) {\n  return a > 2;\n}\n").check()
    first, second, _ = (mutant["id"] for mutant in gate.survivors)
    assert [mutant["finding"] for mutant in gate.survivors[:2]] == [first, first]
    assert repo("report", "--format", "github").out.count("::error") == gate["counts"]["findings"] == 2
    assert [mutant["id"] for mutant in repo("show", first, "--format", "json").json["same_cause"]] == [second]
    assert repo("approve", "app", "--finding", second, "--reason", "Never at a limit.").code == 0
    assert [entry["scope"] for entry in repo.entries()] == ["f", "f"]


def test_paid_debt_is_no_warning_for_a_branch(repo):
    app(repo, "function f(a) {\n  const b = a > 1;\n  return a + 1;\n}\n", edition=3).check()
    repo("baseline")
    repo.edit("port/app.ts", "  const b = a > 1;\n", "")
    repo.commit()
    repo.edit("port/app.ts", "a + 1", "a + 2")
    assert repo("run", "--since", "HEAD", "--strict").code == 0
    assert repo("report", "--format", "github").out == ""
    assert repo("run", "--strict").code == 1
