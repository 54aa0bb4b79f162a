"""Which changes to a C# port call for a retest."""

import pytest

from mutagate.actions.load import load_port
from mutagate.mutation.reuse.store import VerdictStore
from mutagate.project.workspace import Workspace
from tests.dotnet.support import TESTS, calls, with_report_changed

pytestmark = pytest.mark.needs("dotnet")

LEASE, LEASE_TESTS = "ports/csharp/src/Turnstile/Lease.cs", f"{TESTS}/LeaseTests.cs"
MEMBERS = """\
public class LeaseTests
{
    public LeaseTests() { Check(1); }
    private static void Check(int value) { Assert.Equal(2, value); }
    public static IEnumerable<object[]> Rows => [[3], [4]];
"""
EXTENSION = "public static class Shoulds { public static void ShouldBe(this Reply a, Reply b) { Assert.Equal(b, a); } }"
WEAKENINGS = {
    "a private helper": (LEASE_TESTS, "Assert.Equal(2, value);", ""),
    "an extension method": (f"{TESTS}/Shoulds.cs", "Assert.Equal(b, a);", ""),
    "a MemberData row": (LEASE_TESTS, "[[3], [4]]", "[[3]]"),
    "a lifecycle hook": (LEASE_TESTS, "{ Check(1); }", "{ }"),
    "a called method": (LEASE, "? _owner : null", "? _owner : default"),
    "DefineConstants above the port": ("Directory.Build.props", "STRICT", "LAX"),
}


@pytest.fixture
def stored(replay):
    repo = replay("green")
    with_report_changed(repo, "green", lambda report: [file.pop("source") for file in report["testFiles"].values()])
    repo.edit(LEASE_TESTS, "public class LeaseTests\n{\n", MEMBERS)
    repo.write(f"{TESTS}/Shoulds.cs", EXTENSION)
    repo.write(
        "Directory.Build.props",
        "<Project><PropertyGroup><DefineConstants>STRICT</DefineConstants></PropertyGroup></Project>",
    )
    assert repo("run").code == 0
    return repo


def reusable_in_release(repo):
    port = load_port(Workspace(repo.root), "csharp")
    kills = [mutant for mutant in VerdictStore(port).mutants() if mutant.status == "killed" and mutant.file == LEASE]
    return sum(port.checkout[LEASE].scope_at(mutant.start) == "Lease.Release" for mutant in kills)


def test_each_weakening_calls_for_a_retest(stored):
    for name, (file, old, new) in WEAKENINGS.items():
        original = stored.read(file)
        assert reusable_in_release(stored) == 3
        stored.edit(file, old, new)
        assert reusable_in_release(stored) == 0, name
        stored.write(file, original.encode())


def test_a_documentation_comment_and_the_verify_key_start_neither_the_tool_nor_msbuild(stored):
    before = len(calls(stored, "stryker")), len(calls(stored, "msbuild"))
    stored.edit(LEASE, "    public Reply Release", "    /// <summary>Gives it up.</summary>\n    public Reply Release")
    stored.edit("gates/csharp.yaml", "verify: false", "verify: FALSE\nrecheck: warn")
    assert stored.judged("run")["reused"]
    assert stored("run", "--no-cache").error == "stale-report"  # it does start the tool
    assert (len(calls(stored, "stryker")), len(calls(stored, "msbuild"))) == (before[0] + 1, before[1])


def test_a_file_with_an_inactive_branch_keeps_its_verdicts(replay):
    repo, ttl = replay("inactive-branch"), "ports/csharp/src/Turnstile/Ttl.cs"
    [before] = repo.judged("run", "--only", ttl)["left_out"]
    repo.write(ttl, f"// A remark.\n{repo.read(ttl)}")
    gate = repo.judged("run", "--only", ttl)
    assert (gate["reused"], gate["left_out"][0]["lines"][0]) == (True, before["lines"][0] + 1)
