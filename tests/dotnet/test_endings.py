"""The recorded endings of five test runners."""

import json
from xml.etree import ElementTree

import pytest

from mutagate.adapters.dotnet.endings import program_ending, vstest_ending
from mutagate.adapters.dotnet.msbuild import Project
from mutagate.adapters.dotnet.projects import runs_as_a_program
from mutagate.engines.by_edit.suite_output import read_ending
from mutagate.system.process.runner import Outcome
from tests.dotnet.support import RECORDINGS

RUNNERS = ["xunit-2", "nunit", "xunit-3", "mstest-sdk", "tunit"]
ENDINGS = {"passed": ("passed", 0), "failed": ("failed", 1), "crashed": ("failed", 0), "no-tests": ("missing", 0)}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("runner", RUNNERS)
def test_each_ending_is_told_apart(runner, ending):
    folder = RECORDINGS / "test-runners" / runner
    recorded = json.loads((folder / f"{ending}.json").read_text())
    outcome = Outcome(recorded["exit_code"], 1, "\n".join(recorded["output"]), "", None)
    ours = vstest_ending(outcome, folder / f"{ending}.trx") if "test" in recorded["argv"] else program_ending(outcome)
    for run in (ours, read_ending(outcome)):  # the second is for a command of the user's
        assert (run.ending, len(run.failed)) == ENDINGS[ending]
        assert all(test.name.endswith("Adds") for test in run.failed)


@pytest.mark.parametrize("state", ["before_restore", "after_restore"])
@pytest.mark.parametrize("runner", RUNNERS)
def test_each_is_started_as_it_was_recorded(runner, state):
    folder = RECORDINGS / "test-runners" / runner
    packages = [
        item.get("Include").lower() for item in ElementTree.parse(folder / "Checks.csproj").iter("PackageReference")
    ]
    properties = json.loads((folder / "evaluated.json").read_text())[state] | {"UsingMSTestSdk": ""}
    unused = dict.fromkeys(Project.__struct_fields__, "")
    project = Project(**unused | {"packages": packages, "properties": properties})
    assert runs_as_a_program(project) == ("test" not in json.loads((folder / "passed.json").read_text())["argv"])


@pytest.mark.parametrize(
    "output",
    [
        "/p/Log.cs(7,17): error CA1822: Member 'Forget' can be static [/p/Lib.csproj]",
        "CSC : error SA0001: XML comment analysis is disabled [/p/Lib.csproj::TargetFramework=net8.0]",
        "lib.c:3:9: error: unused variable",
    ],
)
def test_a_build_error_of_any_kind_is_no_kill(output):
    assert read_ending(Outcome(1, 1, output, "", None)).ending == "invalid"
