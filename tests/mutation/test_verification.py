"""Checking a tool's verdicts. The marker tool is wrong on purpose, and a small script is the project's suite."""

import sys

import pytest

from tests.support import app

SOURCE = "export function f(a, b) {\n  const wide = a > b;\n  const tall = b > a;\n  return a + b;\n}\n"
SUITE = """\
import pathlib, sys, time
text = pathlib.Path("app.ts").read_text() + pathlib.Path("other.ts").read_text()
runs = pathlib.Path(sys.argv[1])
runs.write_text(runs.read_text() + ".")
number = len(runs.read_text())
assert "not ) code" not in text
assert "=> a + b" in text
"""


def with_suite(repo, checks, source=SOURCE, **keys):
    """`checks` are further lines of the suite, which sees the source as `text` and which run it is as `number`."""
    repo.write("port/suite.py", SUITE + checks)
    (repo.outside / "runs").write_text("")
    return app(repo, source, test=[sys.executable, "suite.py", str(repo.outside / "runs")], **keys)


def checks(gate):
    return [(m["line"], m["status"], m.get("check")) for m in gate["mutants"] if m["file"] == "port/app.ts"]


def suite_runs(repo):
    return len((repo.outside / "runs").read_text())


def test_wrong_verdicts_are_overturned_both_ways(repo):
    with_suite(repo, 'assert "a > b" in text').commit()
    gate = repo.judged("run")
    assert checks(gate) == [(2, "killed", "overturned"), (3, "survived", "confirmed"), (4, "survived", "overturned")]
    assert [gate["counts"][key] for key in ("confirmed", "overturned", "not_checked")] == [2, 2, 0]
    assert repo.git("status", "--porcelain") == ""


def test_a_false_kill_turns_a_green_gate_red(repo):
    gate = with_suite(repo, "", "export const f = (a, b) => b + a;\n").judged("run")
    assert (gate.code, [mutant["tool_status"] for mutant in gate.survivors]) == (1, ["killed"])
    assert "the sharp test fails under the tool whatever the mutant" in gate.said


def test_a_failing_suite_is_a_red_baseline_whatever_the_tool_says(repo):
    assert with_suite(repo, "assert False").judged("run").error == "red-baseline"


def test_a_flaky_suite_overturns_no_survivor(repo):
    gate = with_suite(repo, 'assert "return a + b" in text and number % 3').judged("run")
    assert [mutant["line"] for mutant in gate.survivors] == [2, 3]
    assert "sometimes fails on unmutated code" in gate.said


def test_a_file_left_by_one_run_kills_nothing_in_the_next(repo):
    gate = with_suite(repo, 'pathlib.Path("out").mkdir()\nassert "return a + b" in text').judged("run")
    assert checks(gate) == [(2, "survived", "confirmed"), (3, "survived", "confirmed"), (4, "killed", "confirmed")]


def test_a_mutant_that_does_not_compile_is_no_kill(repo):
    suite = 'if "return a - b" in text or ">= b" in text: sys.exit("app.ts(4,3): error TS2322")'
    gate = with_suite(repo, suite).judged("run")
    assert checks(gate) == [(2, "survived", None), (3, "survived", "confirmed"), (4, "invalid", "overturned")]


def test_a_suite_that_does_not_run_the_copy_proves_nothing(repo):
    gate = app(repo, SOURCE, test=[sys.executable, "-c", "pass"]).judged("run")
    assert checks(gate) == [(2, "survived", None), (3, "survived", None), (4, "killed", None)]
    assert "does not run the copy" in gate.said


def test_without_a_test_command_the_gate_says_that_it_is_unchecked(repo):
    gate = app(repo, SOURCE).judged("run")
    assert (gate["counts"]["not_checked"], "verdicts are not checked" in gate.said) == (4, True)
    assert repo("verify", "app").error == "cannot-verify"


def test_only_survivors_without_an_entry_are_checked(repo):
    with_suite(repo, 'assert "return a + b" in text', verify=False)("run")
    repo.approve_all()
    assert suite_runs(repo) == 0
    with_suite(repo, 'assert "return a + b" in text')
    first = repo.judged("run")
    assert checks(first) == [(2, "survived", None), (3, "survived", None), (4, "killed", "confirmed")]
    repo.write("allowlists/app.yaml", "version: 1\nentries: []\n")
    assert [mutant["check"] for mutant in repo.judged("run").survivors] == ["confirmed"] * 2


def test_the_effort_is_bounded_and_verify_does_the_rest(repo):
    with_suite(repo, 'assert "return a + b" in text', verify={"share": 0, "survivors": 1, "kills": 0})
    assert repo.judged("run")["counts"]["not_checked"] == 3
    result = repo("verify", "app", "--all")
    assert (result.code, "wrong in 0 of 4 checked verdicts" in result.out) == (0, True)
    assert repo.judged("report")["counts"]["not_checked"] == 0


def test_verify_updates_the_latest_result(repo):
    wide, _ = with_suite(repo, 'assert "a > b" in text', verify=False).judged("run").survivors
    result = repo("verify", "app", wide["id"])
    assert (result.code, "wrong in 1 of 1 checked verdict (100.0%)" in result.out) == (1, True)
    assert repo("approve", "app", wide["id"], "--reason", "It is killed, so this must fail.").code == 2
    assert [mutant["line"] for mutant in repo.judged("report").survivors] == [3]
    repo.edit("port/app.ts", "wide", "broad")
    assert repo("verify", "app").error == "stale-result"


@pytest.mark.parametrize("command", ["run", "lint"])
def test_an_inputs_pattern_that_matches_nothing_is_an_error(repo, command):
    result = app(repo, SOURCE, inputs=["shared/*.json"])(command)
    assert (result.code > 0, "shared/*.json" in result.text) == (True, True)


def test_a_source_with_test_in_its_name_is_listed_as_left_out(repo):
    repo.write("port/latest.js", "export function newest(a) {\n  return a;\n}\n")
    repo.write("port/app.test.js", "export function check(a) {\n  return a;\n}\n")
    gate = app(repo, SOURCE, mutate=["*.ts", "*.js"]).judged("run")
    assert "port/latest.js" in [item["file"] for item in gate["left_out"]]
