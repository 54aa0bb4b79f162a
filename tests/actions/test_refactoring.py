"""Approvals through formatting, renames and merges, and what `prune` may not lose."""

import pytest
import yaml

from mutagate.system import files
from tests.support import REASON, app

SOURCE = """\
function first(a) {
  log(a);
  send(a > 1, a, a);
  return done(a, a);
}
function second(b) {
  return b > 2;
}
function third(c) {
  return c > 3;
}
"""
CALL = "send(a > 1, a, a);"
WRAPPED = "send(\n    a > 1, // eslint-disable-line\n    a,\n    a,\n  )"


@pytest.fixture
def green(repo):
    app(repo, SOURCE, recheck="fail").check()
    repo.approve_all()
    repo.commit()
    return repo


def as_first_released(repo):
    entries = repo.entries()
    for entry in entries:
        del entry["anchor"]["tokens"]
    repo.write("allowlists/app.yaml", yaml.safe_dump({"version": 1, "entries": entries}))


@pytest.mark.parametrize("is_old", [False, True])
def test_formatting_needs_no_command_and_prune_refreshes_the_texts(green, is_old):
    if is_old:
        as_first_released(green)
    green.edit("port/app.ts", CALL, WRAPPED)
    green.commit()
    assert green.check("--strict").code == 0
    assert green("prune").code == 0
    assert green.entries()[0]["line"] == "a > 1, // eslint-disable-line"
    assert all(entry["anchor"]["tokens"] for entry in green.entries())
    assert (green.check("--strict").code, "nothing to prune" in green("prune").out) == (0, True)


def test_a_renamed_and_edited_function_is_listed_for_recheck_also_after_prune(green):
    green.edit("port/app.ts", "first(a) {\n  log(a);", "renamed(a) {\n  log(a, 1);")
    assert green.check()["reason"] == "1 entry to recheck"
    green("prune")
    assert (green.entries()[0]["scope"], green.check()["reason"]) == ("renamed", "1 entry to recheck")


def test_follow_all_accepts_a_proposal_and_lists_it_for_recheck(green):
    green.edit("port/app.ts", "b > 2", "b > 20")
    green.check()
    assert "kept; line edited" in green("prune", "--follow").out
    green("prune", "--follow", "--all")
    assert green.check()["reason"] == "1 entry to recheck"


def test_prune_leaves_a_file_with_conflict_markers_alone(green):
    green.write("port/app.ts", "<<<<<<< HEAD\nfunction first() {\n=======\nfunction other() {\n>>>>>>> two\n}\n")
    assert "conflict markers" in green("prune").out
    assert len(green.entries()) == 3


@pytest.mark.parametrize("path", ["port", "."])
def test_prune_leaves_a_submodule_alone_that_is_not_checked_out(repo, path):
    repo.gate("app", tool="go", path=path)
    file = "a.go" if path == "port" else "port/a.go"
    repo.write("allowlists/app.yaml", f"entries:\n- {{file: {file}, line: a, mutator: M, replacement: b, reason: c d}}")
    (repo.root / "port").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},port")
    assert "not checked out" in repo("prune").out
    assert len(repo.entries()) == 1


def test_prune_edits_no_allowlist_if_another_cannot_be_read(green):
    green.write("port/app.ts", "")
    green.write("gates/zoo.yaml", green.read("gates/app.yaml"))
    green.write("allowlists/zoo.yaml", "entries: 3")
    assert (green("prune").code, len(green.entries())) == (2, 3)


@pytest.mark.parametrize("finish", [[], ["add", "."], ["commit", "-am", "with the markers"]])
@pytest.mark.parametrize("revoked_on", ["main", "branch"])
def test_an_entry_that_one_branch_revoked_stays_revoked(repo, revoked_on, finish):
    app(repo, SOURCE).check()
    repo("approve", "app", "--scope", "second", "--reason", "Believed to be equivalent.")
    repo.commit()
    repo.git("branch", "branch")
    for branch in ("branch", "main"):
        repo.git("checkout", "-q", branch)
        if branch == revoked_on:
            repo.write("allowlists/app.yaml", "version: 1\nentries:\n")
        else:  # this side also brings the revoked entry up to date
            repo.edit("port/app.ts", "return b > 2;", "return (b > 2);")
            repo.check()
            repo("prune")
            repo("approve", "app", "--scope", "third", "--reason", REASON)
        repo.commit()
    assert "CONFLICT" in repo.git("merge", "branch", check=False)
    if finish:
        repo.git(*finish)
    assert repo("prune").code == 0
    assert [entry["scope"] for entry in repo.entries()] == ["third"]


def test_no_allowlist_is_written_that_is_too_large_to_read(repo, monkeypatch):
    app(repo, SOURCE).check()
    monkeypatch.setattr(files, "MAX_YAML_BYTES", 600)
    assert repo("baseline", "app").error == "file-too-large"
    assert not (repo.root / "allowlists").exists()


def test_a_large_baseline_has_a_file_for_each_source(repo):
    app(repo, "".join(f"a{number} > 1;\n" for number in range(501)), "deep/many.ts")
    repo.write("port/one.ts", "function f() {\n  return b > 1;\n}\n")
    repo.check()
    assert repo("baseline", "app").code == 0
    repo.commit()

    def allowlists():
        return [path.relative_to(repo.root).as_posix() for path in sorted(repo.root.glob("allowlists/**/*.yaml"))]

    assert allowlists() == ["allowlists/app/deep/many.ts.yaml", "allowlists/app/one.ts.yaml"]
    assert (repo.check("--strict").code, repo("lint").code) == (0, 0)
    repo.git("mv", "port/one.ts", "port/two.ts")
    assert repo.check()["entries"][-1]["allowlist_file"] == "allowlists/app/one.ts.yaml"
    repo("prune", "--follow")
    assert (allowlists()[1:], repo.check("--strict").code) == (["allowlists/app/two.ts.yaml"], 0)
    assert "0 added, 1 changed, 0 removed" in repo("review", "--since", "main").out


def test_debt_that_a_person_recorded_does_not_stop_the_first_baseline(repo):
    app(repo, SOURCE).check()
    repo("approve", "app", "--scope", "second", "--kind", "debt", "--reason", "Needs a clock.")
    assert (repo("baseline", "app").code, repo.check().code) == (0, 0)
    repo.edit("port/app.ts", "log(a)", "log(a > 5)")
    repo.check()
    assert repo("baseline", "app").error == "debt-would-grow"
