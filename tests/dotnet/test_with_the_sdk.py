"""Recorded verdicts, checked by building and running the edits with the real SDK."""

import pytest

from mutagate.adapters.dotnet.adapter import SPEC
from tests.dotnet.support import TESTS, call, calls, where, with_console_suite, with_report_changed
from tests.support import tree_state

pytestmark = [pytest.mark.needs("dotnet"), pytest.mark.slow]

LOG, TTL, LEASE = (f"ports/csharp/src/Turnstile/{name}.cs" for name in ("Log", "Ttl", "Lease"))
GOLDEN_TEST = """\
public class GoldenTests
{
    static string Here([System.Runtime.CompilerServices.CallerFilePath] string path = "") => path;

    [Fact]
    public void Rewrites()
    {
        File.WriteAllText(Path.ChangeExtension(Here(), ".txt"), "");
        Assert.Equal("caf\\u00e9", Turnstile.Names.Shop);
    }
}
"""


def test_a_survivor_stands_beside_an_analyzers_error_a_code_page_and_a_golden_file(replay):
    repo = with_console_suite(replay("analyzer-errors", verify=True))
    addition = 'public static class Names { public static string Shop => "caf\xe9"; }\n'
    repo.write(LOG, (repo.read(LOG) + addition).encode("cp1252"))
    repo.edit(
        "ports/csharp/src/Turnstile/Turnstile.csproj", "<AnalysisLevel>", "<CodePage>1252</CodePage><AnalysisLevel>"
    )

    def read_as_utf8(report):
        report["files"][f"/repo/{LOG}"]["source"] += addition.replace("\xe9", "\ufffd")

    with_report_changed(repo, "analyzer-errors", read_as_utf8)
    repo.write_all({f"{TESTS}/GoldenTests.cs": GOLDEN_TEST, f"{TESTS}/GoldenTests.txt": "golden"})
    repo.monkeypatch.setenv("TOOL_EMPTIES", f"{TESTS}/GoldenTests.txt")
    before = tree_state(repo.root)
    gate = repo.judged("run", "--only", LOG)
    assert [(mutant["original"], mutant.get("check")) for mutant in gate.survivors] == [
        ("_times.Clear();", "confirmed")
    ]
    assert tree_state(repo.root) == before


def test_a_kill_stands_in_the_configuration_that_the_tool_built(replay):
    gate = with_console_suite(replay("release-build", verify=True)).judged("run", "--only", TTL)
    assert (gate.code, [(mutant["status"], mutant.get("check")) for mutant in gate["mutants"]]) == (
        0,
        [("killed", "confirmed")],
    )


def test_a_verdict_stays_unchecked_where_our_edit_does_not_build(replay):
    repo = with_console_suite(replay("release-build", verify=True))
    with_report_changed(
        repo, "release-build", lambda report: report["files"][f"/repo/{TTL}"]["mutants"][0].update(replacement="other")
    )
    gate = repo.judged("run", "--only", TTL)
    assert [(mutant["status"], mutant.get("check")) for mutant in gate["mutants"]] == [("killed", None)]
    assert "error CS0103" in gate.said


def test_a_pull_request_starts_the_tool_once_and_finds_what_it_calls_invalid(replay):
    repo = with_console_suite(replay("false-compile-error", edition=3, verify=None, at_risk=0))
    repo.monkeypatch.setitem(vars(SPEC), "least_start_seconds", 3600)  # a replay is quicker than any build
    (repo.root / "allowlists/csharp.yaml").unlink()
    new_files = {file: repo.read(file) for file in (TTL, f"{TESTS}/TtlTests.cs")}
    for file in new_files:
        (repo.root / file).unlink()
    repo.edit(LEASE, "ttlMs < 1", "ttlMs <= 0")
    repo.commit()
    repo.edit(LEASE, "ttlMs <= 0", "ttlMs < 1")
    repo.write_all(new_files)
    gate = repo.judged("run", "--since", "HEAD")
    assert where(gate) == [("Turnstile/Ttl.cs", "Ttl.Slots", "ttls.Count + 2")]
    assert (gate.survivors[0]["tool_status"], gate["counts"]["inherited"], len(calls(repo, "stryker"))) == (
        "invalid",
        1,
        1,
    )
    of_lease, of_ttl = call(repo)["config"]["mutate"]
    assert (of_lease.partition("/Lease.cs")[2].count("{"), "/Ttl.cs" in of_ttl) == (1, True)


def test_a_restore_that_fails_names_the_project_and_quotes_msbuild(replay):
    repo = with_console_suite(replay("green"))
    repo.edit(
        f"{TESTS}/Turnstile.Tests.csproj", "<Using", '<PackageReference Include="Nowhere" Version="1.0.0" /><Using'
    )
    gate = repo.judged("run")
    assert gate.error == "build-failed"
    assert gate["reason"].startswith(f"{TESTS}/Turnstile.Tests.csproj cannot be restored")
    assert "NU1100" in gate["reason"]


def test_kills_by_a_test_that_needs_an_earlier_one_are_overturned(replay):
    repo = with_console_suite(replay("order-dependent", verify=True))
    with_report_changed(
        repo, "order-dependent", lambda report: [file.pop("source") for file in report["testFiles"].values()]
    )
    repo.write(
        f"{TESTS}/TtlTests.cs", "public class TtlTests { [Fact] public void Runs() => Turnstile.Ttl.IsLong(1); }"
    )
    gate = repo.judged("run", "--only", TTL)
    assert [(mutant["tool_status"], mutant["check"]) for mutant in gate.survivors] == [("killed", "overturned")] * 2
    assert "TtlTests.Second" in gate.said
