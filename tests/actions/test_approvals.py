"""approve, baseline, prune, lint, import, and what a pull request's reviewer sees."""

import json

import pytest

from tests.support import REASON, app

SOURCE = """\
function first(a, b) {
  start();
  if (a > b) return 1;
  return 0;
}

function second(c) {
  return c > 2;
}

function third(d) {
  return d > 3 || d < 0;
}
"""


@pytest.fixture
def red(repo):
    app(repo, SOURCE).commit()
    repo.ids = [mutant["id"] for mutant in repo.check().survivors]
    return repo


@pytest.fixture
def green(red):
    red.approve_all()
    red.commit()
    return red


def test_approve_takes_prefixes_and_the_kind_from_the_status(red):
    assert red("approve", "app", red.ids[0][:6], "--reason", REASON, "--by", "bot", red.ids[3].upper()).code == 0
    assert [(e["scope"], e["kind"], e["approved_by"]) for e in red.entries()] == [
        ("first", "equivalent", "bot"),
        ("third", "unreachable", "bot"),
    ]


def test_approve_by_selection_and_its_dry_run(red):
    selection = [
        "approve",
        "app",
        "--file",
        "port/app.ts",
        "--scope",
        "third",
        "--mutator",
        "boundary",
        "--reason",
        REASON,
    ]
    assert "Would approve 2" in red(*selection, "--dry-run").out
    assert not (red.root / "allowlists").exists()
    red(*selection)
    assert [mutant["scope"] for mutant in red.check().survivors] == ["first", "second"]


@pytest.mark.parametrize("reason", ["", "  ", "TODO", "todo: later", "...", "<why>", "n/a", "equivalent"])
def test_approve_refuses_a_placeholder(red, reason):
    result = red("approve", "app", red.ids[0], "--reason", reason)
    assert (result.code, (red.root / "allowlists").exists()) == (2, False)
    assert result.error == "policy-violation"


def test_approve_refuses_what_would_excuse_nothing_and_then_writes_nothing(red):
    killed = next(mutant["id"] for mutant in red.check()["mutants"] if mutant["status"] == "killed")
    for arguments, code, named in [
        ([red.ids[0], killed], "not-approvable", killed),
        (["zzz"], "unknown-mutant", "zzz"),
        ([red.ids[0], "--kind", "unreachable"], "not-approvable", "unreachable"),
        ([red.ids[0], "--expires", "2001-01-01"], "not-approvable", "2001-01-01"),
        ([], "bad-argument", "--scope"),
    ]:
        result = red("approve", "app", *arguments, "--reason", REASON)
        assert (result.error, named in result.err) == (code, True)
    red.edit("port/app.ts", "start", "begin")
    assert red("approve", "app", red.ids[0], "--reason", REASON).error == "stale-result"
    assert not (red.root / "allowlists").exists()


def test_approve_works_on_the_record_that_ci_left(red):
    record = red.outside / "ci.json"
    record.write_text(red("report", "--format", "json").out)
    red.git("clean", "-fdxq")
    assert red("approve", "app", red.ids[0], "--reason", REASON).error == "no-result"
    red.approve_all("--from", record)
    assert red.check().code == 0


def test_an_error_is_not_the_latest_result(red):
    red("check", "app", "--report", "missing.json")
    assert red("approve", "app", red.ids[0], "--reason", REASON).code == 0


def test_an_ambiguous_entry_excuses_nothing_and_shows_the_approve_command(repo):
    app(repo, "a > 1;\nb();\na > 1;\n").write(
        "allowlists/app.yaml",
        "entries:\n- {file: app.ts, line: a > 1;, mutator: Boundary, replacement: '>=', reason: why}",
    )
    gate = repo.check()
    assert (gate.states, len(gate.survivors)) == (["ambiguous"], 2)
    assert "mutagate approve app" in gate["entries"][0]["message"]


def test_recheck(green):
    green.edit("port/app.ts", "start", "begin")
    gate = green.check()
    assert (gate.code, [entry["recheck"] for entry in gate["entries"]]) == (0, [True, False, False, False])
    green.edit("gates/app.yaml", "tool:", "recheck: fail\ntool:")
    green("prune")
    assert green.check()["reason"] == "1 entry to recheck"
    green("approve", "app", green.ids[0], "--reason", "Still the same.")
    assert (green.check().code, len(green.entries())) == (0, 4)


def test_baseline_adopts_the_survivors_and_debt_only_shrinks(red):
    assert red("baseline", "app", "--expires", "2999-01-01").code == 0
    gate = red.check()
    assert (gate.code, gate["counts"]["debt"], gate["counts"]["excused"]) == (0, 4, 0)
    red.write("port/kills", "c > 2")
    red.check()
    assert "1 paid off" in red("baseline", "app").out
    red.write("port/new.ts", "e > 5;\n")
    assert red.check().code == 1
    assert red("baseline", "app").error == "debt-would-grow"
    assert (len(red.entries()), red("baseline", "app", "--grow").code, len(red.entries())) == (3, 0, 4)


def test_expired_debt_fails_the_gate(red):
    red("baseline", "app", "--expires", "2999-01-01")
    red.edit("allowlists/app.yaml", "2999", "1999")
    assert (red.check().code, red.check().states.count("expired"), red("lint").code) == (1, 1, 1)


def test_baseline_adopts_a_port_file_by_file(red):
    red.write("port/new.ts", "e > 5;\n")
    for file in ("app.ts", "new.ts"):
        red("run", "--only", f"port/{file}")
        assert red("baseline", "app").code == 0
    assert red("run").code == 0
    red.write("port/new.ts", "e > 5;\nf > 6;\n")
    red("run", "--only", "port/new.ts")
    assert red("baseline", "app").error == "debt-would-grow"


@pytest.mark.parametrize(("commit", "run"), [(False, False), (True, True)])
def test_a_renamed_file_is_followed(green, commit, run):
    green.git("mv", "port/app.ts", "port/moved.ts")
    if commit:
        green.commit()
    if run:
        gate = green.check()
        assert (gate.code, {entry["move"]["cause"] for entry in gate["entries"]}) == (1, {"file renamed"})
    green("prune")
    assert {entry["file"] for entry in green.entries()} == {"app.ts"}
    green("prune", "--follow")
    assert [(entry["file"], entry["reason"]) for entry in green.entries()] == [("moved.ts", REASON)] * 4
    assert green.check().code == 0


def test_a_function_moved_to_another_file_is_followed(green):
    second = "function second(c) {\n  return c > 2;\n}\n"
    green.edit("port/app.ts", second, "")
    green.write("port/new.ts", second)
    assert [entry["move"]["cause"] for entry in green.check()["entries"] if entry["move"]] == ["function moved"]
    green("prune", "--follow")
    assert green.check().code == 0


def test_a_renamed_mutator_is_followed(green):
    green.edit("allowlists/app.yaml", '"Boundary"', '"OldName"', 4)
    assert {entry["move"]["cause"] for entry in green.check()["entries"]} == {"mutator renamed"}
    green("prune", "--follow")
    assert green.check().code == 0


def test_an_edited_line_is_proposed_but_neither_followed_nor_pruned_nor_made_debt(green):
    before = green.read("allowlists/app.yaml")
    green.edit("port/app.ts", "c > 2", "c > 22")
    assert "run `mutagate run app` first" in green("prune").out
    gate = green.check()
    assert [entry["move"]["mutant"] for entry in gate["entries"] if entry["move"]] == [gate.survivors[0]["id"]]
    green("prune", "--follow")
    green("baseline", "app")
    assert green.read("allowlists/app.yaml") == before


def test_prune_removes_what_is_stale_and_updates_the_rest(green):
    green.edit(
        "allowlists/app.yaml",
        "entries:\n",
        "entries:\n  # typed\n  - {file: new.ts, line: e > 5;, mutator: Boundary, replacement: '>=', reason: mine}\n",
    )
    green.write("port/new.ts", "e > 5;\n")
    green.edit("port/app.ts", "third", "renamed")
    green.edit("port/app.ts", "  return c > 2;\n", "")
    green.write("port/kills", "a > b")
    green.check()
    before = green.read("allowlists/app.yaml")
    green("prune", "--dry-run")
    assert green.read("allowlists/app.yaml") == before
    green("prune")
    assert sorted((entry["scope"], "anchor" in entry) for entry in green.entries()) == [
        ("", True),
        ("renamed", True),
        ("renamed", True),
    ]
    after = green.read("allowlists/app.yaml")
    assert "# typed" in after
    assert ("nothing to prune" in green("prune").out, green.read("allowlists/app.yaml")) == (True, after)


def test_prune_keeps_unchecked_entries_and_does_not_trust_an_old_kill(green):
    green.write("port/kills", "a > b")
    green.commit()
    assert green.check().states == ["stale", "used", "used", "used"]
    green.write("port/kills", "")
    assert green("prune").code == 0
    assert green.judged("run", "--only", "port/other.ts").states == ["unchecked"] * 4
    assert green("prune").code == 0
    assert len(green.entries()) == 4


@pytest.mark.parametrize(("between", "style"), [(True, "merge"), (False, "merge"), (False, "diff3")])
def test_two_branches_approve_different_mutants(red, between, style):
    red.git("config", "merge.conflictStyle", style)
    red("approve", "app", *(red.ids[1:2] if between else red.ids[3:]), "--reason", "From the start.")
    red.commit()
    for branch, mutant, old in (
        ("one", red.ids[0], "function first"),
        ("two", red.ids[2 if between else 1], "function third"),
    ):
        red.git("checkout", "-qb", branch, "main")
        red.edit("port/app.ts", old, f"// {branch}\n\n{old}")
        red.check()
        red("approve", "app", mutant, "--reason", f"Seen on branch {branch}.")
        red.commit()
    assert ("CONFLICT" in red.git("merge", "one", check=False)) != between
    if not between:
        assert red.check().error == "conflict-marker"
        assert red("prune").code == 0
    assert red.check().states == ["used"] * 3


def test_lint(green):
    assert green("lint").code == 0
    text = green.read("allowlists/app.yaml")
    green.write("allowlists/app.yaml", (text + text[text.rindex("  - file") :]).encode())
    green.edit("allowlists/app.yaml", '"app.ts"', '"gone.ts"')
    green.edit("port/app.ts", "c > 2", "false")
    green.write("allowlists/orphan.yaml", "")
    result = green("lint")
    assert result.code == 1
    for said in (
        "app.yaml:3: stale: gone.ts",
        "line no longer exists",
        "a duplicate of the entry on line 36",
        "no gate is named `orphan`",
    ):
        assert said in result.out
    green.write("allowlists/app.yaml", "entries: 3")
    assert green("lint").code == 2


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"min_reason_length": 99}, "at least 99"),
        ({"kinds": ["debt"]}, "allows no"),
        ({"approvers": ["lead"]}, "one of: lead"),
    ],
)
def test_policy_binds_the_gate_and_approve(green, policy, message):
    gate = app(green, SOURCE, policy=policy).check()
    assert gate.code == 1
    assert message in gate["violations"][0]["message"]
    assert green("approve", "app", green.ids[0], "--reason", REASON).error == "policy-violation"


def test_policy_on_approvers_and_suppressions(green):
    app(green, SOURCE + "// Stryker disable all\n", policy={"require_approver": True, "suppressions": "fail"})
    green.edit("allowlists/app.yaml", '    approved_by: "tester"\n', "")
    assert [(breach["file"], breach["line"]) for breach in green.check()["violations"]] == [
        ("allowlists/app.yaml", 3),
        ("port/app.ts", 14),
    ]


def test_the_reviewer_of_a_pull_request_sees_each_change(green):
    green.write("port/new.ts", "e > 5;\n")
    green.write("port/kills", "c > 2")
    green.check()
    green("prune")
    green.approve_all(reason="A <b>new</b> one.")
    green("approve", "app", green.ids[0], "--reason", "Better said.")
    out = green("review", "--since", "main", "--format", "markdown").out
    for said in (
        "app: 1 added, 1 changed, 1 removed",
        "  e > 5;",
        "A &lt;b&gt;new",
        "> Better said.",
        f"reason was: {REASON}",
        "return c > 2;",
    ):
        assert said in out


def test_import_places_what_fits_exactly_one_survivor_and_lists_the_rest(red):
    red.write("port/pkg/twins.ts", "x + 1 > 0; // killed\ny > 1;\nz > 1;\n")
    red.write("port/kills", "killed")
    red.check()
    items = [
        {"file": "app.ts", "line": 3, "column": 9},
        {"code": "return c>2;", "mutator": "Boundary mutation", "original": ">", "replacement": ">="},
        {"package": "pkg", "file": "twins.ts", "original": ">", "occurrence": 3},
        {"file": "app.ts", "line": 12},
        {"file": "pkg\\twins.ts", "original": ">", "occurrence": 1},
        {"file": "app.ts", "line": 3, "code": "something else"},
        {},
    ]
    path = red.write(
        "old.json", "\ufeff" + json.dumps([item | {"reason": f"Reason {n}."} for n, item in enumerate(items, 1)])
    )
    dry = red("import", "app", path, "--dry-run")
    assert "Reason 1.\n  - if (a > b) return 1;" in dry.out
    assert not (red.root / "allowlists").exists()
    result = red("import", "app", path)
    assert (result.code, result.out.count("not placed: item")) == (1, 4)
    assert [(e["line"], e["reason"]) for e in red.entries()] == [
        ("if (a > b) return 1;", "Reason 1."),
        ("return c > 2;", "Reason 2."),
        ("z > 1;", "Reason 3."),
    ]


def test_import_from_toml(red):
    path = red.write("old.toml", '[[allow]]\nfile = "port/app.ts"\nline = 8\nreason = "From before."\n')
    assert red("import", "app", path).error == "missing-key"
    assert red("import", "app", path, "--table", "allow", "--base", ".").code == 0
    assert red.entries()[0]["scope"] == "second"
