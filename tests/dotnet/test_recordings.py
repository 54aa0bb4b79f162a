"""Stryker.NET, by recordings of real runs; tests/recordings/README.md says what each one is."""

import json
import re
import shutil
import subprocess

import pytest

from tests.dotnet.support import CONSOLE_PROJECT, RECORDINGS, TESTS, call, where, with_report_changed

pytestmark = pytest.mark.needs("dotnet")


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
    assert call(repo)["config"]["report-file-name"] == "custom"
    assert "!Channel.cs" in call(repo)["config"]["mutate"]


def test_weak_test(replay):
    assert where(replay("weak-test").judged("run")) == [("Turnstile/Lease.cs", "Lease.Release", '"not_holder"')]


def test_entry_line_edited(replay):
    gate = replay("entry-line-edited").judged("run")
    assert (gate.code, gate.states.count("stale")) == (1, 1)


def test_several_projects(replay):
    gate = replay("three-projects").judged("run")
    assert [file for file, _, _ in where(gate)] == ["Extra/Lease.cs"]
    assert "ports/csharp/src/Untested/Lease.cs" in [item["file"] for item in gate["left_out"]]


def test_several_projects_narrowed(replay):
    gate = replay("own-config").judged("run", "--only", "src/Extra/Lease.cs")
    assert [file for file, _, _ in where(gate)] == ["Extra/Lease.cs"]


def test_every_status(replay):
    gate = replay("every-status").judged("run", "--only", "src/Turnstile/Odd.cs")
    assert (len(gate.survivors), gate.states) == (4, ["unchecked"] * 3)
    assert [gate["counts"][key] for key in ("timeout", "no_coverage", "invalid", "ignored")] == [2, 2, 4, 6]


def test_one_file(replay):
    repo = replay("one-file")
    assert repo.judged("run", "--only", "src/Turnstile/Lease.cs").states == ["used", "unchecked", "unchecked"]
    assert call(repo)["config"]["mutate"] == [f"{call(repo)['root']}/ports/csharp/src/Turnstile/Lease.cs"]
    assert not call(repo)["root"].startswith(str(repo.root))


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
        ("mstest-sdk-vstest", "error", "no-tests", "-t mtp"),
        ("analysis-failed", "error", "file-skipped", "Extra.csproj"),
        ("terminated", "error", "command-killed", "signal 15"),
        ("tool-missing", "not_run", "tool-missing", "dotnet tool install --global dotnet-stryker"),
        ("tool-not-restored", "not_run", "tool-missing", "dotnet tool restore"),
    ],
)
def test_no_verdict(replay, name, status, code, named):
    repo = replay(name)
    if name == "mstest-sdk-vstest":  # MSBuild would have to download that SDK
        repo.write(f"{TESTS}/Turnstile.Tests.csproj", CONSOLE_PROJECT)
    gate = repo.judged("run")
    assert (gate["status"], gate.error) == (status, code)
    assert named in gate["reason"]


def test_a_file_linked_from_outside_its_project(replay):
    repo = replay("linked-file")
    assert (
        where(repo.judged("run", "--only", "common/Ttl.cs"))
        == [("ports/csharp/common/Ttl.cs", "Ttl.IsLong", "ttlMs > 1000")] * 2
    )
    assert call(repo)["config"]["mutate"] == ["**/Ttl.cs"]


def test_a_selected_file_that_the_tool_filtered_out_is_an_error(replay):
    repo = replay("linked-file-missed")
    gate = repo.judged("run", "--only", "common/Ttl.cs", "--only", "src/Turnstile/Lease.cs")
    assert (gate.error, "Ttl.cs" in gate["reason"]) == ("file-skipped", True)
    assert repo.judged("run", "--only", "src/Turnstile/Lease.cs").code == 0


def test_a_word_in_a_project_file_does_not_make_it_a_test_project(replay):
    repo = replay("one-file")
    project = '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><Description>An opportunity for xunit</Description></PropertyGroup></Project>'
    repo.write("ports/csharp/src/Turnstile/Turnstile.csproj", project)
    assert repo.judged("run", "--only", "src/Turnstile/Lease.cs").states[0] == "used"


def test_every_spelling_of_a_suppression_counts(replay):
    gate = replay("suppression-forms", policy={"suppressions": "fail"}).judged("run", "--only", "src/Turnstile/Ttl.cs")
    assert (gate.code, len(gate["violations"])) == (1, 3)


def test_an_inactive_branch_is_listed(replay):
    gate = replay("inactive-branch").judged("run", "--only", "src/Turnstile/Ttl.cs")
    [left_out] = gate["left_out"]
    assert (left_out["scope"], "#else" in left_out["reason"]) == ("Ttl.IsLong", True)


def test_check_refuses_verdicts_from_a_previous_run(replay):
    repo = replay("green")
    report = json.loads((RECORDINGS / "green/mutation-report.json").read_text())
    for file in report["files"].values():
        for mutant in file["mutants"]:
            mutant["statusReason"] = "Result based on previous run"
    result = repo("check", "csharp", "--report", repo.write("report.json", json.dumps(report)))
    assert result.error == "stale-report"


def test_a_source_from_a_nuget_package_is_not_the_ports(replay):
    repo = replay("green")
    report = json.loads((RECORDINGS / "green/mutation-report.json").read_text())
    report["files"]["/home/me/.nuget/packages/guard/1.0.0/contentFiles/cs/any/Guard.cs"] = next(
        iter(report["files"].values())
    )
    assert repo("check", "csharp", "--report", repo.write("report.json", json.dumps(report))).code == 0


def test_a_utf16_source(replay):
    repo, lease = replay("green"), "ports/csharp/src/Turnstile/Lease.cs"
    repo.write(lease, repo.read(lease).encode("utf-16"))
    assert repo.judged("run").states == ["used"] * 3


def test_a_number_in_a_yaml_config_stays_a_number(replay):
    repo = replay("green")
    repo.write("ports/csharp/stryker-config.yaml", "stryker-config:\n  additional-timeout: 8000\n")
    assert (repo("run").code, call(repo)["config"]["additional-timeout"]) == (0, 8000)


@pytest.mark.parametrize("args", [["-b", "80"], ["--output", "out"]])
def test_arguments_that_the_gate_sets_are_refused(replay, args):
    assert replay("green", args=args).judged("run").error == "unsupported-option"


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


@pytest.mark.parametrize("command", ["run", "doctor"])
def test_a_tool_that_is_not_restored_is_missing_though_the_sdk_exits_with_0(replay, command):
    repo = replay("tool-not-restored", test=["true"])
    recording = shutil.copytree(RECORDINGS / "tool-not-restored", repo.outside / "recording")
    (recording / "run.json").write_text('{"exit_code": 0, "report": null}')
    repo.monkeypatch.setenv("RECORDING", str(recording))
    result = repo(command)
    assert result.code != 0
    assert "but not restored" in " ".join(result.out.split())


def test_the_real_tool(example):
    repo = example("csharp")
    probe = subprocess.run(
        ["dotnet", "stryker", "--help"], cwd=repo.root / "ports/csharp", capture_output=True, check=False
    )
    if b"--config-file" not in probe.stdout:
        pytest.skip("Stryker.NET is not installed; run `dotnet tool restore` in ports/csharp")
    gate = repo.judged("run")
    assert (gate.code, gate.states, gate["counts"]["total"]) == (0, ["used"] * 3, 82)
    assert repo.judged("run", "--shard", "1/2").statuses.items() <= gate.statuses.items()


@pytest.mark.parametrize(("pattern", "is_mutated"), [("**Leas**", True), ("**/{Lease,Reply}.cs", False)])
def test_the_tools_own_globs(replay, pattern, is_mutated):
    repo = replay("one-file")
    repo.write("ports/csharp/stryker-config.json", json.dumps({"stryker-config": {"mutate": [pattern]}}))
    gate = repo.judged("run", "--only", "src/Turnstile/Lease.cs")
    assert bool(gate["mutants"]) == is_mutated


def test_the_tool_gets_the_gate_s_framework_and_none_of_the_empty_values_that_it_refuses(replay):
    repo = replay("green", framework="net10.0")
    repo.write(
        "ports/csharp/stryker-config.json",
        '{"stryker-config": {"project": "", "test-projects": [], "project-info": {"name": ""}}}',
    )
    result = repo("run")
    config = call(repo)["config"]
    assert (set(config), config["target-framework"]) == ({"since", "target-framework"}, "net10.0")
    assert ("running the tests without mutants" in result.err, "measuring which tests" in result.err) == (True, True)


def test_the_keys_of_the_config_that_ignore_mutants_are_suppressions(replay):
    repo = replay("ignore-keys", policy={"suppressions": "fail"})
    repo.write("ports/csharp/stryker-config.json", '{"stryker-config": {"mutation-level": "Basic"}}')
    gate = repo.judged("run", "--only", "src/Turnstile/Ttl.cs", "--only", "src/Turnstile/Lease.cs")
    assert (gate.code, "Basic" in gate.said) == (1, True)
    assert "ports/csharp/src/Turnstile/Ttl.cs" in [breach["file"] for breach in gate["violations"]]
    assert " ".join(gate["advice"]).count("Ttl.cs:") == 4


def test_a_line_directive_is_followed(replay):
    gate = replay("line-directive").judged("run", "--only", "src/Turnstile/Ttl.cs")
    assert [(mutant["line"], mutant["original"]) for mutant in gate.survivors] == [(6, "ttlMs > 1000")] * 2


@pytest.mark.parametrize(
    "keys",
    [
        {"project": "src/Core/Core.csproj"},
        {"workdir": "src/Core", "args": ["-tp", "../../tests/Turnstile.Tests/Turnstile.Tests.csproj"]},
    ],
)
def test_a_project_that_the_tests_reach_through_another_is_started_from_our_solution(replay, keys):
    repo = replay("indirect-project", mutate=["src/Core"], **keys)
    assert where(repo.judged("run")) == [("Core/Ttl.cs", "Ttl.IsLong", "ttlMs > 1000")]
    started = call(repo)
    assert (started["argv"][-4:], started["cwd"]) == (
        ["-s", "Mutagate.slnx", "-p", "Core.csproj"],
        f"{started['root']}/ports/csharp",
    )
    assert re.findall(r"(\w+)\.csproj", started["solution"]) == ["Core", "Turnstile", "Tests"]


def test_the_printed_trees_leave_five_survivors(replay):
    assert len(where(replay("printed-trees").judged("run", "--only", "src/Turnstile/Ttl.cs"))) == 5


def test_a_function_whose_mutants_are_all_invalid_counts_as_untested(replay):
    gate = replay("false-compile-error").judged(
        "run", "--only", "src/Turnstile/Ttl.cs", "--only", "src/Turnstile/Lease.cs"
    )
    assert (gate["counts"]["unmutated_statements"], [item["scope"] for item in gate["left_out"]]) == (1, ["Ttl.Slots"])


MORE = """
public static class More
{
    public static void Call(int a) { GC.KeepAlive(a); }
    public static void Call(long a) { GC.KeepAlive(a); }
#if NET48
    public static int Old(int a) => a + 1;
#endif
}
"""


@pytest.mark.parametrize(("edition", "failing"), [(2, ["More.Call"] * 2), (3, [])])
def test_code_with_no_mutant_fails_only_where_it_could_have_one(replay, edition, failing):
    repo, reply = replay("green", edition=edition), "ports/csharp/src/Turnstile/Reply.cs"
    repo.write(reply, repo.read(reply) + MORE)
    unchanged = {"source": repo.read(reply), "mutants": []}
    with_report_changed(repo, "green", lambda report: report["files"].update({f"/repo/{reply}": unchanged}))
    gate = repo.judged("run")
    assert [scope for _, scope, _ in where(gate)] == failing
    assert "`#if` branch" in gate["left_out"][-1]["reason"]


def test_an_overload_with_no_mutant_is_named_by_its_line(replay):
    repo, lease = replay("green"), "ports/csharp/src/Turnstile/Lease.cs"
    repo.write(lease, repo.read(lease).removesuffix("}\n") + "    public Reply Release() => Release(null, 0);\n}\n")
    with_report_changed(repo, "green", lambda report: report["files"][f"/repo/{lease}"].update(source=repo.read(lease)))
    [overload] = [item for item in repo.judged("run")["left_out"] if item["scope"]]
    assert (overload["scope"], overload["lines"], "nothing to change" in overload["reason"]) == (
        "Lease.Release",
        [53, 53],
        True,
    )


def test_a_project_that_msbuild_cannot_evaluate(replay):
    repo = replay("green")
    repo.write("ports/csharp/src/Turnstile/Turnstile.csproj", '<Project><Import Project="gone.props" /></Project>')
    gate = repo.judged("run")
    assert (gate.error, "src/Turnstile/Turnstile.csproj" in gate["reason"], "MSB4019" in gate["reason"]) == (
        "build-failed",
        True,
        True,
    )


def test_an_sdk_that_cannot_run_the_tool(replay):
    gate = replay("green", env={"SDK": "8.0.404"}).judged("run")
    assert (gate.error, "global.json" in gate["reason"]) == ("unsupported-version", True)
