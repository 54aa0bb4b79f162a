"""Stryker.NET, by recordings of real runs; tests/recordings/README.md says what each one is."""

import json
import re
import shutil
import subprocess

import pytest

from tests.support import PROJECT

RECORDINGS = PROJECT / "tests/recordings"


@pytest.fixture
def replay(example):
    def start(name, **keys):
        recording, repo = RECORDINGS / name, example("csharp", **keys)
        if (recording / "changes.patch").exists():
            repo.git("apply", "--whitespace=nowarn", "--directory=ports/csharp", recording / "changes.patch")
        repo.install("dotnet.py", "dotnet")
        for variable, value in {
            "RECORDING": recording,
            "REPLAY_ROOT": repo.root,
            "CALLS": repo.outside / "calls",
        }.items():
            repo.monkeypatch.setenv(variable, str(value))
        return repo

    return start


def call(repo):
    return json.loads((repo.outside / "calls").read_text())


def where(gate):
    return [
        (mutant["file"].removeprefix("ports/csharp/src/"), mutant["scope"], mutant["original"])
        for mutant in gate.survivors
    ]


@pytest.mark.parametrize(
    "name", ["green", "green-v4", "unrelated-edits", "crlf-bom-emoji", "xunit-v3-mtp", "since-in-config"]
)
def test_passes_when_run_and_when_checked(replay, name):
    repo = replay(name)
    ran, checked = (
        repo.judged("run"),
        repo.judged("check", "csharp", "--report", RECORDINGS / name / "mutation-report.json"),
    )
    assert (ran.code, checked.code, ran.states, ran.statuses) == (0, 0, ["used"] * 3, checked.statuses)
    assert [ran["counts"][key] for key in ("total", "killed", "ignored", "invalid", "excused")] == [82, 60, 18, 1, 3]
    assert call(repo)["config"]["since"] == {"enabled": False}
    assert "--break-on-initial-test-failure" in call(repo)["argv"]


def test_both_versions_give_the_same_ids(replay):
    repo = replay("green")
    v5, v4 = (
        repo.judged("check", "csharp", "--report", RECORDINGS / name / "mutation-report.json")
        for name in ("green", "green-v4")
    )
    assert v5.statuses == v4.statuses


def test_a_mutant_after_an_emoji(replay):
    repo = replay("crlf-bom-emoji")
    mutants = repo.judged("run")["mutants"]
    assert [
        m["original"]
        for m in mutants
        if max(repo.read(m["file"]).split("\n")[m["line"] - 1]) > "\uffff" and m["mutator"] == "String mutation"
    ] == ['"ok"']


def test_from_a_test_project_with_the_users_config(replay):
    repo = replay("from-test-folder", workdir="tests/Turnstile.Tests")
    gate = repo.judged("run")
    assert gate.code == 0
    assert "ports/csharp/src/Turnstile/Channel.cs" in [item["file"] for item in gate["left_out"]]
    assert call(repo)["cwd"].endswith("Turnstile.Tests")
    assert call(repo)["config"]["report-file-name"] == "custom"
    assert "!Channel.cs" in call(repo)["config"]["mutate"]


def test_weak_test(replay):
    assert where(replay("weak-test").judged("run")) == [("Turnstile/Lease.cs", "Lease.Release", '"not_holder"')]


def test_entry_line_edited(replay):
    gate = replay("entry-line-edited").judged("run")
    assert (gate.code, gate.states.count("stale")) == (1, 1)


@pytest.mark.parametrize("name", ["three-projects", "own-config"])
def test_several_projects(replay, name):
    gate = replay(name).judged("run")
    assert [file for file, _, _ in where(gate)] == ["Extra/Lease.cs"]
    assert "ports/csharp/src/Untested/Lease.cs" in [item["file"] for item in gate["left_out"]]


def test_every_status(replay):
    gate = replay("every-status").judged("run")
    assert (len(gate.survivors), gate.states) == (4, ["unchecked"] * 3)
    assert [gate["counts"][key] for key in ("timeout", "no_coverage", "invalid", "ignored")] == [2, 2, 4, 6]


def test_one_file(replay):
    repo = replay("one-file")
    assert repo.judged("run", "--only", "src/Turnstile/Lease.cs").states == ["used", "unchecked", "unchecked"]
    assert call(repo)["config"]["mutate"] == [f"{repo.root}/ports/csharp/src/Turnstile/Lease.cs"]


def test_one_function(replay):
    repo, lease = replay("one-function"), "ports/csharp/src/Turnstile/Lease.cs"
    repo.edit(lease, "_owner = null;", "_owner = default;")
    repo.commit()
    repo.edit(lease, "_owner = default;", "_owner = null;")
    narrow = repo.judged("run", "--since", "HEAD")
    [(start, end)] = re.findall(r"Lease\.cs\{(\d+)\.\.(\d+)\}$", *call(repo)["config"]["mutate"])
    selected = (
        repo.read(lease).removeprefix("\ufeff").encode("utf-16-le")[2 * int(start) : 2 * int(end)].decode("utf-16-le")
    )
    assert re.fullmatch(r"public Reply Release\(.*\"ok\"\);\r\n    \}", selected, re.DOTALL)
    full = repo.judged("check", "csharp", "--report", RECORDINGS / "crlf-bom-emoji/mutation-report.json")
    assert (narrow.states, narrow.statuses) == (
        ["unchecked"] * 3,
        {m["id"]: m["status"] for m in full["mutants"] if m["scope"] == "Lease.Release"},
    )


@pytest.mark.parametrize(
    ("name", "status", "code", "named"),
    [
        ("red-test", "error", "red-baseline", "Turnstile.Tests.LeaseTests.OnlyTheHolderRenews"),
        ("red-test-unguarded", "error", "red-baseline", ""),
        ("build-error", "error", "command-failed", "CS0103"),
        ("no-test-project", "error", "command-failed", "Failed to analyze project builds"),
        ("nothing-to-mutate", "error", "nothing-tested", ""),
        ("xunit-v3-vstest", "error", "nothing-killed", "-t mtp"),
        ("terminated", "error", "command-killed", "signal 15"),
        ("tool-missing", "not_run", "tool-missing", "dotnet tool install --global dotnet-stryker"),
        ("tool-not-restored", "not_run", "tool-missing", "dotnet tool restore"),
    ],
)
def test_no_verdict(replay, name, status, code, named):
    gate = replay(name).judged("run")
    assert (gate["status"], gate.error) == (status, code)
    assert named in gate["reason"]


def test_check_cannot_see_a_red_test_that_only_the_log_names(replay):
    assert (
        replay("red-test-unguarded")(
            "check", "csharp", "--report", RECORDINGS / "red-test-unguarded/mutation-report.json"
        ).code
        == 0
    )


def test_a_global_tool_and_a_config_with_comments(replay):
    repo = replay("green")
    shutil.rmtree(repo.root / "ports/csharp/.config")
    repo.monkeypatch.setenv("GLOBAL_TOOLS", '{"dotnet-stryker": {"version": "5.1.0"}}')
    repo.write(
        "ports/csharp/stryker-config.json",
        '\ufeff{"stryker-config": { // ours\n "mutation-level": "Basic", "baseline": {},}}',
    )
    assert repo("run").code == 0
    assert (call(repo)["config"]["mutation-level"], "baseline" in call(repo)["config"]) == ("Basic", False)


def test_without_dotnet(example):
    repo = example("csharp", env={"PATH": "/nonexistent"})
    gate = repo.judged("run")
    assert (gate.code, gate["status"], ".NET 10 SDK" in gate["reason"]) == (2, "not_run", True)


def test_the_real_tool(example):
    repo = example("csharp")
    probe = ["dotnet", "stryker", "--help"]
    if (
        not shutil.which("dotnet")
        or subprocess.run(probe, cwd=repo.root / "ports/csharp", capture_output=True, check=False).returncode
    ):
        pytest.skip("Stryker.NET is not installed; run `dotnet tool restore` in ports/csharp")
    gate = repo.judged("run")
    assert (gate.code, gate.states, gate["counts"]["total"]) == (0, ["used"] * 3, 82)
    assert repo.judged("run", "--shard", "1/2").statuses.items() <= gate.statuses.items()
