"""The shapes of C# repositories that `init` has to gate with no edit."""

import json

import pytest
import yaml

LIBRARY = '<Project Sdk="Microsoft.NET.Sdk"></Project>'


def project_of_tests(package="NUnit3TestAdapter", frameworks="net48;net6.0;net8.0", sdk="Microsoft.NET.Sdk"):
    return (
        f'<Project Sdk="{sdk}"><PropertyGroup><TargetFrameworks>{frameworks}</TargetFrameworks></PropertyGroup><ItemGroup>'
        f'<PackageReference Include="{package}"/><ProjectReference Include="..\\..\\src\\Lib\\Lib.csproj"/></ItemGroup></Project>'
    )


@pytest.fixture
def gate_for(repo):
    def init(files, runtimes="6.0.36 10.0.1", folder=""):
        repo.install("dotnet.py", "dotnet")
        repo.monkeypatch.setenv("RUNTIMES", runtimes)
        usual = {"src/Lib/Lib.csproj": LIBRARY, "test/Lib.Tests/Lib.Tests.csproj": project_of_tests()}
        repo.write_all({folder + name: text for name, text in (usual | files).items()})
        assert repo("init").code == 0
        assert [path.name for path in (repo.root / "gates").iterdir()] == ["csharp.yaml"]
        return yaml.safe_load(repo.read("gates/csharp.yaml"))

    return init


def test_starts_in_the_test_project_so_that_no_benchmark_is_built(repo, gate_for):
    gate = gate_for({"All.sln": "", "test/Lib.Benchmarks/Lib.Benchmarks.csproj": project_of_tests()})
    assert (gate["workdir"], gate["mutate"], gate["framework"], gate.get("args")) == (
        "test/Lib.Tests",
        ["src/Lib"],
        "net6.0",
        None,
    )
    assert "dotnet-stryker" in json.loads(repo.read(".config/dotnet-tools.json"))["tools"]


def test_a_solution_beside_the_tests_would_win_so_it_starts_in_the_library(gate_for):
    gate = gate_for({"test/Lib.Tests/Tests.sln": ""})
    assert (gate["workdir"], gate["args"]) == ("src/Lib", ["-tp", "../../test/Lib.Tests/Lib.Tests.csproj"])


@pytest.mark.parametrize("keys", [{"package": "xunit.v3"}, {"package": "TUnit"}, {"sdk": "MSTest.Sdk/3.6.1"}])
def test_chooses_the_testing_platform_where_vstest_fails(gate_for, keys):
    assert gate_for({"test/Lib.Tests/Lib.Tests.csproj": project_of_tests(**keys)})["args"] == ["-t", "mtp"]


def test_rolls_forward_when_no_runtime_of_the_tests_is_installed(gate_for):
    gate = gate_for({}, runtimes="10.0.1")
    assert (gate["framework"], gate["env"]) == ("net8.0", {"DOTNET_ROLL_FORWARD": "Major"})


def test_uses_a_manifest_of_a_parent_folder(repo, gate_for):
    repo.write("dotnet-tools.json", '{"version": 1, "tools": {}}')
    assert gate_for({}, folder="net/")["path"] == "net"
    assert not (repo.root / "net/.config").exists()
    assert "dotnet tool install dotnet-stryker --version 5.1.0)\nThat changes dotnet-tools.json." in repo("init").out
